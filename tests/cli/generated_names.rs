//! Stable names for `generateName` and `rerun-on`.

use serde_json::{Value, json};

use crate::support::objects::*;
use crate::support::*;

fn nameless(prefix: &str) -> Value {
    object("Job/x").with("metadata", json!({"generateName": prefix}))
}

fn names(input: impl AsRef<[u8]>, args: &[&str]) -> Vec<String> {
    render(input, args)
        .objects()
        .iter()
        .map(|one| {
            one["metadata"]["name"]
                .as_str()
                .unwrap_or_default()
                .to_owned()
        })
        .collect()
}

/// Users' Jobs run again if this changes.
#[test]
fn the_name_is_fixed_across_releases() {
    let job = "apiVersion: batch/v1\nkind: Job\nmetadata: {generateName: seed-}\n\
        spec: {parallelism: 2}\n";
    assert_eq!(names(job, &[]), ["seed-5965ffd632"]);
    let reversed = "spec: {parallelism: 2}\nmetadata: {generateName: seed-}\nkind: Job\n\
        apiVersion: batch/v1\n";
    assert_eq!(names(reversed, &[]), ["seed-5965ffd632"]);
}

#[test]
fn formatting_and_order_play_no_part_but_content_does() {
    let job = nameless("seed-").with("spec.data.mode", 420);
    let name = names(stream(std::slice::from_ref(&job)), &[]);
    let respelt = stream(&[job.clone().in_wave(4).dag("takes", "5s")])
        .replace("420", "0644 # octal")
        .replace("Never", "'Never'");
    assert_eq!(
        [
            names(job.to_string(), &[]),
            names(respelt, &[]),
            names(job.to_string(), &["--revision", "abc"])
        ],
        [name.clone(), name.clone(), name.clone()]
    );
    assert_ne!(
        names(stream(&[job.clone().with("spec.data.mode", 421)]), &[]),
        name
    );
    assert_ne!(names(stream(&[job.annotated("note", "x")]), &[]), name);
}

#[test]
fn with_revision_each_commit_gets_a_name() {
    let input = stream(&[object("Job/seed").dag("rerun-on", "revision")]);
    let at = |revision| names(&input, &["--revision", revision]);
    assert!(at("a") == at("a") && at("a") != at("b") && at("a")[0].starts_with("seed-"));
    render(&input, &[]).fails(&["--revision"]);
}

#[test]
fn names_are_valid_and_distinct_at_any_length_of_prefix() {
    for length in [1, 52, 53, 54, 200] {
        let job = nameless(&format!("{}-", "a".repeat(length - 1)).replace("a-", "a."));
        let objects = [
            job.clone(),
            job.clone().in_wave(1),
            job.with("spec.parallelism", 2),
        ];
        let mut names = names(stream(&objects), &[]);
        assert!(
            names
                .iter()
                .all(|name| name.len() == length.min(53) + 10
                    && name.ends_with(char::is_alphanumeric))
        );
        names.sort();
        names.dedup();
        assert_eq!(names.len(), 3);
    }
}

#[test]
fn a_nameless_object_that_is_replaced_stays_nameless_and_goes_last() {
    let job = nameless("seed-").annotated("argocd.argoproj.io/sync-options", "Replace=true");
    let done = render(stream(&[job, object("Job/a").in_wave(3)]), &[])
        .says(&["order-reversed", "no longer precedes Job/a"])
        .object("Job/seed-");
    assert_eq!((wave(&done), done["metadata"].get("name")), (3, None));
}

#[test]
fn renames_that_would_go_wrong_are_caught() {
    let user = object("Job/j").with(
        "spec.template.spec.volumes",
        json!([{"configMap": {"name": "env"}}]),
    );
    render(
        stream(&[object("ConfigMap/env").dag("rerun-on", "change"), user]),
        &[],
    )
    .fails(&["rename-breaks", "Job/j"]);
    render(
        stream(&[
            nameless("a-").hook("Sync"),
            nameless("a-").hook("Sync,PostSync"),
        ]),
        &[],
    )
    .fails(&["same-prefix"]);
    render(
        stream(&[nameless("a-").hook("Sync"), nameless("a-").hook("PostSync")]),
        &[],
    )
    .quiet();
    render(
        stream(&[object("Job/j").hook("Sync").dag("rerun-on", "change")]),
        &[],
    )
    .fails(&["is a hook"]);
    render(
        stream(&[nameless("a-").with("spec.ttlSecondsAfterFinished", 5)]),
        &[],
    )
    .ok()
    .says(&["rerun-loop"]);
}
