//! The order of a run, and what it writes.

use super::platform::*;
use crate::cluster::api::named;
use crate::install::apply_in;

both_ways!(forty_manual_apps_sync_in_order);
fn forty_manual_apps_sync_in_order(way: Way) {
    let platform = Platform::new("forty", way);
    let mut random = fastrand::Rng::with_seed(40);
    let (mut apps, mut edges) = (Vec::new(), Vec::new());
    // Four tiers of ten, with the first tier last by name.
    for number in 0..40 {
        let tier = number / 10;
        let mut needed: Vec<usize> = (0..tier.min(2))
            .map(|_| random.usize(..tier * 10))
            .collect();
        needed.extend((tier > 0).then(|| random.usize(tier * 10 - 10..tier * 10)));
        let dependencies: Vec<&App> = needed.iter().map(|&it| &apps[it]).collect();
        let app = platform.app(&(99 - number).to_string(), &dependencies);
        edges.extend(needed.into_iter().map(|it| (it, number)));
        apps.push(app);
    }
    platform.create(&apps);

    let plan = platform.user.json(&["sync", "--all", "--dry-run"]);
    assert_eq!(
        (items(&plan["apps"]).len(), &plan["apps"][39]["step"]),
        (40, &json!(4))
    );
    assert!(apps.iter().all(|app| app.requests().is_empty()));

    assert!(
        platform
            .sync(&["--all", "--yes"])
            .ok()
            .stdout
            .contains("40 apps: 40 synced.")
    );
    for (dependency, dependent) in edges {
        assert_in_order!(apps[dependency].rolled_out(1), apps[dependent].applied(1));
    }
    assert!(
        platform
            .sync(&["--all", "--yes"])
            .ok()
            .stdout
            .contains("40 needed no sync")
    );
    assert!(apps.iter().all(|app| app.requests().len() == 1));
}

#[test]
#[ignore = "needs Argo CD"]
fn the_operation_is_that_of_argocd_app_sync() {
    let platform = Platform::new("equal", Way::Api);
    let server = platform.server.as_ref().unwrap();
    let kubeconfig = User::with_kubeconfig(
        cluster().access.of_user("tests"),
        &platform.argo_cd.namespace,
    );
    let retry = json!({"limit": 2, "backoff": {"duration": "1s"}});
    let policy = json!({"syncOptions": ["ServerSideApply=true"], "retry": retry});
    for shape in ["plain", "sources"] {
        let apps = ["cli", "api", "kube"].map(|name| {
            let mut app = platform.app(&format!("{shape}-{name}"), &[]);
            if shape == "sources" {
                let source = app.manifest["spec"]
                    .as_object_mut()
                    .unwrap()
                    .remove("source")
                    .unwrap();
                let values = json!({"repoURL": source["repoURL"], "ref": "values"});
                app = app
                    .with("spec.sources", json!([source, values]))
                    .with("spec.syncPolicy", policy.clone());
            }
            app
        });
        platform.create(&apps);
        let prune: &[&str] = if shape == "sources" {
            &["--prune"]
        } else {
            &[]
        };
        server.argocd(&[&["app", "sync", &apps[0].name], prune].concat());
        platform
            .sync(&[&[&apps[1].name, "--yes"], prune].concat())
            .ok();
        kubeconfig
            .run(&[&["sync", &apps[2].name, "--yes"], prune].concat())
            .ok();

        let [cli, api, kube] = apps.each_ref().map(|app| {
            let state = cluster().api.get(&app.label())["status"]["operationState"].take();
            let text = state["operation"].to_string().replace(&app.name, "NAME");
            serde_json::from_str::<Value>(&text).unwrap()
        });
        assert_eq!(api, cli.clone().with("initiatedBy.username", "ops"));
        assert_eq!(kube, cli.with("initiatedBy.username", "tests"));
    }
}

both_ways!(nothing_is_pruned_unless_asked_and_a_window_holds);
fn nothing_is_pruned_unless_asked_and_a_window_holds(way: Way) {
    let platform = Platform::new("window", way);
    let db = platform
        .app("db", &[])
        .holding(&[release(1), object("ConfigMap/old")]);
    let api = platform.app("api", &[&db]);
    platform.create([&db, &api]);
    platform
        .sync(&[&api.name, "--only", "--yes"])
        .fails(&[&db.name, "`--only`"]);
    platform.sync(&[&api.name, "--yes"]).ok();

    db.stage(&[release(2)]);
    api.stage(&[release(2)]);
    platform.repository.commit();
    platform
        .sync(&[&db.name, "--with-dependents", "--yes"])
        .ok()
        .says(&["left to prune"]);
    assert_in_order!(db.rolled_out(2), api.applied(2));
    platform.sync(&["--all", "--yes"]).ok();
    assert_eq!(
        (db.live("ConfigMap/old").len(), db.requests().len()),
        (1, 2)
    );

    let project = format!("AppProject/{}/default", platform.argo_cd.namespace);
    let mut window = json!({"kind": "deny", "schedule": "* * * * *", "duration": "1h", "applications": ["*-db"]});
    cluster()
        .api
        .patch(&project, &json!({"spec": {"syncWindows": [window]}}));
    let report = platform.user.json(&["sync", "--all", "--prune", "--yes"]);
    assert_eq!(results(&report), json!({"db": "failed", "api": "ready"}));
    assert!(
        report["apps"][1]["message"]
            .as_str()
            .unwrap()
            .contains("denies syncs from `* * * * *`")
    );
    assert_eq!(db.requests().len(), 2);

    window["manualSync"] = true.into();
    cluster()
        .api
        .patch(&project, &json!({"spec": {"syncWindows": [window]}}));
    platform.sync(&["--all", "--prune", "--yes"]).ok();
    assert!(db.live("ConfigMap/old").is_empty());
}

both_ways!(the_file_of_the_apps_and_inference_give_an_order);
fn the_file_of_the_apps_and_inference_give_an_order(way: Way) {
    let platform = Platform::new("filed", way);
    let [db, api, web, tenant] = ["db", "api", "web", "tenant"].map(|name| platform.app(name, &[]));
    let namespace = format!("{}-made", db.name);
    db.stage(&[release(1), object(&format!("Namespace/{namespace}"))]);
    tenant.stage(&[
        release(1),
        object(&format!("ConfigMap/{namespace}/settings")),
    ]);
    let file = named(&format!(
        "ConfigMap/{}/argocd-dag-apps",
        platform.argo_cd.namespace
    ));
    let text = format!("{}: {{depends-on: {}}}", api.name, db.name);
    let root = platform
        .app("root", &[])
        .holding(&[file.with("data", json!({"apps.yaml": text}))]);
    platform.create([&root, &db, &api, &web, &tenant]);
    assert!(
        platform
            .sync(&["--all", "--dry-run"])
            .ok()
            .stdout
            .contains("has yet to apply ConfigMap")
    );
    platform.sync(&[&root.name, "--yes"]).ok();

    let more = Tree::new(&[(
        "more.yaml",
        &format!("{}: {{depends-on: {}}}", web.name, api.name),
    )]);
    let more = more.path("more.yaml");
    platform
        .sync(&[
            "--all",
            "--yes",
            "--infer-apps",
            "--declarations",
            more.to_str().unwrap(),
        ])
        .ok();
    assert_in_order!(
        db.rolled_out(1),
        api.applied(1),
        api.rolled_out(1),
        web.applied(1)
    );
    assert_in_order!(db.rolled_out(1), tenant.applied(1));
}

both_ways!(it_is_safe_beside_the_controller);
fn it_is_safe_beside_the_controller(way: Way) {
    let platform = Platform::new("beside", way);
    apply_in(cluster(), &platform.argo_cd.namespace, "controller");
    let _controller = platform.argo_cd.start_controller();
    let db = platform.app("db", &[]);
    let api = platform.app("api", &[&db]).automated();
    let web = platform.app("web", &[&api]);
    platform.create([&db, &api, &web]);
    for version in 1..=3 {
        for app in [&db, &api, &web] {
            app.stage(&[release(version)]);
        }
        platform.repository.commit();
        platform.sync(&[&web.name, "--yes"]).ok();
        assert_in_order!(db.rolled_out(version), api.applied(version));
        assert_in_order!(api.rolled_out(version), web.applied(version));
    }
    // With self-heal, a comparison that began before a sync ended starts another, of some objects.
    let is_full = |operation: &&Value| operation["sync"]["resources"].is_null();
    assert_eq!(api.requests().iter().filter(is_full).count(), 3);
}
