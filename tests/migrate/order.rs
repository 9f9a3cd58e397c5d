//! What is declared.

use serde_json::{Value, json};

use crate::common::*;
use crate::support::objects::{Build, object};
use crate::support::*;

pub fn using_config(label: &str, config: &str) -> Value {
    let volumes = json!([{"name": "v", "configMap": {"name": config}}]);
    object(label).with("spec.template.spec.volumes", volumes)
}

pub fn mounting(label: &str, claim: &str) -> Value {
    let volumes = json!([{"name": "v", "persistentVolumeClaim": {"claimName": claim}}]);
    object(label).with("spec.template.spec.volumes", volumes)
}

fn shop() -> Tree {
    app_of(&[
        object("ConfigMap/env").in_wave(-1),
        object("Deployment/docs").in_wave(-1),
        using_config("StatefulSet/db", "env"),
        using_config("Deployment/api", "env").in_wave(10),
    ])
}

fn depends_on(tree: &Tree, label: &str) -> String {
    let object = tree.run(&["render", "app"]).object(label);
    annotation(&object, "argocd-dag/depends-on")
        .unwrap_or_default()
        .to_owned()
}

#[test]
fn numbers_become_dependencies_that_say_what_they_rest_on() {
    let tree = shop();
    let run = migrate_exactly(&tree, &["app"]);
    let expected = [
        "    # ConfigMap/env: its pods can't start without it\n    \
         # Deployment/docs: assumed from the old order\n    \
         argocd-dag/depends-on: \"ConfigMap/env, Deployment/docs\"\n",
        // The ConfigMap is implied.
        "    argocd-dag/depends-on: \"StatefulSet/db\"  # assumed from the old order\n",
        "!sync-wave",
        "!{}",
    ];
    has(&read(&tree, "app/all.yaml"), &expected);
    let summary = [
        "Numbers: 3 removed.",
        "1 with evidence, 2 assumed",
        "Before  3 waves  124 s",
        "After   3 waves  124 s",
        "Without the plugin the migrated app has no order",
    ];
    has(&run.stdout, &summary);
}

#[test]
fn only_evidence_lists_each_order_that_is_given_up() {
    let tree = shop();
    let run = migrate(&tree, &["app", "--only-evidence"]);
    assert_eq!(depends_on(&tree, "Deployment/api"), "ConfigMap/env");
    has(&read(&tree, "app/all.yaml"), &["!assumed"]);
    let listed = [
        "  StatefulSet/db no longer waits for Deployment/docs\n",
        "  Deployment/api no longer waits for Deployment/docs and StatefulSet/db\n",
        "After   2 waves  92 s",
    ];
    has(&run.stdout, &listed);
}

#[test]
fn a_large_tier_gets_an_id_in_each_namespace() {
    let mut objects = Vec::new();
    for number in 0..5 {
        objects.push(object(&format!("Deployment/one/a{number}")).in_wave(1));
        objects.push(object(&format!("Deployment/two/b{number}")).in_wave(1));
        objects.push(object(&format!("Deployment/one/c{number}")).in_wave(2));
    }
    let tree = app_of(&objects);
    let run = migrate_exactly(&tree, &["app"]);
    has(&run.stdout, &["New ids: tier-1-one and tier-1-two."]);
    assert_eq!(depends_on(&tree, "Deployment/c0"), "tier-1-one, tier-1-two");
    let explained = tree.run(&["explain", "Deployment/c0", "app"]).ok();
    has(&explained.stdout, &["Deployment/a0", "Deployment/b0"]);
}

#[test]
fn hooks_keep_their_order_within_each_phase() {
    let tree = app_of(&[
        object("Job/a").hook("PreSync").in_wave(-2),
        object("Job/b")
            .annotated("helm.sh/hook", "pre-install")
            .annotated("helm.sh/hook-weight", "3"),
        object("Deployment/api"),
        object("Job/c").hook("Sync").in_wave(1),
        object("Job/d").hook("PostSync").in_wave(-9),
        object("Job/alarm").hook("SyncFail").in_wave(7),
    ]);
    migrate_exactly(&tree, &["app"]);
    assert_eq!(depends_on(&tree, "Job/b"), "Job/a");
    assert_eq!(depends_on(&tree, "Job/d"), "");
    let text = read(&tree, "app/all.yaml");
    assert_eq!(
        text.matches("sync-wave").count(),
        1,
        "only the SyncFail hook's"
    );
    has(&text, &["!hook-weight"]);
}

#[test]
fn a_service_ahead_of_its_pods_holds_nobody_until_those_are_ready() {
    let tree = app_of(&[
        object("Service/web"),
        object("ConfigMap/env"),
        object("Job/migrate").in_wave(1),
        object("Deployment/web").in_wave(1),
    ]);
    migrate_exactly(&tree, &["app"]).says(&["!warning"]);
    assert_eq!(depends_on(&tree, "Job/migrate"), "ConfigMap/env");
}

#[test]
fn a_claim_stays_ahead_of_its_pod_or_is_said_to_join_it() {
    let pair = [
        object("PersistentVolumeClaim/data").in_wave(-1),
        mounting("Deployment/db", "data"),
    ];
    for third in [object("ConfigMap/env"), object("ConfigMap/env").in_wave(-1)] {
        migrate_exactly(&app_of(&[&pair[..], &[third]].concat()), &["app"]);
    }
    let run = migrate(&app_of(&pair), &["app"]);
    has(
        &run.stdout,
        &["PersistentVolumeClaim/data joins the wave of Deployment/db"],
    );
}

#[test]
fn a_namespace_gets_no_dependency_that_fails_once_it_is_the_destination() {
    let first = object("ConfigMap/other/first").in_wave(-2);
    let namespace = object("Namespace/shop").in_wave(-1);
    let tree = app_of(&[
        first.clone(),
        namespace.clone(),
        object("Secret/other/s").in_wave(-1),
    ]);
    migrate_exactly(&tree, &["app"]);
    tree.run(&["render", "app", "-n", "shop"]).quiet();

    let objects = [first, namespace, object("Secret/shop/s")];
    has(
        &migrate_exactly(&app_of(&objects), &["app"]).stdout,
        &["Namespace/shop gets a dependency"],
    );
    let tree = app_of(&objects);
    migrate(&tree, &["app", "-n", "shop"]);
    assert_eq!(
        depends_on(&tree, "Secret/s"),
        "Namespace/shop, ConfigMap/first"
    );
}

#[test]
fn a_root_does_not_move_ahead_of_its_children() {
    let application = |name: &str, path: &str| {
        object(&format!("Application/{name}")).with("spec.source.path", path)
    };
    let objects = [
        object("AppProject/team").in_wave(-1),
        application("a", "apps/a").with("spec.project", "team"),
        application("b", "apps/b").in_wave(1),
        application("root", "app").in_wave(2),
    ];
    for flags in [
        &[][..],
        &["--only-evidence"],
        &["--only-evidence", "--app-name", "root"],
    ] {
        let tree = app_of(&objects);
        migrate(&tree, &[&["app"], flags].concat());
        let [a, b, root] = tree.run(&["render", "app"]).waves(["*/a", "*/b", "*/root"]);
        assert!(root > a && root > b, "{flags:?}");
    }
}

#[test]
fn what_is_declared_already_stays_and_is_not_repeated() {
    let tree = app_of(&[
        object("Deployment/a"),
        object("Deployment/b").needs("a"),
        object("Deployment/c"),
        object("Deployment/d").needs("Deployment/b").in_wave(5),
    ]);
    migrate_exactly(&tree, &["app"]);
    assert_eq!(depends_on(&tree, "Deployment/b"), "a");
    assert_eq!(
        depends_on(&tree, "Deployment/d"),
        "Deployment/b, Deployment/c"
    );
}

#[test]
fn bad_input_is_refused() {
    let tree = app_of(&[object("Deployment/a").needs("missing").in_wave(1)]);
    refused(&tree, &["app"], &["missing-reference"]);
    refused(&tree, &["nowhere"], &["can't read nowhere"]);
    refused(&tree, &["-"], &["standard input can't be edited"]);
    refused(
        &shop(),
        &["app", "--existing-waves", "replace"],
        &["would hide the order"],
    );
}

#[test]
fn an_order_that_no_declaration_can_keep_is_refused() {
    // The hook has one wave for both phases, and can't wait for what comes after its first.
    let tree = app_of(&[
        object("Deployment/a").in_wave(1),
        object("Job/twice").hook("PreSync,Sync").in_wave(2),
    ]);
    refused(&tree, &["app"], &["not-migrated", "later-phase"]);
}

#[test]
fn a_flag_that_the_plugin_will_need_too_is_named() {
    let run = shop().run(&["migrate", "app", "--missing-refs", "warn", "-n", "shop"]);
    has(
        &run.ok().stdout,
        &["must get the same `missing-refs`, from"],
    );
}

#[test]
fn waves_between_applications_stay_waves_where_the_controller_would_take_over() {
    let tree = app_of(&[object("Application/a"), object("Application/b").in_wave(1)]);
    tree.write("app/.argocd-dag.yaml", "order-apps: controller\n");
    migrate_exactly(&tree, &["app"]);
    has(&read(&tree, "app/.argocd-dag.yaml"), &["Application/b:"]);
}

#[test]
fn a_hazard_that_the_declarations_would_hide_is_still_reported() {
    let volumes = json!([{"name": "v", "secret": {"secretName": "api-token"}}]);
    let containers = json!([{"name": "main", "args": ["create", "secret", "api-token"]}]);
    let tree = app_of(&[
        object("Deployment/api").with("spec.template.spec.volumes", volumes),
        object("Job/init")
            .with("spec.template.spec.containers", containers)
            .in_wave(2),
    ]);
    let hazard = "Deployment/api (wave 0) is before Job/init (wave 2)";
    let kept = command(&tree, "migrate", &["app"]).ok();
    kept.says(&[hazard, "the migration keeps this order"]);
    let dropped = command(&tree, "migrate", &["app", "--only-evidence"]).ok();
    assert!(!dropped.stderr.contains(hazard), "{dropped:?}");
}
