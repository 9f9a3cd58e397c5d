//! The examples, whose figures and output the manual quotes.

use serde_json::{Value, json};

use crate::common::*;
use crate::support::project;

const FASTEST: &[&str] = &[
    "examples/platform",
    "--existing-waves",
    "replace",
    "--schedule",
    "fastest",
];

fn plan(args: &[&str]) -> Value {
    json_of(&in_project(&[&["plan", "examples/platform", "-o", "json"], args].concat()).ok())
}

#[test]
fn dependencies_alone_beat_the_hand_written_waves() {
    let plan = plan(&["--existing-waves", "replace"]);
    // The slowest object of each wave, and a pause between waves.
    let by_hand = 10 + 30 + 45 + 25 + 120 + 140 + 130 + 150 + 60 + 45 + 9 * 2;
    assert_eq!(
        plan["handWritten"],
        json!({"waves": 10, "seconds": by_hand})
    );
    assert_eq!(items(&plan["waves"]).count(), 5);
    assert_eq!(plan["seconds"], 10 + 120 + 150 + 140 + 45 + 4 * 2);
    let path = [
        "namespaces",
        "postgres-operator",
        "postgres",
        "keycloak",
        "shop",
    ]
    .map(|name| format!("Application/{name}"));
    assert_eq!(
        plan["criticalPath"],
        json!({"seconds": 5 + 20 + 130 + 60 + 45, "objects": path})
    );
}

#[test]
fn fastest_lets_the_slow_ones_share_a_wave() {
    let plan = plan(&["--existing-waves", "replace", "--schedule", "fastest"]);
    assert_eq!(plan["seconds"], 5 + 30 + 45 + 150 + 60 + 45 + 5 * 2);
}

#[test]
fn text() {
    insta::assert_snapshot!(in_project(&[&["plan"], FASTEST].concat()).ok().stdout);
}

#[test]
fn the_manuals_picture_is_current() {
    let args = [&["graph", "-o", "svg"], FASTEST].concat();
    let is_current = in_project(&args).ok().stdout
        == std::fs::read_to_string(project("docs/images/platform.svg")).unwrap();
    assert!(
        is_current,
        "run: cargo run -- {} > docs/images/platform.svg",
        args.join(" ")
    );
}
