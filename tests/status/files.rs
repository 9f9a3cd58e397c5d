//! `--from`, and calls that fail before any cluster is reached.

use serde_json::{Value, json};

use crate::cluster::process::{self, free_port};
use crate::fixtures::*;
use crate::support::objects::{Build, object, stream};
use crate::support::{Run, Tree, run};

const FOUND: [&str; 3] = ["Deployment/db", "ImagePullBackOff", "Job/migrate (wave 1)"];

fn untyped(mut object: Value) -> Value {
    let fields = object.as_object_mut().unwrap();
    fields.retain(|key, _| key != "kind" && key != "apiVersion");
    object
}

#[test]
fn each_way_to_save_objects_reads_the_same() {
    let [app, pod] = stuck("shop");
    let yaml = |value: &Value| serde_yaml::to_string(value).unwrap();
    let both = json!({"apiVersion": "v1", "kind": "List", "items": [app, pod]});
    let pods = json!({"apiVersion": "v1", "kind": "PodList", "items": [untyped(pod.clone())]});
    let argo_cd_list = json!([untyped(app.clone())]);
    let texts = [
        format!("{both:#}"),
        format!("\u{feff}{both:#}").replace('\n', "\r\n"),
        yaml(&both),
        both.to_string()
            .replace("\"syncWave\":1", "\"syncWave\":\"1\""),
        stream(&[app.clone(), pod.clone()]),
        format!("{app}\n{pod}"),
        format!("{app}\n---\n{pod}"),
        format!(
            "{argo_cd_list}{pods}{}",
            json!({"kind": "List", "items": null})
        ),
        format!("{}---\n{}", yaml(&argo_cd_list), yaml(&pods)),
    ];
    for text in texts {
        from_text(text, &[]).quiet().prints(&FOUND);
    }
    // Windows PowerShell's `>` writes this.
    let wide = format!("\u{feff}{both}");
    let wide: Vec<u8> = wide.encode_utf16().flat_map(u16::to_le_bytes).collect();
    from_text(wide, &[]).quiet().prints(&FOUND);

    let tree = Tree::new(&[("app.json", &app.to_string()), ("pods.yaml", &yaml(&pods))]);
    tree.run(&["status", "--from", "pods.yaml", "--from", "app.json"])
        .prints(&FOUND);
    tree.run(&["status", "--from", "app.json"]).prints(&[
        "Job/migrate",
        "!ImagePull",
        "deployments and pods in shop, which are not",
    ]);
    tree.run(&["status", "--from", "absent.json"])
        .fails(&["can't read \"absent.json\""]);
}

#[test]
fn a_bad_file_gets_an_error_that_does_not_quote_it() {
    let deep = "[".repeat(100_000);
    for (text, words) in [
        ("", "no Application in the files"),
        ("[]", "no Application in the files"),
        ("{\"password\": \"hunter2\", ", "not valid JSON"),
        ("a: b\npassword: hunter2: [\n", "not valid YAML, at line 2"),
        (
            "NAME  SYNC STATUS\nhunter2  Synced\n",
            "no Kubernetes object",
        ),
        ("[1, \"hunter2\"]", "no Kubernetes object"),
        ("items: []\nkind: List\nitems: []\n", "put `---` between"),
        (&deep, "not valid JSON"),
    ] {
        from_text(text, &[]).fails(&[words, "!hunter2"]);
    }
}

/// Each field in turn is given a value of the wrong type.
#[test]
fn odd_fields_cause_no_panic() {
    fn pointers(value: &Value, path: &str, all: &mut Vec<String>) {
        let keys = value.as_object().into_iter().flatten();
        let keys = keys.map(|(key, value)| (key.replace('/', "~1"), value));
        let places = value.as_array().into_iter().flatten().enumerate();
        for (key, inner) in keys.chain(places.map(|(at, value)| (at.to_string(), value))) {
            all.push(format!("{path}/{key}"));
            pointers(inner, &format!("{path}/{key}"), all);
        }
    }
    let mut objects = Vec::new();
    let mut paths = Vec::new();
    pointers(&json!(stuck("shop")), "", &mut paths);
    let is_identity = |path: &str| path.len() == 2 || ["/kind", "/metadata"].contains(&&path[2..]);
    for path in paths
        .iter()
        .filter(|it| !is_identity(it) && &it[2..] != "/metadata/name")
    {
        for odd in [json!(null), json!(-1), json!("é/ "), json!([[]]), json!({})] {
            let mut pair = json!(stuck(&format!("shop-{}", objects.len())));
            *pair.pointer_mut(path).unwrap() = odd;
            objects.extend(pair.as_array().unwrap().clone());
        }
    }
    for args in [
        &["-o", "text"][..],
        &["-o", "json"],
        &["-o", "html"],
        &["--takes"],
    ] {
        status(&objects, args).ok();
    }
}

#[test]
fn an_unknown_or_ambiguous_app_is_an_error() {
    let objects = [
        app("shop"),
        app("shop").with("metadata.namespace", "team"),
        app("docs"),
    ];
    status(&objects, &["dcos"]).fails(&["no Application `dcos`", "did you mean `docs`?"]);
    status(&objects, &["shop"]).fails(&["argocd/shop and team/shop"]);
    status(&objects, &["-n", "none"]).fails(&["no Application of the namespace `none`"]);
    status(&objects, &["team/shop", "docs"]).prints(&["All 2 apps"]);
    status(&objects, &["shop", "-n", "team"]).prints(&["shop is Synced and Healthy"]);
}

#[test]
fn text_stays_text_and_a_secret_is_passed_over() {
    let [app, pod] = stuck("shop");
    let app = app.with("metadata.name", "a;b $(c)");
    let pod = pod.with(
        "status",
        waiting("ErrImagePull", "x\u{1b}[2J\nerror: </script>y"),
    );
    let secret = object("Secret/shop/db").with("stringData.password", "hunter2");
    let objects = [app, pod, secret];
    status(&objects, &[]).prints(&["x\\u{1b}[2J error:", "terminate-op 'a;b $(c)'", "!hunter2"]);
    status(&objects, &["-o", "html"]).prints(&["ErrImagePull", "!</script>y", "!hunter2"]);
}

fn with_kubeconfig(kubeconfig: &str, args: &[&str]) -> Run {
    let home = Tree::new(&[("kubeconfig", kubeconfig)]);
    let mut command = process::command("argocd-dag");
    command.env("KUBECONFIG", home.path("kubeconfig"));
    run(command.arg("status").args(args), None)
}

#[test]
fn no_cluster_is_an_error() {
    for kubeconfig in ["", "{{"] {
        with_kubeconfig(kubeconfig, &[]).fails(&["found no cluster", "KUBECONFIG", "--from"]);
    }
    let server = format!("http://127.0.0.1:{}", free_port());
    let stopped = json!({
        "current-context": "test",
        "clusters": [{"name": "test", "cluster": {"server": server}}],
        "contexts": [{"name": "test", "context": {"cluster": "test"}}],
    });
    for args in [&[][..], &["--watch"], &["--wait"], &["--takes"]] {
        let done = with_kubeconfig(&stopped.to_string(), args).fails(&[&server, "refused"]);
        assert_eq!(done.stderr.lines().count(), 1, "{}", done.stderr);
    }
    with_kubeconfig(&stopped.to_string(), &["--context", "other"]).fails(&["context `other`"]);
}

#[test]
fn a_broken_kubeconfig_is_not_quoted() {
    let broken = "users:\n- name: a\n  user:\n    token: hunter2: [\n";
    for args in [&[][..], &["--context", "a"]] {
        with_kubeconfig(broken, args).fails(&["line 4", "!hunter2"]);
    }
}

#[test]
fn flags_that_contradict_each_other_are_refused() {
    for (args, words) in [
        (&["--from=-", "--watch"][..], "cannot be used with"),
        (&["--takes", "-o", "json"], "cannot be used with"),
        (&["--timeout=1m"], "--wait"),
        (&["--wait", "--timeout=soon"], "`90s`"),
        (&["a/b/c"], "NAMESPACE/NAME"),
    ] {
        assert_eq!(with_kubeconfig("", args).says(&[words]).code, Some(2));
    }
}

#[test]
fn an_endless_file_is_refused() {
    let mut status = crate::support::dag(&["status", "--from", "/dev/zero"]);
    crate::support::run(&mut status, None).fails(&["limit of 512 MiB"]);
}
