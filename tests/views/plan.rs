//! `plan`.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::common::*;
use crate::support::objects::*;
use crate::support::*;

fn plan(objects: &[Value]) -> Value {
    json_of(&view(&["plan", "-o", "json"], objects).ok())
}

fn needless(objects: &[Value]) -> Vec<String> {
    let plan = plan(objects);
    let all = items(&plan["waves"]).flat_map(|wave| items(&wave["objects"]));
    all.filter(|one| one["needlessWait"] == true)
        .map(|one| name_of(one).to_owned())
        .collect()
}

fn name_of(object: &Value) -> &str {
    object["name"].as_str().unwrap()
}

#[test]
fn text() {
    assert_snapshot!(view(&["plan"], &shop()).ok().stdout);
}

#[test]
fn markdown() {
    assert_snapshot!(view(&["plan", "-o", "markdown"], &shop()).ok().stdout);
}

#[test]
fn json() {
    let objects = [
        object("Namespace/data").in_wave(1),
        object("Job/data/seed"),
        object("Job/load").needs("seed"),
    ];
    assert_snapshot!(view(&["plan", "-o", "json"], &objects).ok().stdout);
}

#[test]
fn it_has_the_objects_and_waves_that_render_has() {
    let plan = plan(&shop());
    let mut planned = Vec::new();
    for (step, one) in
        items(&plan["waves"]).flat_map(|step| items(&step["objects"]).map(move |one| (step, one)))
    {
        planned.push(format!(
            "{}/{} {}",
            one["kind"].as_str().unwrap(),
            name_of(one),
            step["wave"]
        ));
    }
    let objects = view(&["render"], &shop()).objects();
    let applied = objects.iter().filter(|one| name(one) != "smoke");
    let mut rendered: Vec<String> = applied
        .map(|one| {
            format!(
                "{}/{} {}",
                one["kind"].as_str().unwrap(),
                name(one),
                wave(one)
            )
        })
        .collect();
    planned.sort();
    rendered.sort();
    assert_eq!(planned, rendered);
}

#[test]
fn a_wave_is_in_argo_cds_order_with_a_gates_own_objects() {
    let waits = object("Job/z").dag("wait-for", "Deployment/queue/broker");
    let plan = plan(&[
        object("Job/a"),
        object("Service/b"),
        object("Secret/c"),
        object("Ingress/d"),
        waits,
    ]);
    let kinds = [
        "ServiceAccount",
        "Secret",
        "ClusterRole",
        "ClusterRoleBinding",
        "Service",
        "Job",
        "Job",
    ];
    assert_eq!(each(&plan["waves"][0]["objects"], "kind")[..7], kinds);
    let rbac = "rbac.authorization.k8s.io";
    let allowed = json!([
        {"group": rbac, "kind": "ClusterRole", "namespace": null},
        {"group": rbac, "kind": "ClusterRoleBinding", "namespace": null},
        {"group": "", "kind": "ServiceAccount", "namespace": "shop"},
        {"group": "batch", "kind": "Job", "namespace": "shop"},
    ]);
    assert_eq!(plan["projectMustAllow"], allowed);
}

#[test]
fn a_wait_is_needless_only_if_it_is_new_and_nothing_depends_on_it() {
    let (db, docs, api) = (
        object("Job/db"),
        object("Deployment/docs"),
        object("Job/api"),
    );
    assert_eq!(
        needless(&[
            db.clone(),
            docs.clone(),
            object("Secret/quick"),
            api.clone().needs("db")
        ]),
        ["docs"]
    );
    assert!(needless(&[db.clone(), docs.clone(), api.clone().needs("db, docs")]).is_empty());
    assert!(
        needless(&[
            db.clone(),
            docs.clone().dag("same-wave-as", "db"),
            api.clone().needs("db")
        ])
        .is_empty()
    );
    // The hand-written waves already waited for it.
    assert!(needless(&[db, docs, api.needs("db").in_wave(1)]).is_empty());
}

#[test]
fn gates_are_no_part_of_the_hand_written_waves() {
    let objects = [object("Job/a").in_wave(1), object("Job/b").in_wave(2)];
    let gated = json_of(
        &view(
            &[
                "plan",
                "-o",
                "json",
                "--wait-for",
                "Deployment/queue/broker",
            ],
            &objects,
        )
        .ok(),
    );
    assert_eq!(
        gated["handWritten"],
        json!({"waves": 2, "seconds": 30 + 2 + 30})
    );
    assert_eq!(gated["seconds"], 5 + 2 + 30 + 2 + 30);
    assert_eq!(plan(&[object("Job/a")])["handWritten"], Value::Null);
}

#[test]
fn a_thousand_objects_fit_on_a_screen() {
    let mut objects: Vec<Value> = (0..600)
        .map(|n| object(&format!("{}/c{n}", ["ConfigMap", "Service"][n % 2])))
        .collect();
    objects.extend((0..398).map(|n| object(&format!("Deployment/web{n}")).needs("migrate")));
    objects.extend([object("StatefulSet/db"), object("Job/migrate").needs("db")]);
    assert_snapshot!(view(&["plan"], &objects).ok().stdout);
    assert_eq!(
        items(&plan(&objects)["waves"])
            .flat_map(|wave| items(&wave["objects"]))
            .count(),
        1000
    );
}

#[test]
fn an_error_leaves_no_plan_but_markdown_says_why() {
    view(&["plan"], &cycle()).fails(&["error[cycle]"]);
    view(&["plan", "-o", "json"], &cycle()).fails(&["error[cycle]"]);
    let run = view(&["plan", "-o", "markdown"], &cycle());
    assert_eq!(run.code, Some(1));
    assert_snapshot!(run.stdout);
}

#[test]
fn only_plan_and_check_give_notes() {
    let apps = [object("Application/a"), object("Application/b").needs("a")];
    view(&["plan"], &apps)
        .ok()
        .says(&["note[application-health]"]);
    assert!(
        view(&["check", "--strict"], &apps)
            .ok()
            .stdout
            .contains("note[application-health]")
    );
    for args in [&["graph"][..], &["explain", "a"], &["render"]] {
        view(args, &apps).quiet();
    }
}

#[test]
fn every_view_takes_an_empty_app() {
    let formats = [
        ("plan", &["text", "json", "markdown"][..]),
        ("graph", &["dot", "mermaid", "svg", "html"]),
    ];
    for (command, format) in formats
        .iter()
        .flat_map(|(command, all)| all.iter().map(move |one| (command, one)))
    {
        let done = view(&[command, "-o", format], &[]).ok();
        assert_ne!(done.stdout, "");
        // It is a note, which `graph` doesn't give.
        assert_eq!(done.stderr.contains("no-manifests"), *command == "plan");
    }
}
