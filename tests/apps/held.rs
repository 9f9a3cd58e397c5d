//! What holds a need.

use serde_json::{Value, json};

use crate::common::*;

/// `web` needs a ConfigMap of `db`.
fn repo(root: Vec<Value>) -> Repo {
    Repo::new(&[
        ("root", root),
        ("db", vec![config_map("db")]),
        ("web", vec![user_of("web", "db")]),
    ])
}

#[track_caller]
fn held(root: Vec<Value>) -> String {
    let needs = repo(root).needs();
    assert_eq!(needs.len(), 1, "{needs:?}");
    needs[0].strip_prefix("web > db: ").unwrap().to_owned()
}

fn in_template(set: Value, key: &str, value: &str) -> Value {
    set.with("spec.template.metadata.annotations", json!({key: value}))
}

#[test]
fn a_parents_waves_hold_a_first_sync_but_not_after_a_set() {
    let (db, web) = (|| set("dbs", &["db"]), || set("webs", &["web"]));
    assert_eq!(held(vec![app("db"), app("web")]), "no");
    assert_eq!(held(vec![app("db"), app("web").in_wave(1)]), "first-sync");
    assert_eq!(held(vec![app("db"), web().in_wave(1)]), "first-sync");
    assert_eq!(held(vec![db(), app("web").in_wave(1)]), "no");
    assert_eq!(held(vec![app("db").in_wave(1), app("web")]), "reversed");
    assert_eq!(held(vec![app("db").in_wave(1), web()]), "no");

    let wave = "argocd.argoproj.io/sync-wave";
    assert_eq!(held(vec![app("db"), in_template(web(), wave, "1")]), "no");
    let unawaited = app("db").annotated("argocd.argoproj.io/ignore-healthcheck", "true");
    assert_eq!(held(vec![unawaited, app("web").in_wave(1)]), "no");
}

#[test]
fn the_controller_always_holds_an_automated_app() {
    let web = || app("web").annotated(DEPENDS_ON, "db");
    assert_eq!(held(vec![app("db"), web()]), "always");
    let qualified = app("web").annotated(DEPENDS_ON, "argocd/db");
    assert_eq!(held(vec![app("db"), qualified]), "always");
    assert_eq!(held(vec![app("db"), web().manual()]), "no");
    assert_eq!(
        held(vec![app("db"), web().annotated("argocd-dag/hold", "false")]),
        "no"
    );
    let of_set = in_template(set("webs", &["web"]), DEPENDS_ON, "ApplicationSet/dbs");
    assert_eq!(held(vec![set("dbs", &["db"]), of_set]), "always");

    let labelled = app("db").with("metadata.labels.tier", "data");
    let selecting = app("web").annotated("argocd-dag/depends-on-labels", "tier=data");
    assert_eq!(held(vec![labelled, selecting]), "always");
    assert_eq!(
        repo(vec![app("db"), web()]).plan()["needs"][0]["declared"],
        true
    );
    assert_eq!(
        repo(vec![app("db"), app("web")]).plan()["needs"][0]["declared"],
        false
    );
}

#[test]
fn a_rolling_sync_holds_a_first_sync_and_keeps_the_controller_off() {
    let step = |operator, name| json!({"matchExpressions": [{"key": "app", "operator": operator, "values": [name]}]});
    let rolling = |steps: Value| {
        set("all", &["db", "web"])
            .with("spec.template.metadata.labels.app", "{{name}}")
            .with(
                "spec.strategy",
                json!({"type": "RollingSync", "rollingSync": {"steps": steps}}),
            )
    };
    let in_order = json!([step("In", "db"), step("In", "none"), step("NotIn", "db")]);
    assert_eq!(held(vec![rolling(in_order)]), "first-sync");
    assert_eq!(
        held(vec![rolling(json!([step("In", "web"), step("In", "db")]))]),
        "reversed"
    );
    let together = rolling(json!([step("NotIn", "none")]));
    assert_eq!(held(vec![in_template(together, DEPENDS_ON, "d*?")]), "no");
}

#[test]
fn the_controller_looks_through_an_app_that_it_does_not_hold() {
    let middle = app("middle").annotated(DEPENDS_ON, "db").manual();
    let repo = repo(vec![
        app("db"),
        middle,
        app("web").annotated(DEPENDS_ON, "middle"),
    ]);
    repo.write("middle", &[config_map("middle")]);
    assert_eq!(
        repo.needs(),
        [
            "middle > db: no",
            "web > db: always",
            "web > middle: always"
        ]
    );
}

#[test]
fn infer_apps_holds_crds_even_of_an_unread_chart_and_nothing_else() {
    let user = app("web").annotated("argocd-dag/infer-apps", "true");
    let repo = repo(vec![app("db"), chart_app("certs", "cert-manager"), user]);
    repo.write(
        "web",
        &[
            user_of("web", "db"),
            manifest("cert-manager.io/v1", "Issuer", "ca"),
        ],
    );
    assert_eq!(repo.needs(), ["web > certs: always", "web > db: no"]);
}

#[test]
fn the_plugin_makes_waves_of_what_the_controller_does_not_see() {
    let repo = repo(vec![app("db"), app("web")]);
    repo.0
        .write("root.yaml", app("root").with_plugin().to_string());
    repo.0.write(
        "root/.argocd-dag.yaml",
        "objects:\n  Application/web: {depends-on: db}\n",
    );
    assert_eq!(repo.needs(), ["web > db: first-sync"]);
    assert_eq!(repo.plan()["needs"][0]["declared"], true);

    repo.0.write("root/.argocd-dag.yaml", "");
    repo.write(
        "root",
        &[app("db"), app("web").annotated(DEPENDS_ON, "db").manual()],
    );
    assert_eq!(repo.needs(), ["web > db: first-sync"]);
    repo.write(
        "root",
        &[app("db"), app("web").with("spec.dependsOn", json!(["db"]))],
    );
    assert_eq!(repo.needs(), ["web > db: always"]);
}

#[test]
fn a_gate_holds_only_what_is_behind_it() {
    let repo = repo(vec![app("db"), app("web").with_plugin()]);
    for awaited in ["Application/argocd/db", "ConfigMap/shared/db"] {
        let gated = user_of("web", "db")
            .annotated("argocd-dag/wait-for", awaited)
            .in_wave(5);
        repo.write("web", std::slice::from_ref(&gated));
        assert_eq!(repo.needs(), ["web > db: first-sync"], "{awaited}");
        repo.write("web", &[gated, user_of("early", "db")]);
        assert_eq!(repo.needs(), ["web > db: no"], "{awaited}");
    }
}

#[test]
fn a_parent_and_its_child_are_ordered_by_the_waves_of_the_objects() {
    let repo = Repo::new(&[
        ("web", vec![user_of("web", "db")]),
        ("db", vec![config_map("db")]),
    ]);
    for (wave, expected) in [(-1, "first-sync"), (0, "first-sync"), (1, "reversed")] {
        repo.write("root", &[app("web"), config_map("db").in_wave(wave)]);
        assert_eq!(repo.needs(), [format!("web > root: {expected}")]);
    }
    for (wave, expected) in [(-1, "reversed"), (0, "no"), (1, "first-sync")] {
        repo.write("root", &[app("db"), user_of("web", "db").in_wave(wave)]);
        assert_eq!(repo.needs(), [format!("root > db: {expected}")]);
    }
}

#[test]
fn the_estimate_with_true_needs_drops_the_waits_that_nothing_asks_for() {
    let takes = |app: Value, seconds| app.annotated("argocd-dag/takes", seconds);
    let root = vec![
        takes(app("db"), "10s"),
        takes(app("docs"), "100s").in_wave(1),
        takes(app("web"), "20s").in_wave(2),
    ];
    let repo = repo(root);
    repo.write("docs", &[config_map("docs")]);
    let plan = repo.plan();
    assert_eq!(
        plan["firstSync"],
        json!({"seconds": 10 + 100 + 20, "criticalPath": ["db", "docs", "web"]})
    );
    // The root still pauses after its first wave.
    assert_eq!(
        plan["withTrueNeeds"],
        json!({"seconds": 2 + 100, "criticalPath": ["docs"]})
    );
    let steps = ["root", "db", "docs", "web"].map(|name| app_of(&plan, name)["step"].clone());
    assert_eq!(steps, [1, 2, 3, 4]);

    // An app can't be ready before what it needs, even if nothing makes it wait.
    repo.write("root", &[set("all", &["db", "web"])]);
    repo.0.write(
        "root/.argocd-dag.yaml",
        "objects:\n  Application/db?: {takes: 7s}\n",
    );
    assert_eq!(repo.plan()["firstSync"]["seconds"], 7 + 30);
}
