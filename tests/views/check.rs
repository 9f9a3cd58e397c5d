//! `check`.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::common::*;
use crate::support::objects::*;
use crate::support::*;

/// Hand-written waves that start a pod ahead of its ConfigMap, and no annotation of this tool.
fn hazard() -> Vec<Value> {
    let volumes = json!([{"name": "settings", "configMap": {"name": "settings"}}]);
    vec![
        object("Deployment/api").with("spec.template.spec.volumes", volumes),
        object("ConfigMap/settings").in_wave(1),
    ]
}

fn faulty(format: &str) -> String {
    let run = view(
        &["check", "-o", format],
        &[hazard(), vec![object("Job/seed").needs("apo")]].concat(),
    );
    assert_eq!((run.code, run.stderr.as_str()), (Some(1), ""));
    run.stdout
}

#[test]
fn text() {
    assert_snapshot!(faulty("text"));
}

#[test]
fn json() {
    assert_snapshot!(faulty("json"));
}

#[test]
fn github() {
    assert_snapshot!(faulty("github"));
}

#[test]
fn it_helps_an_app_that_never_used_the_tool() {
    assert!(
        view(&["check"], &hazard())
            .quiet()
            .stdout
            .contains("warning[wave-hazard]")
    );
    let strict = view(&["check", "--strict"], &hazard());
    assert!(
        strict.code == Some(1) && strict.stdout.contains("error[wave-hazard]"),
        "{strict:?}"
    );
}

#[test]
fn a_sound_app_has_no_findings() {
    let check = |format| view(&["check", "-o", format], &[object("Job/a")]).quiet();
    assert_eq!(check("text").stdout, "No findings in 1 object.\n");
    assert_eq!(
        json_of(&check("json")),
        json!({"version": 1, "findings": []})
    );
    assert_eq!(check("github").stdout, "");
}

#[test]
fn json_lists_all_and_needs_no_app() {
    let many: Vec<Value> = (0..100)
        .map(|n| object(&format!("Job/j{n}")).needs("gone"))
        .collect();
    assert_eq!(
        each(
            &json_of(&view(&["check", "-o", "json"], &many))["findings"],
            "code"
        ),
        ["missing-reference"; 100]
    );
    assert_eq!(
        each(
            &json_of(&view(&["check", "gone.yaml", "-o", "json"], &[]))["findings"],
            "code"
        ),
        ["unreadable"]
    );
}

#[test]
fn github_gets_no_file_for_a_stream() {
    let input = stream(&[object("Job/a").needs("gone")]);
    let printed = run(
        &mut dag(&["check", "-", "-o", "github"]),
        Some(input.as_bytes()),
    )
    .stdout;
    assert!(
        !printed.contains("file=") && printed.contains("%0Aat <stdin>:5"),
        "{printed}"
    );
}
