//! The tool inside other people's pipelines: Helm's, pre-commit's and GitHub's.

use std::process::Command;

use serde_json::Value;

use crate::common::*;
use crate::support::objects::*;
use crate::support::*;

#[test]
fn render_works_as_a_post_renderer() {
    let tree = chart_in(
        "chart",
        &[(
            "chart/templates/job.yaml",
            &stream(&[object("Job/a").needs("probe")]),
        )],
    );
    let helm = |args: &[&str]| {
        let mut helm = Command::new("helm");
        helm.current_dir(tree.path(""))
            .env("PATH", path_with_binary())
            .env("HELM_DATA_HOME", tree.path("helm"));
        run(helm.env_remove("HELM_PLUGINS").args(args), None)
    };
    helm(&[
        "plugin",
        "install",
        project("deploy/helm-post-renderer").to_str().unwrap(),
    ])
    .ok();
    let template = ["template", "shop", "chart", "--post-renderer", "argocd-dag"];
    assert_eq!(helm(&template).waves(["ConfigMap/probe", "Job/a"]), [0, 1]);

    tree.write(
        "chart/templates/job.yaml",
        stream(&[object("Job/a").needs("gone")]),
    );
    helm(&template).fails(&["\"argocd-dag\" exited with error"]);
    let lenient = helm(
        &[
            &template[..],
            &["--post-renderer-args", "--missing-refs=warn"],
        ]
        .concat(),
    );
    assert_eq!(lenient.waves(["Job/a"]), [0]);
}

#[test]
fn the_pre_commit_hook_checks_a_whole_app() {
    let hooks: Value = serde_yaml::from_str(&read(".pre-commit-hooks.yaml")).unwrap();
    assert_eq!(hooks[0]["pass_filenames"], false);
    let words: Vec<&str> = hooks[0]["entry"].as_str().unwrap().split(' ').collect();
    let tree = Tree::new(&[("app/a.yaml", &stream(&[object("Job/a").needs("b")]))]);
    let hook = || {
        let mut hook = Command::new(words[0]);
        run(
            hook.args(&words[1..])
                .arg("app")
                .current_dir(tree.path(""))
                .env("PATH", path_with_binary()),
            None,
        )
        .code
    };
    assert_eq!(hook(), Some(1));
    tree.write("app/b.yaml", yaml("Job/b"));
    assert_eq!(hook(), Some(0));
}

#[test]
fn the_workflow_passes_actionlint() {
    assert_eq!(
        tool(&project(""), "actionlint .github/workflows/ci.yaml")
            .quiet()
            .stdout,
        ""
    );
}
