//! What is written as one story unfolds, where that depends on what came before.

use serde_json::{Value, json};

use super::objects::{Controller, annotated, degraded, held, listing, message, ready, with};
use super::story::Story;
use crate::argocd::application::{DELETION_APPROVED, REFRESH};
use crate::controller::change::Action;

fn leftover(name: &str) -> Value {
    json!({"kind": "Secret", "name": name, "status": "OutOfSync", "requiresPruning": true})
}

#[test]
fn a_wait_shows_no_error_and_outlasts_a_restart() {
    let mut story = Story::new(&[degraded("db"), held("api", "depends-on", "db")]);
    assert!(!story.shows("api", "SyncError"));
    assert_eq!(
        message(story.app("api"), "DependencyState").unwrap(),
        r#"{"reason":"DependencyNotReady","waitsFor":"argocd/db","revisions":["0"]}"#
    );
    story.restart();
    assert!(story.controller.writes().is_empty());
    story.finds("db", "0", "Healthy");
    assert_eq!(story.acts_on("api"), Some(Action::Recheck));
}

#[test]
fn apps_that_hear_of_a_commit_together_need_no_more_refreshes() {
    let mut story = Story::of_two();
    story.finds("db", "1", "Healthy");
    story.wants("1", &["a"]);
    assert_eq!(story.syncs().unwrap(), "1");
}

#[test]
fn one_refresh_without_a_refusal_does_not_end_the_wait() {
    for (is_refused_again, expected) in [(true, Some("1")), (false, None)] {
        let mut story = Story::of_two();
        story.rolls_out("db", "1");
        story.wants("1", &["a"]);
        story.syncs();
        story.finds("db", "1", "Healthy");
        assert_eq!(story.acts_on("api"), Some(Action::Recheck));
        story.refresh("api", json!({}));
        assert_eq!(story.acts_on("api"), Some(Action::Recheck));
        if is_refused_again {
            story.wants("1", &["a"]);
        } else {
            story.refresh("api", json!({}));
        }
        assert_eq!(story.syncs().as_deref(), expected);
        assert!(!story.shows("api", "DependencyWait"));
    }
}

#[test]
fn a_second_is_asked_for_although_the_dependency_is_still_in_the_way() {
    let mut story = Story::new(&[degraded("db"), held("api", "depends-on", "db")]);
    assert_eq!(story.acts_on("api"), None);
    story.refresh("api", json!({}));
    assert_eq!(story.acts_on("api"), Some(Action::Recheck));
    story.refresh("api", json!({}));
    assert!(!story.shows("api", "DependencyWait"));
}

#[test]
fn a_revision_that_was_put_back_and_left_is_not_taken_for_the_newest() {
    let mut story = Story::of_two();
    let last_sync = json!({"phase": "Succeeded", "syncResult": {"revision": "0"}});
    let paths = json!({"argocd.argoproj.io/manifest-generate-paths": "."});
    story.patch(
        "api",
        json!({"metadata": {"annotations": paths}, "status": {"operationState": last_sync}}),
    );
    story.rolls_out("db", "1");
    story.wants("1", &["a"]);
    story.syncs();
    story.finds("db", "1", "Healthy");
    assert_eq!(story.acts_on("api"), Some(Action::Recheck));
    assert_eq!(story.app("api")["status"]["sync"]["revision"], "0");
    story.wants("0", &["a"]);
    let writes = story.controller.writes();
    let shown = message(&writes[0].patch, "DependencyState");
    assert!(shown.unwrap().contains(r#""revisions":["1"]"#), "{shown:?}");
    // A comparison that doesn't ask git takes the revision from the status.
    story.patch("api", json!({"status": {"sync": {"status": "Synced"}}}));
    assert_eq!(story.acts_on("api"), Some(Action::Refresh));
    story.wants("1", &["a"]);
    assert_eq!(story.syncs().unwrap(), "1");
}

#[test]
fn a_dependency_that_a_refresh_leaves_behind_on_the_branch_is_refreshed_once_more() {
    // What the dependency finds at first, and then the dependent.
    for (stale, newest) in [("0", "2"), ("1", "2"), ("0", "3")] {
        for (health, expected) in [("Progressing", None), ("Healthy", Some(newest))] {
            let mut story = Story::of_two();
            story.wants("2", &["a"]);
            assert_eq!(story.acts_on("db"), Some(Action::Refresh));
            story.finds("db", stale, "Healthy");
            for _ in 0..2 {
                story.wants(newest, &["a"]);
                assert_eq!(story.syncs(), None);
            }
            assert!(story.app("db")["metadata"]["annotations"][REFRESH].is_string());
            story.finds("db", newest, health);
            story.wants(newest, &["a"]);
            assert_eq!(story.syncs().as_deref(), expected);
        }
    }
}

#[test]
fn one_that_is_behind_after_that_too_is_believed() {
    let mut story = Story::of_two();
    story.wants("1", &["a"]);
    for _ in 0..2 {
        assert_eq!(story.acts_on("db"), Some(Action::Refresh));
        story.finds("db", "0", "Healthy");
        story.wants("1", &["a"]);
    }
    assert_eq!(story.acts_on("api"), Some(Action::Recheck));
    story.wants("1", &["a"]);
    assert_eq!(story.syncs().unwrap(), "1");
}

#[test]
fn a_comparison_that_ends_in_two_writes_is_not_taken_for_two_refreshes() {
    let mut story = Story::of_two();
    let finds = |revision: &str| json!({"status": {"sync": {"revision": revision}}});
    let request = |value: Value| json!({"metadata": {"annotations": {REFRESH: value}}});
    story.patch("db", request("normal".into()));
    story.patch("db", finds("1"));
    story.wants("3", &["a"]);
    story.syncs();
    story.patch("db", finds("2"));
    story.patch("db", request(Value::Null));
    story.wants("3", &["a"]);
    assert_eq!(story.syncs(), None);
}

#[test]
fn a_parent_that_a_refresh_leaves_behind_is_refreshed_once_more_too() {
    let mut root = listing(
        ready("root"),
        &[["argoproj.io", "Application", "argocd", "db"]],
    );
    root["status"]["resources"][0]["status"] = "Synced".into();
    let tracked = json!({"metadata": {"labels": {"argocd.argoproj.io/instance": "root"}}});
    let api = annotated(ready("api"), "depends-on", "db");
    let mut story = Story::new(&[root, with(ready("db"), tracked), api]);
    story.finds("db", "1", "Healthy");
    story.wants("1", &["a"]);
    for _ in 0..2 {
        assert_eq!(story.acts_on("root"), Some(Action::Refresh));
        story.wants("1", &["a"]);
        story.finds("root", "0", "Healthy");
    }
    assert_eq!(story.syncs().unwrap(), "1");
}

#[test]
fn a_fix_that_came_while_it_waited_is_synced_in_place_of_the_older_commit() {
    let mut story = Story::of_two();
    story.rolls_out("db", "1");
    story.wants("1", &["a"]);
    assert_eq!(story.syncs(), None);
    story.finds("db", "1", "Healthy");
    assert_eq!(story.syncs(), None);
    story.wants("2", &["a"]);
    assert_eq!(story.syncs(), None);
    story.finds("db", "2", "Healthy");
    assert_eq!(story.syncs().unwrap(), "2");
}

#[test]
fn an_older_commit_goes_while_the_dependency_rolls_out_the_next_unless_it_was_reverted() {
    for (differing, health, expected) in [
        (&["a", "b"][..], "Progressing", Some("1")),
        (&["b"], "Progressing", None),
        (&["a", "b"], "Degraded", None),
    ] {
        let mut story = Story::of_two();
        story.rolls_out("db", "1");
        story.wants("1", &["a"]);
        story.syncs();
        story.finds("db", "1", "Healthy");
        story.rolls_out("db", "2");
        story.finds("db", "2", health);
        story.syncs();
        story.wants("2", differing);
        assert_eq!(story.syncs().as_deref(), expected, "{differing:?} {health}");
    }
}

#[test]
fn a_commit_that_the_dependency_was_never_ready_with_is_not_synced_for_a_later_one() {
    let mut story = Story::of_two();
    story.rolls_out("db", "1");
    story.wants("1", &["a"]);
    story.syncs();
    // Commit 2 reverts it, and commit 3 changes the same object again.
    story.rolls_out("db", "2");
    story.finds("db", "2", "Healthy");
    story.syncs();
    story.wants("3", &["a"]);
    story.syncs();
    story.rolls_out("db", "3");
    story.wants("3", &["a"]);
    assert_eq!(story.syncs(), None);
}

#[test]
fn an_older_commit_does_not_prune_what_a_newer_one_has_restored() {
    let mut story = Story::of_two();
    story.patch(
        "api",
        json!({"spec": {"syncPolicy": {"automated": {"prune": true}}}}),
    );
    story.rolls_out("db", "2");
    story.wants_these("2", json!([leftover("a")]));
    story.syncs();
    story.finds("db", "2", "Healthy");
    story.rolls_out("db", "3");
    story.syncs();
    story.wants("3", &["a"]);
    assert_eq!(story.syncs(), None);
}

#[test]
fn a_tag_that_moves_back_takes_the_dependency_back_first() {
    let mut story = Story::of_two();
    story.finds("db", "1", "Healthy");
    story.finds("api", "1", "Healthy");
    story.wants("0", &["a"]);
    assert_eq!(story.acts_on("db"), Some(Action::Refresh));
    story.rolls_out("db", "0");
    story.wants("0", &["a"]);
    assert_eq!(story.syncs(), None);
    story.finds("db", "0", "Healthy");
    story.syncs();
    story.wants("0", &["a"]);
    assert_eq!(story.syncs().unwrap(), "0");
}

#[test]
fn a_dependency_that_was_rolled_back_by_hand_holds() {
    let mut story = Story::of_two();
    story.finds("db", "1", "Healthy");
    story.patch("db", json!({"operation": {"sync": {"revision": "0"}}}));
    story.patch(
        "db",
        json!({"operation": null, "status": {"sync": {"status": "OutOfSync"}}}),
    );
    for _ in 0..2 {
        story.wants("1", &["a"]);
        assert_eq!(story.syncs(), None);
    }
}

#[test]
fn drift_beside_a_leftover_is_let_through_but_its_pruning_waits() {
    let pruning = |is_on: bool| json!({"spec": {"syncPolicy": {"automated": {"prune": is_on}}}});
    for (starts_pruning, expected) in [(false, Some("1")), (true, None)] {
        let mut story = Story::of_two();
        story.patch("api", pruning(false));
        story.finds("db", "1", "Degraded");
        let sync = json!({"status": "OutOfSync", "revision": "1"});
        story.refresh("api", json!({"sync": sync, "resources": [leftover("old")]}));
        story.patch("api", pruning(starts_pruning));
        story.wants("1", &["a"]);
        assert_eq!(story.syncs().as_deref(), expected);
    }
}

#[test]
fn drift_that_the_policy_refuses_is_let_through() {
    let mut story = Story::of_two();
    story.finds("db", "1", "Degraded");
    story.finds("api", "1", "Healthy");
    story.wants("1", &["a"]);
    assert_eq!(story.syncs().unwrap(), "1");
}

#[test]
fn an_app_in_the_way_is_refreshed_less_and_less_often() {
    let unknown = json!({"status": {"sync": {"status": "Unknown"}}});
    for (db, expected) in [
        (
            with(ready("db"), unknown),
            &[4, 8, 12, 18, 27, 41, 62, 93][..],
        ),
        (degraded("db"), &[30, 60, 90]),
    ] {
        let mut story = Story::new(&[db, held("api", "depends-on", "db")]);
        let mut times = Vec::new();
        for second in 0..100 {
            if story.acts_on("db") == Some(Action::Refresh) {
                times.push(second);
                story.refresh("db", json!({}));
            }
            story.controller.waits(1);
        }
        assert_eq!(times, expected);
    }
}

#[test]
fn a_provider_that_fails_to_render_still_provides() {
    let crd = [
        "apiextensions.k8s.io",
        "CustomResourceDefinition",
        "",
        "cats.x.io",
    ];
    let user = listing(
        held("api", "infer-apps", "true"),
        &[["x.io", "Cat", "", "a"]],
    );
    let mut story = Story::new(&[listing(ready("operator"), &[crd]), user]);
    let status = json!({"sync": {"status": "Unknown"}, "resources": null});
    story.refresh("operator", status);
    assert!(story.shows("api", "Waits for operator, which has an unknown"));

    // A second replica starts, and the two come to one message.
    let mut first = std::mem::replace(&mut story.controller, Controller::new(&story.apps, false));
    assert!(story.shows("api", "to list the resources of operator"));
    first.sees(story.app("api"));
    assert!(first.writes().iter().all(|write| write.key.name != "api"));
}

#[test]
fn a_sync_that_was_not_held_is_warned_of_until_one_is() {
    let sync =
        |revision, by| json!({"operation": {"sync": {"revision": revision}, "initiatedBy": by}});
    let mut story = Story::of_two();
    for (revision, by, is_warned) in [
        ("1", json!({"username": "admin"}), false),
        // The app is Synced at this revision, so it is drift.
        ("0", json!({"automated": true}), false),
        ("1", json!({"automated": true}), true),
    ] {
        for name in ["db", "api"] {
            story.patch(name, sync(revision, by.clone()));
            story.patch(name, json!({"operation": null}));
        }
        assert_eq!(story.shows("api", "deploy/controller"), is_warned);
        assert!(!story.shows("db", "deploy/controller"));
    }
    story.restart();
    assert!(story.shows("api", "deploy/controller"));
    story.wants("2", &["a"]);
    assert!(!story.shows("api", "deploy/controller"));
}

fn deleting_in_order() -> Value {
    let spec = json!({"syncPolicy": {"syncOptions": ["Delete=confirm"]}});
    let db = annotated(ready("db"), "delete-in-order", "true");
    listing(
        with(db, json!({"spec": spec})),
        &[["", "Secret", "db", "a"]],
    )
}

#[test]
fn delete_in_order_takes_effect_at_once_or_says_that_it_cannot() {
    for is_heeded in [true, false] {
        let mut story = Story::new(&[deleting_in_order()]);
        assert_eq!(story.acts_on("db"), Some(Action::Refresh));
        let resource = json!({"kind": "Secret", "requiresDeletionConfirmation": is_heeded});
        story.refresh("db", json!({"resources": [resource]}));
        assert_eq!(story.shows("db", "before 3.4"), !is_heeded);
        assert!(story.controller.writes().is_empty());
    }
}

#[test]
fn an_approval_that_a_set_removes_is_given_again_only_after_a_pause() {
    let metadata = json!({
        "deletionTimestamp": "2026-01-01T00:00:00Z",
        "ownerReferences": [{"kind": "ApplicationSet", "name": "all"}],
    });
    let mut story = Story::new(&[with(deleting_in_order(), json!({"metadata": metadata}))]);
    assert_eq!(story.acts_on("db"), Some(Action::ApproveDeletion));
    story.patch(
        "db",
        json!({"metadata": {"annotations": {DELETION_APPROVED: null}}}),
    );
    assert!(story.shows("db", "ApplicationSet/all removes the approval"));
    assert_eq!(story.acts_on("db"), None);
    story.controller.waits(4);
    assert_eq!(story.acts_on("db"), Some(Action::ApproveDeletion));
}
