//! A dependency that does not become ready.

use super::releases::*;
use crate::harness::*;
use crate::install::{condition, reports};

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
    api.until(|app| reports(app).is_empty());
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

#[test]
#[ignore = "needs Argo CD"]
fn a_wait_is_no_error_and_says_as_data_what_it_is_for() {
    let [db, api] = hold_second(chain("quiet", ["db", "api"]));
    api.refresh();
    let held = api.until(|app| reports(app) == ["DependencyState", "DependencyWait"]);
    let state: Value = serde_json::from_str(condition(&held, "DependencyState").unwrap()).unwrap();
    let expected = json!({
        "reason": "DependencyNotReady",
        "waitsFor": format!("argocd/{}", db.name),
        "revisions": [api.repository.head()],
    });
    assert_eq!(state, expected);
    // The control is the status as Argo CD left it.
    cluster().records.first(&api.label(), |write| {
        write.user == "argocd" && condition(&write.object, "SyncError").is_some()
    });
}

#[test]
#[ignore = "needs Argo CD"]
fn after_an_outage_of_git_nothing_waits_for_argo_cds_next_poll() {
    let repository = Repository::new("outage");
    let [db, bystander] =
        ["db", "bystander"].map(|it| member(&format!("outage-{it}"), &repository));
    let api = member("outage-api", &Repository::new("outage-api")).declares("depends-on", &db.name);
    let [db, bystander, api] = install([db, bystander, api]);
    let is_unknown = |app: &Value| app["status"]["sync"]["status"] == "Unknown";
    repository.during_outage(|| {
        api.push(&[release(2)]);
        api.waits_for(&db, "has an unknown sync status");
        std::thread::sleep(Duration::from_secs(10));
        assert!(is_unknown(&bystander.refresh()) && !api.has_applied(2));
    });
    api.applied(2);
    assert!(is_unknown(&cluster().api.get(&bystander.label())));
}
