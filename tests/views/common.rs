//! What the tests of the views share.

use serde_json::{Value, json};

use crate::support::objects::*;
use crate::support::*;

/// An app with some of everything: phases, a gate, inferred rules, a generated name and a
/// hand-written wave.
pub fn shop() -> Vec<Value> {
    let uses_settings = json!([
        {"name": "main", "image": "app", "envFrom": [{"configMapRef": {"name": "settings"}}]},
    ]);
    vec![
        object("Namespace/data"),
        object("Job/data/backup")
            .hook("PreSync")
            .dag("takes", "20s"),
        object("StatefulSet/data/db").dag("takes", "90s"),
        object("Job/migrate")
            .with("metadata", json!({"generateName": "migrate-"}))
            .needs("db"),
        object("ConfigMap/settings").needs("migrate"),
        object("Deployment/api").with("spec.template.spec.containers", uses_settings),
        object("Deployment/worker")
            .needs("api")
            .dag("wait-for", "Deployment/queue/broker"),
        object("Deployment/docs"),
        object("Job/report")
            .in_wave(10)
            .dag("last", "true")
            .dag("takes", "10s"),
        object("Pod/smoke").annotated("helm.sh/hook", "test"),
    ]
}

/// Three objects that need each other, and two that have no part in that.
pub fn cycle() -> Vec<Value> {
    let [a, b, c] = [("a", "c"), ("b", "a"), ("c", "b, base")]
        .map(|(name, on)| object(&format!("Job/{name}")).needs(on));
    vec![
        a,
        b,
        c,
        object("Job/base"),
        object("Job/bystander").needs("a"),
    ]
}

/// Runs a command on objects, in a directory where they are `app.yaml`, and for the namespace
/// `shop`.
pub fn view(args: &[&str], objects: &[Value]) -> Run {
    Tree::new(&[("app.yaml", &stream(objects))]).run(&[args, &["-n", "shop"]].concat())
}

/// Runs a command in the project's directory.
pub fn in_project(args: &[&str]) -> Run {
    run(dag(args).current_dir(project("")), None)
}

#[track_caller]
pub fn json_of(run: &Run) -> Value {
    serde_json::from_str(&run.stdout).unwrap_or_else(|error| panic!("{error}: {run:?}"))
}

/// The items of a JSON list.
#[track_caller]
pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array()
        .unwrap_or_else(|| panic!("not a list: {list}"))
        .iter()
}

/// A text field of each item of a JSON list.
#[track_caller]
pub fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    items(list)
        .map(|item| item[field].as_str().unwrap())
        .collect()
}

/// What Graphviz makes of a graph. It must have no complaint.
#[track_caller]
pub fn graphviz(dot: &str, format: &str) -> String {
    run(
        std::process::Command::new("dot").arg(format!("-T{format}")),
        Some(dot.as_bytes()),
    )
    .quiet()
    .stdout
}
