//! The terms that an app declares, and what can happen to a dependency.

use serde_json::{Value, json};

use super::model::{App, Model, stage};
use crate::argocd::application::AppKey;
use crate::sync::entry::Fault;
use crate::sync::{Outcome, Request, Stage};

fn after(dependency: &str) -> Value {
    json!({"argocd-dag/depends-on": dependency})
}

fn chain(terms: &[(&str, &str)]) -> Vec<App> {
    let mut annotations = after("db");
    for (key, value) in terms {
        annotations[format!("argocd-dag/{key}")] = (*value).into();
    }
    vec![App::new("db", json!({})), App::new("api", annotations)]
}

fn skipped_for(name: &str) -> Stage {
    Stage::Ended(Outcome::Skipped(AppKey::new("argocd", name)))
}

#[test]
fn an_app_starts_when_its_own_dependencies_are_ready_and_not_when_its_step_is() {
    let mut apps = chain(&[]);
    apps.push(App::new("slow", json!({})));
    apps[2].takes = 300;
    let mut model = Model::new(apps, 0);
    assert!(model.sync(&[], Request::default()).has_succeeded());
    assert_eq!(model.starts_of("api"), [model.apps[0].applied.unwrap().1]);
}

#[test]
fn a_dependency_behind_one_that_is_ready_counts() {
    let mut apps = chain(&[]);
    apps[1].applied = Some((0, 0));
    apps.extend([App::new("web", after("api")), App::new("other", json!({}))]);
    let mut model = Model::new(apps, 0);
    let (_, plan) = model.plan(&["web"], Request::default());
    let rows: Vec<_> = plan
        .rows
        .iter()
        .map(|it| (it.step, it.key.name.as_str(), it.after.len()))
        .collect();
    assert_eq!(rows, [(1, "db", 0), (2, "web", 1)]);
    assert_eq!(plan.ready, [AppKey::new("argocd", "api")]);
}

#[test]
fn hold_says_whether_an_app_waits_and_the_plan_says_so() {
    for (hold, waits) in [
        ("always", true),
        ("changes", true),
        ("first-sync", true),
        ("updates", false),
        ("false", false),
    ] {
        let mut model = Model::new(chain(&[("hold", hold)]), 0);
        let (mut run, plan) = model.plan(&["api"], Request::default());
        model.execute(&mut run, None);
        assert_eq!(model.starts_of("db").len(), usize::from(waits), "{hold}");
        assert_eq!(
            plan.notes.iter().any(|it| it.contains("`hold`")),
            !waits,
            "{hold}"
        );
    }
}

#[test]
fn a_soak_is_waited_for() {
    let mut model = Model::new(chain(&[("soak", "2m")]), 0);
    assert!(model.sync(&["api"], Request::default()).has_succeeded());
    let ready = model.apps[0].applied.unwrap().1;
    assert_eq!(model.starts_of("api"), [ready + 121]);
}

#[test]
fn a_bad_change_stops_at_the_places_of_a_set() {
    for (fails, expected_starts) in [(false, 5), (true, 2)] {
        let member = |name| {
            let mut app = App::new(name, json!({"argocd-dag/at-once": "2"}));
            (app.set, app.fails) = (Some("fleet"), fails);
            app
        };
        let mut model = Model::new(["a", "b", "c", "d", "e"].map(member).into(), 0);
        let run = model.sync(&[], Request::default());
        assert_eq!(
            (model.starts.len(), run.has_succeeded()),
            (expected_starts, !fails)
        );
        assert!(fails || model.starts_of("c")[0] >= model.starts_of("a")[0] + 5);
    }
}

#[test]
fn an_app_may_be_degraded_for_a_while_but_not_for_good() {
    for (sick, is_ready) in [(0..60, true), (0..1_000, false)] {
        let mut apps = chain(&[]);
        apps[0].sick = sick;
        let mut model = Model::new(apps, 0);
        let run = model.sync(&["api"], Request::default());
        assert_eq!(run.has_succeeded(), is_ready);
        if !is_ready {
            let fault = Fault::Unhealthy("Degraded".to_owned());
            assert_eq!(*stage(&run, "db"), Stage::Ended(Outcome::Failed(fault)));
            assert_eq!(*stage(&run, "api"), skipped_for("db"));
        }
    }
}

#[test]
fn a_dependency_that_falls_sick_during_the_run_is_waited_for_again() {
    let mut apps = vec![
        App::new("db", json!({})),
        App::new("cache", json!({})),
        App::new("api", after("db, cache")),
    ];
    (apps[0].sick, apps[1].takes) = (20..70, 30);
    let mut model = Model::new(apps, 0);
    assert!(model.sync(&["api"], Request::default()).has_succeeded());
    assert_eq!(model.starts_of("api"), [70]);
}

#[test]
fn an_app_that_cannot_be_compared_gets_another_try_after_its_dependencies() {
    let mut apps = chain(&[]);
    apps.push(App::new("unrelated", json!({})));
    (apps[1].renders_after, apps[2].renders_after) = (Some(0), Some(1));
    apps[0].takes = 30;
    let mut model = Model::new(apps, 0);
    let run = model.sync(&[], Request::default());
    assert_eq!(*stage(&run, "api"), Stage::Ended(Outcome::Synced));
    assert_eq!(
        *stage(&run, "unrelated"),
        Stage::Ended(Outcome::Failed(Fault::NotCompared))
    );
}

#[test]
fn a_sync_by_someone_else_is_not_undone_and_counts_unless_it_goes_back() {
    for (commit, counts) in [(2, true), (1, true), (0, false)] {
        let mut apps = chain(&[]);
        apps.push(App::new("web", after("api")));
        (apps[0].takes, apps[1].changes) = (30, vec![1, 2]);
        let mut model = Model::new(apps, 0);
        model.pushes = vec![0, 12];
        let (mut run, _) = model.plan(&["web"], Request::default());
        model.execute(&mut run, Some(15));
        model.start_by_hand(1, commit);
        model.execute(&mut run, None);
        assert_eq!(
            (
                model.starts_of("api").len(),
                model.apps[1].applied.unwrap().0
            ),
            (1, commit)
        );
        assert_eq!(
            model.starts_of("web").len(),
            usize::from(counts),
            "{commit}"
        );
    }
}

#[test]
fn a_sync_that_failed_before_its_turn_is_made_again_in_it() {
    let mut apps = chain(&[]);
    (apps[0].takes, apps[1].fails) = (30, true);
    let mut model = Model::new(apps, 0);
    let (mut run, _) = model.plan(&["api"], Request::default());
    model.start_by_hand(1, 0);
    model.execute(&mut run, Some(10));
    model.apps[1].fails = false;
    model.execute(&mut run, None);
    assert_eq!(
        (model.starts_of("api").len(), run.has_succeeded()),
        (2, true)
    );
}

#[test]
fn a_commit_during_the_run_starts_no_sync_that_the_plan_lacks() {
    let mut apps = chain(&[]);
    apps[0].takes = 100;
    (apps[1].applied, apps[1].changes) = (Some((0, 60)), vec![1]);
    let mut model = Model::new(apps, 0);
    model.pushes = vec![10];
    let (mut run, _) = model.plan(&["api"], Request::default());
    model.execute(&mut run, Some(15));
    model.notify(1);
    model.execute(&mut run, None);
    assert!(run.has_succeeded() && model.starts_of("api").is_empty());
}
