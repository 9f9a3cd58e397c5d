//! The rules of kapp and werf.

use crate::common::*;
use crate::support::objects::{Build, object};

const GROUP: &str = "kapp.k14s.io/change-group";
const RULE: &str = "kapp.k14s.io/change-rule";
const WEIGHT: &str = "werf.io/weight";

#[test]
fn kapp_rules_are_evidence() {
    let tree = app_of(&[
        object("StatefulSet/db").annotated(&format!("{GROUP}.x"), "stores/{name}"),
        object("Job/migrate")
            .annotated(RULE, "upsert after upserting stores/db")
            .annotated(&format!("{RULE}.1"), "upsert before upserting apps")
            .annotated(&format!("{RULE}.2"), "delete before deleting stores/db"),
        object("Deployment/api")
            .annotated(GROUP, "apps")
            .annotated(RULE, "upsert after upserting stores/db"),
        object("Deployment/docs").annotated(RULE, "upsert after upserting elsewhere"),
    ]);
    let waves = || {
        tree.run(&["render", "app"])
            .waves(["*/db", "*/migrate", "*/api", "*/docs"])
    };
    assert_eq!(waves(), [0; 4]);
    let run = migrate(&tree, &["app", "--only-evidence"]);
    assert_eq!(waves(), [0, 1, 2, 0]);
    let comment = "\"Job/migrate\"  # kapp's rule `upsert before upserting apps`";
    has(
        &run.stdout,
        &[
            comment,
            "2 with evidence, 0 assumed",
            "on Deployment/docs names nothing",
        ],
    );
}

#[test]
fn werf_weights_are_assumed_and_a_dependency_takes_their_place() {
    let objects = [
        object("StatefulSet/db").annotated(WEIGHT, "-1"),
        object("Job/migrate"),
        object("Deployment/api").annotated(WEIGHT, "10"),
        object("Deployment/cache")
            .annotated(WEIGHT, "20")
            .annotated(
                "werf.io/deploy-dependency-db",
                "state=ready,kind=StatefulSet,name=db",
            ),
    ];
    for (flags, expected) in [
        (&["app"][..], [0, 1, 2, 1]),
        (&["app", "--only-evidence"], [0, 0, 0, 1]),
    ] {
        let tree = app_of(&objects);
        has(
            &migrate(&tree, flags).stdout,
            &["# `werf.io/deploy-dependency-db`"],
        );
        let waves = tree
            .run(&["render", "app"])
            .waves(["*/db", "*/migrate", "*/api", "*/cache"]);
        assert_eq!(waves, expected);
    }
}

#[test]
fn a_malformed_or_contradictory_rule_is_refused() {
    for (key, value) in [
        (RULE, "after db"),
        (WEIGHT, "heavy"),
        ("werf.io/deploy-dependency-x", "state=ready"),
    ] {
        let tree = app_of(&[object("Deployment/a").annotated(key, value)]);
        refused(&tree, &["app"], &["Deployment/a has an invalid", key]);
    }
    let tree = app_of(&[
        object("Deployment/a").annotated(RULE, "upsert after upserting b"),
        object("Deployment/b").annotated(GROUP, "b").in_wave(1),
    ]);
    refused(&tree, &["app"], &["contradict each other"]);
}
