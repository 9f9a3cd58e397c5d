//! `soak` and `at-once`, from dev over staging to production.

use super::fleet::{Fleet, STAGES};
use super::releases::*;
use crate::cluster::wait::eventually;
use crate::harness::*;
use crate::install::condition;
use crate::support::manual::code_block;

const SOAK: Duration = Duration::from_secs(8);

fn is_soaking(app: &Value) -> bool {
    condition(app, "DependencyState").is_some_and(|state| state.contains("Soaking"))
}

#[track_caller]
fn assert_within_limits(fleet: &Fleet, version: u32) {
    fleet.until_at(version);
    assert_eq!(fleet.early_count(version, SOAK), 0, "version {version}");
    for (stage, (name, _, limit)) in STAGES.into_iter().enumerate() {
        let most = fleet.most_at_once(stage, version);
        assert!(
            most <= limit,
            "{most} apps of {name} rolled out {version} at once"
        );
    }
    assert!(fleet.most_at_once(2, version) > 1, "they went one by one");
}

#[test]
#[ignore = "needs Argo CD"]
fn no_stage_goes_early_or_too_many_at_once_and_a_bad_change_stops_at_the_first_few() {
    let fleet = Fleet::new(Instance::holding_all("stages"), "stages");
    let (argo_cd, [dev, staging, production]) = (&fleet.argo_cd, &fleet.stages);
    let controller = argo_cd.start_controller();
    fleet.create_sets(SOAK);
    assert_within_limits(&fleet, 1);

    // The controller is killed once while production soaks, and once while it rolls out.
    // On a busy machine the last apps hear of the commit only after both.
    std::thread::scope(|scope| {
        scope.spawn(|| fleet.commit(fleet.apps(), &[release(2)], 2));
        let apps = format!("Application/{}/stages-production-*", argo_cd.namespace);
        let until_one = |test: fn(&Value) -> bool, error: &str| {
            eventually(|| {
                cluster()
                    .api
                    .list(&apps)
                    .into_iter()
                    .find(test)
                    .ok_or(error)
            })
        };
        until_one(is_soaking, "no app of production soaks");
        drop(controller);
        let _controller = argo_cd.start_controller();
        until_one(|app| app["operation"].is_object(), "none of them syncs");
    });
    let _replicas = [argo_cd.start_controller(), argo_cd.start_controller()];
    assert_within_limits(&fleet, 2);

    // A change to production alone has nothing to soak.
    fleet.commit(production.iter(), &[broken(3)], 3);
    let (first, rest): (Vec<&App>, Vec<&App>) = production.iter().partition(|app| {
        let app = app.until(|app| {
            let state = condition(app, "DependencyState").unwrap_or_default();
            state.contains("AwaitingTurn") || app["status"]["health"]["status"] == "Progressing"
        });
        app["status"]["health"]["status"] == "Progressing"
    });
    assert_eq!(first.len(), STAGES[2].2);
    fleet.commit(production.iter(), &[release(4)], 4);
    for app in production {
        app.rolled_out(4);
    }
    assert!(rest.iter().all(|app| !app.has_applied(3)));
    assert!(fleet.most_at_once(2, 4) <= STAGES[2].2);

    // The control has the order alone, which ends a long soak and lets a bad change reach all.
    let order = "ApplicationSet/staging: {depends-on: ApplicationSet/dev}
ApplicationSet/production: {depends-on: ApplicationSet/staging}";
    let label = format!("ConfigMap/{}/argocd-dag-apps", argo_cd.namespace);
    let declare = |text: &str| {
        let data = json!({"data": {"apps.yaml": text}});
        cluster().api.patch(&label, &data)
    };
    declare(&format!("{order}\n'*': {{soak: 1h}}"));
    fleet.commit(dev.iter().chain(staging), &[release(5)], 5);
    staging[0].shows("DependencyState", "Soaking");
    let lifted = SystemTime::now();
    declare(order);
    assert_in_order!(lifted, staging[0].applied(5));
    fleet.commit(production.iter(), &[broken(5)], 6);
    for app in production {
        app.applied(5);
    }
}

#[test]
#[ignore = "needs Argo CD"]
fn the_manual_s_recipe_moves_a_set_from_rolling_sync() {
    let fleet = Fleet::new(Instance::new("moving", &json!({})), "moving");
    fleet.create_rolling_set();
    fleet.until_at(1);

    let _controller = fleet.argo_cd.start_controller();
    let set = format!("ApplicationSet/{}/all", fleet.argo_cd.namespace);
    let recipe = code_block(
        "docs/guides/controller.md",
        "### Moving from RollingSync",
        "yaml",
    );
    let patch = |spec: Value| cluster().api.patch(&set, &json!({"spec": spec}));
    patch(serde_yaml::from_str(&recipe).unwrap());
    for app in fleet.apps() {
        app.until(|app| app["metadata"]["annotations"]["argocd-dag/hold"] == "changes");
    }
    patch(json!({"strategy": null}));
    for app in fleet.apps() {
        app.until(|app| app["spec"]["syncPolicy"]["automated"]["enabled"] != false);
    }

    fleet.commit(fleet.apps(), &[release(2)], 2);
    fleet.until_at(2);
    assert_eq!(fleet.early_count(2, Duration::ZERO), 0);
    assert!(fleet.most_at_once(2, 2) <= fleet.apps().count() / 4);
}
