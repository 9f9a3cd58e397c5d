//! Apps that are all created at once, with no parent to order them.

use super::releases::*;
use crate::harness::*;
use crate::install::{reports, until_recorded};

#[test]
#[ignore = "needs Argo CD"]
fn each_app_follows_the_one_before() {
    let [db, api, web] = chain("first", ["db", "api", "web"]);
    let [web, api, db] = install([web, api, db]);
    assert_in_order!(
        db.rolled_out(1),
        api.applied(1),
        api.rolled_out(1),
        web.applied(1)
    );
    until_recorded(
        &cluster().api,
        &api.name,
        "Waits for first-db, which is Progressing",
    );
    web.until(|app| reports(app).is_empty());
}

#[test]
#[ignore = "needs Argo CD"]
fn control_an_app_that_is_not_held_goes_first() {
    let [db, api] = chain("unheld", ["db", "api"]);
    let db = db.holding(&[broken(1)]).create();
    let api = api.declares("hold", "false").create();
    api.until(is_synced_and_healthy);
    assert!(!is_synced_and_healthy(&db.refresh()));
}
