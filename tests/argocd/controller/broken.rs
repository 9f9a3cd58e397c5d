//! A dependency that does not become ready.

use super::releases::*;
use crate::harness::*;

#[test]
#[ignore = "needs Argo CD"]
fn a_broken_dependency_holds_only_its_dependents_until_it_heals() {
    let [db, api] = hold_second(chain("heal", ["db", "api"]));
    let [base, other] = install(chain("heal-apart", ["base", "other"]));
    assert_in_order!(base.rolled_out(1), other.applied(1));
    assert!(!api.has_applied(2));

    // No commit and no refresh: its pod comes up at last.
    let pod = db.until_exists("Pod/*", |pod| pod["metadata"]["labels"]["version"] == "2");
    let status = json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]});
    let path = format!("/api/v1/namespaces/{}/pods/{}/status", db.name, name(&pod));
    cluster()
        .api
        .request("PATCH", &path, Some(&json!({"status": status})))
        .unwrap();
    assert_in_order!(db.rolled_out(2), api.applied(2));
}

#[test]
#[ignore = "needs Argo CD"]
fn a_commit_that_was_reverted_meanwhile_is_never_applied() {
    let [db, api] = hold_second(chain("revert", ["db", "api"]));
    api.stage(&[release(1)]);
    // Only the dependency hears of it.
    db.push(&[release(3)]);
    db.rolled_out(3);
    api.until_synced_and_healthy();
    api.until(|app| items(&app["status"]["conditions"]).is_empty());
    assert!(!api.has_applied(2));
}

#[test]
#[ignore = "needs Argo CD"]
fn a_failed_post_sync_hook_holds() {
    let [db, api] = chain("hook", ["db", "api"]);
    let [db, api] = install([db.with("spec.syncPolicy.retry.limit", 0), api]);
    let hook = object("Job/smoke").hook("PostSync");
    let failing = hook
        .clone()
        .starts_in("1h")
        .with("spec.activeDeadlineSeconds", 1);
    db.stage(&[release(2), failing]);
    api.push(&[release(2)]);
    api.waits_for(&db, "failed its last sync");
    // This is all that a gate looks at.
    db.until(is_synced_and_healthy);
    assert!(!api.has_applied(2));

    db.push(&[release(3), hook]);
    assert_in_order!(db.ready("Job/smoke"), api.applied(2));
}
