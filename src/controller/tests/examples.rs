//! What is written for one state of the cluster.

use serde_json::{Value, json};

use super::objects::{Controller, annotated, degraded, held, listing, ready, with};
use crate::argocd::application::{AppKey, REFRESH};
use crate::cluster::live_app::LiveApp;
use crate::controller::change::Action;
use crate::controller::store::SetRefresh;

/// The step for one app, and the text of the conditions that it gets.
fn outcome(apps: &[Value], name: &str, cross_namespace: bool) -> (Option<Action>, String) {
    let writes = Controller::new(apps, cross_namespace).writes();
    match writes.iter().find(|write| write.key.name == name) {
        Some(write) => (
            write.action,
            write.patch["status"]["conditions"].to_string(),
        ),
        None => (None, String::new()),
    }
}

#[track_caller]
fn shows(apps: &[Value], name: &str, words: &str) {
    let (action, conditions) = outcome(apps, name, false);
    assert!(
        action.is_none() && conditions.contains(words),
        "{action:?} {conditions}"
    );
}

#[track_caller]
fn goes_on(apps: &[Value], name: &str) {
    let (action, conditions) = outcome(apps, name, false);
    assert_eq!(action, Some(Action::Recheck), "{conditions}");
}

#[test]
fn each_way_not_to_be_ready_is_named() {
    let failed = |at| json!({"phase": "Failed", "syncResult": {"revision": at}});
    let skip = json!({"argocd.argoproj.io/skip-reconcile": "true"});
    for (patch, words) in [
        (json!({"operation": {"sync": {}}}), "is syncing"),
        (
            json!({"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z"}}),
            "is being deleted",
        ),
        (
            json!({"metadata": {"annotations": skip}}),
            "has `argocd.argoproj.io/skip-reconcile`",
        ),
        (
            json!({"spec": {"source": {"path": "new"}}}),
            "Argo CD has not yet compared",
        ),
        (
            json!({"status": {"sync": {"status": "OutOfSync"}}}),
            "is OutOfSync",
        ),
        (
            json!({"status": {"sync": {"status": "Unknown"}}}),
            "has an unknown sync status",
        ),
        (
            json!({"status": {"health": {"status": "Progressing"}}}),
            "is Progressing",
        ),
        (json!({"status": {"health": 7}}), "is of unknown health"),
        (
            json!({"status": {"operationState": failed("0")}}),
            "failed its last sync",
        ),
    ] {
        let apps = [with(ready("db"), patch), held("api", "depends-on", "db")];
        shows(&apps, "api", &format!("Waits for db, which {words}"));
    }
    let recovered = with(
        ready("db"),
        json!({"status": {"operationState": failed("older")}}),
    );
    goes_on(&[recovered, held("api", "depends-on", "db")], "api");
}

#[test]
fn what_go_leaves_out_of_the_status_is_no_difference() {
    let is_compared = |spec: Value, copy: Value| {
        let status = json!({"sync": {"comparedTo": {"source": copy}}});
        let app = with(
            ready("db"),
            json!({"spec": {"source": spec}, "status": status}),
        );
        LiveApp::read(&app).is_compared()
    };
    assert!(is_compared(
        json!({"directory": {"recurse": false}, "chart": ""}),
        json!({})
    ));
    let values = |values| json!({"helm": {"valuesObject": values}});
    assert!(is_compared(
        values(json!({"a": 1, "b": 2})),
        values(json!({"b": 2, "a": 1}))
    ));
    assert!(!is_compared(
        values(json!({"a": 1, "on": false})),
        values(json!({"a": 1}))
    ));
}

#[test]
fn references_mean_what_they_do_in_the_plugin() {
    let db = with(
        degraded("db"),
        json!({"metadata": {"labels": {"tier": "data"}}}),
    );
    let db = annotated(db, "id", "store");
    let apps = |key, value| [db.clone(), held("api", key, value)];
    for text in [
        "db",
        "store",
        "d*",
        "*",
        "app/db",
        "Application/argocd/db",
        "argocd/db",
        "argocd/d*",
        "Secret/x, db?",
    ] {
        shows(&apps("depends-on", text), "api", "Waits for db");
    }
    shows(
        &apps("depends-on-labels", "tier in (data)"),
        "api",
        "Waits for db",
    );
    for text in ["Secret/db", "absent?", ""] {
        goes_on(&apps("depends-on", text), "api");
    }
    for (text, words) in [
        ("bd", "did you mean `Application/db`?"),
        ("Aplication/db", "DependencyError"),
        ("ApplicationSet/none", "DependencyError"),
        ("api", "depends on itself"),
        ("a b", "holds a space"),
        ("\u{7f}\u{85}é\u{ffff}", "DependencyError"),
        ("Application/other/db?", "--cross-namespace"),
        ("other/db", "--cross-namespace"),
        ("argocd/absent", "matches no Application"),
        ("Widget/db", "which is no Application"),
    ] {
        shows(&apps("depends-on", text), "api", words);
    }
    shows(
        &apps("depends-on-labels", "tier=web"),
        "api",
        "matches no other",
    );
}

#[test]
fn an_item_of_another_kind_is_left_to_a_parent_if_there_is_one() {
    let conditions = |app: Value| outcome(&[app], "api", false).1;
    let tracked = json!({"metadata": {"labels": {"argocd.argoproj.io/instance": "root"}}});
    for text in ["Secret/db", "secret/db", "Widget/db", "widgets.x.io/db"] {
        let app = held("api", "depends-on", text);
        assert!(
            conditions(app.clone()).contains("name the Application"),
            "{text}"
        );
        let child = with(app, tracked.clone());
        let owners = json!([{"kind": "ApplicationSet", "name": "all"}]);
        let generated = with(
            child.clone(),
            json!({"metadata": {"ownerReferences": owners}}),
        );
        assert!(
            conditions(generated).contains("name the Application"),
            "{text}"
        );
        assert!(
            conditions(child.clone()).contains("no parent that"),
            "{text}"
        );
        let root = listing(
            ready("root"),
            &[["argoproj.io", "Application", "argocd", "api"]],
        );
        for (status, is_warned) in [
            (json!({"sourceType": "Helm"}), true),
            (json!({"sourceType": "Plugin"}), false),
            (json!({"sourceTypes": ["Helm", "Plugin"]}), false),
            (json!({"sync": {"status": "Unknown"}}), false),
        ] {
            let apps = [with(root.clone(), json!({"status": status})), child.clone()];
            let shown = outcome(&apps, "api", false).1;
            assert_eq!(
                shown.contains("name the Application"),
                is_warned,
                "{text} {status}"
            );
        }
    }
}

#[test]
fn a_dependency_on_another_hydrated_branch_is_said_to_be_unordered() {
    let hydrated = |app, branch: &str| {
        let hydrator = json!({"syncSource": {"targetBranch": branch}});
        with(app, json!({"spec": {"sourceHydrator": hydrator}}))
    };
    let is_warned = |web: Value| {
        let api = hydrated(annotated(ready("api"), "depends-on", "db"), "main");
        let apps = [hydrated(ready("db"), "main"), api, web];
        assert_eq!(outcome(&apps, "api", false).1, "");
        outcome(&apps, "web", false)
            .1
            .contains("written it to `main`")
    };
    let web = annotated(ready("web"), "depends-on", "api");
    assert!(!is_warned(hydrated(web.clone(), "main")));
    assert!(is_warned(hydrated(web.clone(), "other")));
    assert!(is_warned(web));
}

#[test]
fn the_app_that_installs_the_controller_is_not_held() {
    let own = ["apps", "Deployment", "argocd", "argocd-dag-controller"];
    let apps = [
        degraded("db"),
        listing(held("own", "depends-on", "db"), &[own]),
    ];
    goes_on(&apps, "own");
    assert!(outcome(&apps, "own", false).1.contains("never held"));
}

#[test]
fn other_namespaces_are_seen_only_if_the_operator_allows() {
    let db = with(degraded("db"), json!({"metadata": {"namespace": "other"}}));
    let apps = [db, held("api", "depends-on", "db")];
    shows(&apps, "api", "DependencyError");
    assert!(outcome(&apps, "api", true).1.contains("Waits for other/db"));
}

#[test]
fn a_set_means_its_apps_for_the_same_destination_or_else_all() {
    let to = |app, cluster: &str| {
        let place = json!({"destination": {"name": cluster}});
        with(
            app,
            json!({"spec": place, "status": {"sync": {"comparedTo": place}}}),
        )
    };
    let owners =
        json!({"metadata": {"ownerReferences": [{"kind": "ApplicationSet", "name": "db"}]}});
    let apps = |cluster| {
        let [east, west] = [
            to(ready("db-east"), "east"),
            to(degraded("db-west"), "west"),
        ];
        let api = to(held("api", "depends-on", "ApplicationSet/db"), cluster);
        [with(east, owners.clone()), with(west, owners.clone()), api]
    };
    goes_on(&apps("east"), "api");
    shows(&apps("west"), "api", "Waits for db-west");
    shows(&apps("north"), "api", "Waits for db-west");

    // Before its first sync, an app on a new cluster lets the set say that it makes none there.
    let [east, _, api] = apps("north");
    shows(&[east.clone(), api.clone()], "api", "SetNotRefreshed");
    let mut controller = Controller::new([&east, &api], false);
    controller.writes();
    let set = AppKey::new("argocd", "db");
    assert_eq!(controller.sets_to_refresh, std::slice::from_ref(&set));
    let (asked, answered) = (controller.store.tick(), controller.store.tick());
    controller
        .store
        .sets
        .insert(set, SetRefresh { asked, answered });
    assert_eq!(controller.writes()[0].action, Some(Action::Recheck));
    let has_synced = json!({"status": {"operationState": {"phase": "Succeeded"}}});
    goes_on(&[east, with(api, has_synced)], "api");
}

#[test]
fn a_cycle_holds_only_its_own_apps() {
    let idle = |name, on| annotated(ready(name), "depends-on", on);
    let apps = [idle("a", "b"), idle("b", "a"), held("c", "depends-on", "a")];
    shows(&apps, "a", "dependency cycle: Application/");
    shows(&apps, "b", "dependency cycle: Application/");
    goes_on(&apps, "c");
    let apps = [held("a", "depends-on", "b"), idle("b", "a")];
    shows(&apps, "a", "is fixed");
    goes_on(
        &[annotated(apps[0].clone(), "hold", "false"), apps[1].clone()],
        "a",
    );
}

#[test]
fn dependents_share_one_refresh() {
    let mut db = with(
        ready("db"),
        json!({"status": {"sync": {"revision": "old"}}}),
    );
    let apps = [
        db.clone(),
        held("a", "depends-on", "db"),
        held("b", "depends-on", "db"),
    ];
    let mut controller = Controller::new(&apps, false);
    let mut steps = |app: &Value| {
        controller.sees(app);
        Vec::from_iter(controller.writes().iter().filter_map(|write| write.action))
    };
    // The dependents are refreshed along with it, so that all find the same commit.
    assert_eq!(
        steps(&db),
        [Action::Recheck, Action::Recheck, Action::Refresh]
    );
    db["metadata"]["annotations"][REFRESH] = "normal".into();
    assert_eq!(steps(&db), []);
    db["metadata"]["annotations"] = Value::Null;
    db["status"]["sync"]["revision"] = "0".into();
    assert_eq!(steps(&db), [Action::Recheck, Action::Recheck]);
}

#[test]
fn a_parent_that_waits_for_the_dependent_is_not_waited_for() {
    let tracked = json!({"metadata": {"labels": {"app.kubernetes.io/instance": "root"}}});
    let apps = |needs| {
        let root = held("root", "depends-on", needs);
        let root = listing(root, &[["argoproj.io", "Application", "argocd", "db"]]);
        [
            root,
            with(ready("db"), tracked.clone()),
            held("api", "depends-on", "db"),
        ]
    };
    shows(
        &apps(""),
        "api",
        "Waits for root, which has yet to apply the spec of db",
    );
    goes_on(&apps("api"), "api");

    let syncing = |awaited| {
        let result = json!({
            "kind": "Application", "namespace": "argocd", "name": awaited, "hookPhase": "Running",
        });
        let state = json!({"syncResult": {"resources": [result]}});
        let [root, db, api] = apps("");
        [
            with(
                root,
                json!({"operation": {}, "status": {"operationState": state}}),
            ),
            db,
            api,
        ]
    };
    shows(&syncing("other"), "api", "Waits for root");
    goes_on(&syncing("api"), "api");
}

#[test]
fn inferred_edges_never_close_a_loop() {
    const CRD: [&str; 4] = [
        "apiextensions.k8s.io",
        "CustomResourceDefinition",
        "",
        "mice.x.io",
    ];
    const MOUSE: [&str; 4] = ["x.io", "Mouse", "", "one"];
    const NAMESPACE: [&str; 4] = ["", "Namespace", "", "ops"];
    let infers = |name, resources| listing(held(name, "infer-apps", "true"), resources);
    let user = infers("user", &[MOUSE, NAMESPACE]);
    shows(
        &[infers("operator", &[CRD]), user.clone()],
        "user",
        "Waits for operator",
    );

    let apps = [
        infers("operator", &[CRD, ["", "Secret", "ops", "key"]]),
        user.clone(),
    ];
    for name in ["operator", "user"] {
        goes_on(&apps, name);
        assert!(outcome(&apps, name, false).1.contains("would close a loop"));
    }
    let parent = listing(
        degraded("root"),
        &[CRD, ["argoproj.io", "Application", "argocd", "user"]],
    );
    goes_on(&[parent, user.clone()], "user");
    let unseen = with(ready("new"), json!({"status": null}));
    shows(
        &[unseen, user.clone()],
        "user",
        "to list the resources of new",
    );

    // One that has never rendered holds only what uses a CRD that no other app brings.
    let broken = with(
        ready("broken"),
        json!({"status": {"sync": {"status": "Unknown"}}}),
    );
    shows(
        &[broken.clone(), user.clone()],
        "user",
        "resources of broken",
    );
    goes_on(&[broken, listing(ready("operator"), &[CRD]), user], "user");
}

#[test]
fn a_deletion_is_approved_only_where_asked_and_once_unneeded() {
    let deleted = |name| {
        let metadata = json!({"deletionTimestamp": "2026-01-01T00:00:00Z"});
        let spec = json!({"syncPolicy": {"syncOptions": ["Delete=confirm"]}});
        with(ready(name), json!({"metadata": metadata, "spec": spec}))
    };
    let in_order = |name| annotated(deleted(name), "delete-in-order", "true");
    let action = |apps: &[Value]| outcome(apps, "db", false).0;
    let api = annotated(in_order("api"), "depends-on", "db");
    assert_eq!(action(&[deleted("db")]), None);
    assert_eq!(action(&[in_order("db")]), Some(Action::ApproveDeletion));
    shows(
        &[in_order("db"), api.clone()],
        "db",
        "Waits for api, which depends on it",
    );
    let in_cycle = annotated(in_order("db"), "depends-on", "api");
    assert_eq!(action(&[in_cycle, api]), Some(Action::ApproveDeletion));
}
