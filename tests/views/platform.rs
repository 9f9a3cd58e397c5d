//! The platform example, whose figures the manual quotes.

use serde_json::{Value, json};

use crate::common::*;

fn plan(args: &[&str]) -> Value {
    json_of(&in_project(&[&["plan", "examples/platform", "-o", "json"], args].concat()).ok())
}

#[test]
fn dependencies_alone_beat_the_hand_written_waves() {
    let plan = plan(&["--existing-waves", "replace"]);
    // The slowest object of each wave, and a pause between waves.
    let by_hand = 10 + 30 + 45 + 25 + 120 + 140 + 130 + 150 + 60 + 45 + 9 * 2;
    assert_eq!(plan["handWritten"], json!({"waves": 10, "seconds": by_hand}));
    assert_eq!(items(&plan["waves"]).count(), 5);
    assert_eq!(plan["seconds"], 10 + 120 + 150 + 140 + 45 + 4 * 2);
    let path =
        ["namespaces", "postgres-operator", "postgres", "keycloak", "shop"].map(|name| format!("Application/{name}"));
    assert_eq!(plan["criticalPath"], json!({"seconds": 5 + 20 + 130 + 60 + 45, "objects": path}));
}
