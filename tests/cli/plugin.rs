//! `plugin.yaml`, run as argocd-cmp-server runs it.

use std::process::Command;

use serde_json::Value;

use crate::support::objects::*;
use crate::support::*;

fn manifest() -> Value {
    serde_yaml::from_str(&std::fs::read_to_string(project("plugin.yaml")).unwrap()).unwrap()
}

fn generate(tree: &Tree, variables: &[(&str, &str)]) -> Run {
    let words: Vec<String> = serde_json::from_value(manifest()["spec"]["generate"]["command"].clone()).unwrap();
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).current_dir(tree.path("")).env_clear().env("PATH", path_with_binary());
    run(command.envs(variables.iter().copied()), None)
}

#[test]
fn applications_name_the_plugin_plainly() {
    let manifest = manifest();
    assert_eq!((&manifest["kind"], name(&manifest)), (&"ConfigManagementPlugin".into(), "argocd-dag"));
    assert!(manifest["spec"].get("version").is_none() && manifest["spec"].get("discover").is_none());
}

#[test]
fn generate_takes_argo_cds_environment() {
    let objects = [object("Job/a"), object("Job/other/a").in_wave(5), object("Job/shop/b").needs("a")];
    let tree = Tree::new(&[("app.yaml", &stream(&objects)), (".argocd-dag.yaml", "annotate-reasons: true")]);
    let parameters = |json| generate(&tree, &[("ARGOCD_APP_NAMESPACE", "shop"), ("ARGOCD_APP_PARAMETERS", json)]);
    assert_eq!(parameters("null").quiet().waves(["Job/b"]), [1]);
    assert!(parameters("null").stdout.contains("argocd-dag/reason"));
    assert!(!parameters(r#"[{"name":"annotate-reasons","string":"false"}]"#).ok().stdout.contains("argocd-dag/reason"));
    parameters(r#"[{"name":"stric","string":"true"}]"#).fails(&["unknown plugin parameter", "`strict`", "!\u{1b}"]);
}
