//! References that are written against a base, under Kustomize's prefixes, suffixes and namespaces.

use serde_json::Value;

use crate::common::*;
use crate::support::objects::*;
use crate::support::*;

/// A base with these objects, and kustomizations by their directories.
fn build(base: &[Value], kustomizations: &[(&str, &str)]) -> Tree {
    let tree = Tree::new(&[
        ("base/kustomization.yaml", "resources: [all.yaml]"),
        ("base/all.yaml", &stream(base)),
    ]);
    kustomizations
        .iter()
        .for_each(|(directory, text)| tree.write(&format!("{directory}/kustomization.yaml"), text));
    tree
}

fn chain() -> [Value; 3] {
    [
        object("StatefulSet/db"),
        object("Job/seed-1").needs("StatefulSet/db"),
        object("Deployment/api").needs("Job/seed-*"),
    ]
}

#[test]
fn the_example_keeps_its_references() {
    let done = run(
        dag(&["render", "examples/overlay/production"]).current_dir(project("")),
        None,
    )
    .quiet();
    assert_eq!(
        done.waves([
            "ConfigMap/prod-env-*",
            "Job/shop/prod-migrate",
            "Deployment/shop/prod-api"
        ]),
        [0, 1, 2]
    );
}

#[test]
fn affixes_add_up_through_overlays_components_and_settings() {
    let tree = build(
        &chain(),
        &[
            (
                "middle",
                "{resources: [../base], nameprefix: m-, nameSuffix: -m}",
            ),
            ("one", "{kind: Component, namePrefix: c1-}"),
            (
                "two",
                "{kind: Component, namePrefix: c2-, resources: [job.yaml]}",
            ),
            (
                "app",
                "{resources: [../middle, own.yaml], components: [../one], namePrefix: replaced-}",
            ),
        ],
    );
    tree.write(
        "two/job.yaml",
        stream(&[object("Job/late").needs("Deployment/api")]),
    );
    tree.write(
        "app/own.yaml",
        stream(&[object("Job/own").needs("m-api-m, Job/late")]),
    );
    let done = tree.run(&[
        "render",
        "app",
        "--nameprefix",
        "a-",
        "--namesuffix",
        "z",
        "--kustomize-component",
        "../two",
    ]);
    let labels = [
        "*/a-c2-c1-m-db-mz",
        "*/a-c2-c1-m-seed-1-mz",
        "*/a-c2-c1-m-api-mz",
        "*/a-c2-latez",
        "*/a-c2-c1-ownz",
    ];
    assert_eq!(done.quiet().waves(labels), [0, 1, 2, 3, 4]);
}

#[test]
fn each_copy_of_a_base_refers_to_its_own_objects() {
    for (blue, green, labels) in [
        (
            "namePrefix: blue-",
            "namePrefix: green-",
            ["*/blue-api", "*/green-api"],
        ),
        (
            "nameSuffix: -blue",
            "nameSuffix: -green",
            ["*/api-blue", "*/api-green"],
        ),
        (
            "namePrefix: a-",
            "namePrefix: a-b-",
            ["*/a-api", "*/a-b-api"],
        ),
        (
            "namespace: blue",
            "namespace: green",
            ["*/blue/api", "*/green/api"],
        ),
        (
            "namePrefix: ''",
            "namePrefix: green-",
            ["*/api", "*/green-api"],
        ),
    ] {
        let late = "patches: [{target: {kind: StatefulSet}, path: late.yaml}]";
        let tree = build(
            &chain(),
            &[
                ("blue", &format!("resources: [../base]\n{blue}")),
                ("green", &format!("resources: [../base]\n{green}\n{late}")),
                ("app", "resources: [../blue, ../green]"),
            ],
        );
        tree.write(
            "green/late.yaml",
            stream(&[object("StatefulSet/db").in_wave(10)]),
        );
        assert_eq!(
            tree.run(&["render", "app"]).waves(labels),
            [2, 12],
            "{blue} and {green}"
        );
    }
}

#[test]
fn a_reference_follows_its_namespace() {
    let base = [
        object("Namespace/base"),
        object("StatefulSet/base/db").needs("Namespace/base"),
        object("Job/base/seed").needs("StatefulSet/base/db"),
        object("Job/base/kpt").annotated(
            "config.kubernetes.io/depends-on",
            "batch/namespaces/base/Job/seed",
        ),
    ];
    let tree = build(
        &base,
        &[(
            "app",
            "{resources: [../base], namespace: own, namePrefix: p-}",
        )],
    );
    for (flags, namespace) in [
        (&[][..], "Namespace/own"),
        (&["--kustomize-namespace", "set"], "Namespace/set"),
    ] {
        let done = tree.run(&[&["render", "app"], flags].concat()).quiet();
        assert_eq!(
            done.waves([namespace, "*/p-db", "*/p-seed", "*/p-kpt"]),
            [0, 1, 2, 3]
        );
    }
}

#[test]
fn the_settings_file_may_use_the_bases_names() {
    let tree = build(
        &[object("Job/a"), object("Job/b")],
        &[("app", "{resources: [../base], namePrefix: p-}")],
    );
    tree.write("app/.argocd-dag.yaml", "objects: {Job/a: {depends-on: b}}");
    assert_eq!(
        tree.run(&["render", "app"]).waves(["Job/p-a", "Job/p-b"]),
        [1, 0]
    );
}

#[test]
fn a_slip_is_still_an_error() {
    let tree = build(
        &[object("Job/seed"), object("Job/b").needs("sed")],
        &[("app", "{resources: [../base], namePrefix: p-}")],
    );
    tree.run(&["render", "app"]).fails(&["missing-reference"]);
    assert_eq!(
        names(&tree.run(&["render", "app", "--missing-refs", "warn"])),
        ["p-b", "p-seed"]
    );
}

#[test]
fn only_a_namespace_that_the_object_had_is_followed() {
    let check = |reference: &str| {
        let base = [
            object("Namespace/base"),
            object("StatefulSet/base/db"),
            object("Service/elsewhere/cache"),
            object("ConfigMap/unplaced"),
            object("Job/base/seed").needs(reference),
        ];
        let middle = "{resources: [../base], namespace: middle, \
            secretGenerator: [{name: key, namespace: keys}]}";
        let app = "{resources: [../middle], namespace: own, namePrefix: p-}";
        let tree = build(&base, &[("middle", middle), ("app", app)]);
        tree.run(&["render", "app", "-n", "destination"])
    };
    let known = "Namespace/base, Namespace/middle, Namespace/own, StatefulSet/base/db, \
        StatefulSet/middle/db, StatefulSet/own/db, Service/elsewhere/c*, Secret/keys/key, \
        ConfigMap/destination/unplaced";
    assert_eq!(check(known).quiet().waves(["Job/p-seed"]), [1]);
    for reference in [
        "Namespace/no-such-thing",
        "StatefulSet/never/db",
        "StatefulSet/elsewhere/db",
        "StatefulSet/elsewhere/d*",
        "Secret/base/key",
        "ConfigMap/base/unplaced",
    ] {
        check(reference).fails(&["missing-reference", reference]);
    }
}
