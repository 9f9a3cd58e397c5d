//! What the plugin does for Applications that the controller orders.

use serde_json::{Value, json};

use crate::support::objects::{Build, object, stream};
use crate::support::{Run, Tree, annotation, dag, render, run};

const CONTROLLER: [&str; 2] = ["--order-apps", "controller"];

fn app(name: &str) -> Value {
    object(&format!("Application/{name}"))
}

fn set(key: &str, value: &str) -> Value {
    object("ApplicationSet/s").with("spec.template", json!({}).dag(key, value))
}

fn check(objects: &[Value], args: &[&str]) -> Run {
    run(
        dag(&["check", "-"]).args(args),
        Some(stream(objects).as_bytes()),
    )
}

#[test]
fn the_controllers_keys_declare_no_order() {
    let one = app("a")
        .dag("infer-apps", "true")
        .dag("hold", "false")
        .dag("delete-in-order", "true");
    // An app that asked for an order would have its Namespace moved ahead.
    let others = [
        object("Namespace/shop").in_wave(5),
        object("Secret/shop/key"),
    ];
    let input = stream(&[&[one], &others[..]].concat());
    assert_eq!(render(&input, &[]).ok().stdout, input);
    for key in ["infer-apps", "hold", "delete-in-order"] {
        render(stream(&[app("a").dag(key, "maybe")]), &[]).fails(&["bad-annotation", key]);
        render(stream(&[object("Job/j").dag(key, "true")]), &[])
            .ok()
            .says(&["no-effect", key]);
    }
}

#[test]
fn dependencies_between_apps_cost_no_waves() {
    let apps = [
        app("a"),
        app("b").needs("a"),
        app("c").needs("b, ApplicationSet/s"),
        set("id", "x"),
    ];
    let labels = ["Application/a", "Application/b", "Application/c"];
    let input = stream(&apps);
    assert_eq!(render(&input, &[]).waves(labels), [0, 1, 2]);
    assert_eq!(render(&input, &CONTROLLER).ok().quiet().stdout, input);

    let in_spec = stream(&[app("a"), app("b").with("spec.dependsOn", ["a"])]);
    let moved = render(in_spec, &CONTROLLER).object("Application/b");
    assert_eq!(annotation(&moved, "argocd-dag/depends-on"), Some("a"));
}

#[test]
fn a_held_app_is_never_in_an_earlier_wave_than_its_dependency() {
    let apps = [
        object("Secret/key"),
        app("a").needs("Secret/key"),
        app("b").needs("a"),
    ];
    assert_eq!(
        render(stream(&apps), &CONTROLLER).waves(["Application/a", "Application/b"]),
        [1, 1]
    );
}

#[test]
fn what_the_controller_would_not_hold_keeps_its_wave() {
    let apps = stream(&[app("a"), app("b").needs("a").dag("hold", "false"), app("c")]);
    let settings = "order-apps: controller\nobjects:\n  Application/c: {depends-on: a}\n";
    let tree = Tree::new(&[("apps.yaml", &apps), (".argocd-dag.yaml", settings)]);
    assert_eq!(
        tree.run(&["render", "."])
            .waves(["Application/b", "Application/c"]),
        [1, 1]
    );
    tree.write(
        ".argocd-dag.yaml",
        "objects:\n  Application/c: {hold: \"false\"}\n",
    );
    tree.run(&["render", "."])
        .fails(&["bad-setting", "as an annotation"]);
}

#[test]
fn references_are_checked_all_the_same() {
    let order = |objects: &[Value]| render(stream(objects), &CONTROLLER);
    order(&[app("a").needs("b"), app("b").needs("a")]).fails(&["dependency cycle"]);
    order(&[app("a").needs("absent")]).fails(&["missing-reference"]);
    order(&[app("a").needs("key"), object("Secret/key")])
        .fails(&["the controller", "`Secret/key`"]);

    let tree = Tree::new(&[
        ("apps.yaml", &stream(&[app("a"), app("b").needs("a")])),
        (
            "kustomization.yaml",
            "namePrefix: prod-\nresources: [apps.yaml]\n",
        ),
    ]);
    tree.run(&["render", ".", "--order-apps=controller"])
        .fails(&["`Application/prod-a`"]);
}

#[test]
fn check_finds_a_bad_declaration_in_a_template() {
    for (key, value, words) in [
        (
            "depends-on",
            "db cache",
            "the template of ApplicationSet/s depends on `db cache`",
        ),
        ("depends-on-labels", "a in b", "bad-annotation"),
        ("infer-apps", "maybe", "bad-annotation"),
        ("depend-on", "db", "did you mean `argocd-dag/depends-on`"),
    ] {
        let done = check(&[set(key, value)], &[]);
        assert!(
            done.code == Some(1) && done.stdout.contains(words),
            "{}",
            done.stdout
        );
    }
    for value in ["db, ApplicationSet/base", "{{ .cluster }}-db"] {
        let done = check(&[set("depends-on", value)], &CONTROLLER).ok();
        assert!(!done.stdout.contains("ApplicationSet/s"), "{}", done.stdout);
    }
    let unsure = check(&[set("depends-on", "db")], &["--strict"]).ok();
    assert!(
        unsure
            .stdout
            .contains("only `argocd-dag controller` orders"),
        "{}",
        unsure.stdout
    );
}
