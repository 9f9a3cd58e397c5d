//! `-o html`. `browser` has the page itself.

use serde_json::Value;

use crate::chains::three_deep;
use crate::cluster::api::items;
use crate::fixtures::*;
use crate::support::objects::Build;

/// What the page's script is given.
fn details(objects: &[Value], args: &[&str]) -> Value {
    let page = status(objects, &[args, &["-o", "html"]].concat()).quiet();
    let start = "<script id=\"details\" type=\"application/json\">";
    let (_, rest) = page.stdout.split_once(start).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn arrows(details: &Value) -> Vec<String> {
    let node = |at: &Value| &details["nodes"][at.as_u64().unwrap() as usize];
    let arrow = |edge: &Value| [0, 1].map(|end| node(&edge[end])["name"].as_str().unwrap());
    let edges = items(&details["edges"]).iter();
    edges.map(|edge| arrow(edge).join(" > ")).collect()
}

#[test]
fn each_app_has_its_state_and_its_cause() {
    let details = details(&three_deep(), &[]);
    for (name, words) in [
        ("docs", &["settled"][..]),
        ("web", &["waiting", "ImagePullBackOff"]),
        (
            "shop",
            &["stuck", "Pod/db-x2k", "Job/migrate", "terminate-op shop"],
        ),
    ] {
        let mut nodes = items(&details["nodes"]).iter();
        let node = nodes.find(|node| node["name"] == name).unwrap().to_string();
        assert!(words.iter().all(|word| node.contains(word)), "{node}");
    }
    assert_eq!(arrows(&details), ["api > web", "shop > api"]);
}

#[test]
fn settled_apps_keep_their_arrows() {
    let gate = gate("web", "Application/argocd/db");
    let gate = format!("Job/{}", crate::support::name(&gate));
    let objects = [
        app("root").lists("Application/argocd/db", serde_json::json!({})),
        app("db"),
        app("api").needs("db"),
        app("web").at_hook(&gate, "Succeeded"),
    ];
    assert_eq!(
        arrows(&details(&objects, &[])),
        ["db > api", "db > web", "root > db"]
    );
}
