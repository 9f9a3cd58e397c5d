//! A held app's notice, beside the parents and the sets that write the same Application.

use super::releases::*;
use super::sets::listing;
use crate::cluster::wait::eventually;
use crate::harness::*;
use crate::install::{NOTICE, notice};

/// How often a set has changed one of its apps, by its Events.
fn updates_by(set: &str) -> u64 {
    let selector = format!("involvedObject.name={set},reason=updated");
    let path = format!("/api/v1/namespaces/argocd/events?fieldSelector={selector}");
    let events = cluster().api.request("GET", &path, None).unwrap();
    let counts = items(&events["items"]).iter();
    counts.map(|event| event["count"].as_u64().unwrap()).sum()
}

#[test]
#[ignore = "needs Argo CD"]
fn a_parent_keeps_the_notice_and_stays_synced_and_its_own_replaces_it() {
    let [db, api, web] = chain("noticed", ["db", "api", "web"]);
    db.stage(&[broken(1)]);
    let manifests = [&db, &api, &web].map(|app| app.manifest.clone());
    let parent = member("noticed-parent", &db.repository);
    let parent = parent.holding(&manifests).create();
    let text = "Waits for noticed-api, which waits for noticed-db, which is Progressing";
    web.until(|app| notice(app) == Some(text));
    api.until(|app| notice(app).is_some());
    assert_eq!(parent.refresh()["status"]["sync"]["status"], "Synced");

    let [first, second, third] = manifests;
    parent.push(&[first, second.annotated(NOTICE, "Ask Ops first"), third]);
    api.until(|app| notice(app) == Some("Ask Ops first"));
    db.push(&[release(2)]);
    assert_eq!(notice(&web.until_synced_and_healthy()), None);
    assert_eq!(
        notice(&api.until_synced_and_healthy()),
        Some("Ask Ops first")
    );
}

#[test]
#[ignore = "needs Argo CD"]
fn a_set_that_strips_the_notice_gets_it_once_and_one_that_preserves_it_keeps_it() {
    let [db, stripped, kept] = chain("stripping", ["db", "stripped", "kept"]);
    let kept = kept.declares("depends-on", &db.name);
    let db = db.holding(&[broken(1)]).create();
    cluster().api.create(&listing("stripping", &[&stripped]));
    let preserving = listing("preserving", &[&kept]);
    cluster()
        .api
        .create(&preserving.with("spec.preservedFields.annotations", json!([NOTICE])));
    let text = "Waits for stripping-db, which is Progressing";
    kept.until(|app| notice(app) == Some(text));
    eventually(|| {
        (updates_by("stripping") > 0)
            .then_some(())
            .ok_or("nothing is stripped")
    });

    // Three times as long as the controller waits between two notices.
    std::thread::sleep(Duration::from_secs(15));
    assert_eq!(updates_by("stripping"), 1);
    assert_eq!(notice(&stripped.waits_for(&db, "is Progressing")), None);
    assert_eq!(notice(&kept.until(|_| true)), Some(text));

    db.push(&[release(2)]);
    assert_eq!(notice(&kept.until_synced_and_healthy()), None);
}
