//! `--all-apps --declarations`: the dependencies of all the apps, in one ConfigMap.

use serde_json::json;

use crate::all_apps::{TO_FILE, application, repository, set, with_hold};
use crate::common::*;
use crate::support::objects::{Build, object, stream};
use crate::support::*;

fn held(tree: &Tree) -> Vec<String> {
    with_hold(tree, &TO_FILE, "always")
}

/// Has an app use the CRDs of these others too.
fn add_needs(tree: &Tree, app: &str, needed: &[&str]) {
    let things = needed
        .iter()
        .map(|on| object(&format!("Thing.{on}.test/{app}-more")));
    tree.write(
        &format!("apps/{app}/more.yaml"),
        stream(&Vec::from_iter(things)),
    );
}

#[test]
fn apps_of_a_chart_of_a_set_and_without_auto_sync_are_all_declared() {
    let manual = application("m").with("spec.syncPolicy", json!({}));
    let needs: [(&str, &[&str]); 5] = [
        ("a", &[]),
        ("b", &["a"]),
        ("m", &["a"]),
        ("u", &["a", "b"]),
        ("v", &["a"]),
    ];
    let tree = repository(&[], &needs);
    tree.write(
        "apps/root/Chart.yaml",
        "{apiVersion: v2, name: root, version: 1.0.0}",
    );
    let team = set("team", &["u", "v"])
        .to_string()
        .replace("{{app}}", "{{`{{app}}`}}");
    tree.write("apps/root/templates/set.yaml", team);
    tree.write(
        "apps/root/templates/apps.yaml",
        stream(&[application("a"), application("b"), manual]),
    );
    let run = migrate(&tree, &TO_FILE);
    has(
        &run.stdout,
        &[
            "Declared: 5 of 5",
            "deploy/controller-hold-all",
            "order.yaml, which an app should apply",
            "automated` for m",
        ],
    );
    let expected = [
        "\"*\": {hold: changes}",
        "ApplicationSet/team:\n      depends-on:\n        - a  # in u, Thing/u needs",
        "    u:\n      depends-on:\n        - b  # Thing/u",
    ];
    has(&read(&tree, "order.yaml"), &expected);
    assert_eq!(held(&tree), ["b a", "u a", "u b", "v a"]);
    command(&tree, "check", &[&TO_FILE[..], &["--strict"]].concat()).ok();

    std::fs::rename(
        tree.path("order.yaml"),
        tree.path("apps/root/templates/order.yaml"),
    )
    .unwrap();
    assert_eq!(with_hold(&tree, &TO_FILE[..4], "always").len(), 4);
    refused(
        &tree,
        &TO_FILE,
        &["renders ConfigMap/argocd-dag-apps already"],
    );
}

#[test]
fn a_second_run_adds_what_is_new_and_keeps_each_edit() {
    for newline in ["\n", "\r\n"] {
        let needs: [(&str, &[&str]); 5] = [
            ("a", &[]),
            ("b", &[]),
            ("c", &["a", "b"]),
            ("d", &["a"]),
            ("e", &[]),
        ];
        let tree = repository(&["a", "b", "c", "d", "e"].map(application), &needs);
        migrate(&tree, &TO_FILE);
        let first = read(&tree, "order.yaml");
        let is_removed = |line: &&str| line.contains("- b  #") || line.contains("- a  # Thing/d");
        let edited = Vec::from_iter(first.lines().filter(|line| !is_removed(line))).join("\n");
        let edited = edited.replace(
            "    d:\n      depends-on:",
            "    # Ours.\n    d: {depends-on: a, soak: 1m}",
        );
        tree.write("order.yaml", edited.replace('\n', newline));
        add_needs(&tree, "c", &["e"]);
        add_needs(&tree, "d", &["e"]);

        let run = migrate(&tree, &TO_FILE);
        has(&run.stdout, &["taken out of the file:\n  c needs b\n"]);
        assert_eq!(held(&tree), ["c a", "c e", "d a", "d e"]);
        let second = read(&tree, "order.yaml");
        let mut lines = second.lines();
        for line in edited.lines().filter(|line| !line.contains("added")) {
            assert!(
                lines.any(|it| it == line),
                "{line:?} is gone from:\n{second}"
            );
        }
        assert_eq!(second.matches("    c:").count(), 1, "{second}");
        assert_eq!(second.matches(newline).count(), second.lines().count());
    }
}

#[test]
fn a_file_that_a_person_began_gets_entries_in_its_own_form() {
    let manifest = "kind: ConfigMap\nmetadata: {name: argocd-dag-apps}\ndata:\n  apps.yaml: |-\n   a: {}\n  other: x\n";
    for text in [manifest, "a: {}", "# Nothing yet.\n"] {
        let tree = repository(&["a", "b"].map(application), &[("a", &[]), ("b", &["a"])]);
        tree.write("order.yaml", text);
        migrate(&tree, &TO_FILE);
        assert_eq!(held(&tree), ["b a"]);
        has(&read(&tree, "order.yaml"), &["hold: changes"]);
    }
}

#[test]
fn a_file_that_takes_no_more_lines_is_refused() {
    let quoted = "kind: ConfigMap\nmetadata: {name: argocd-dag-apps}\ndata: {apps.yaml: 'a: {}'}\n";
    let folded = quoted.replace("{apps.yaml: 'a: {}'}", "\n  apps.yaml: >\n    a: {}");
    for text in [quoted, &folded, "{a: {}}\n", "a: [\n"] {
        let tree = repository(&["a", "b"].map(application), &[("a", &[]), ("b", &["a"])]);
        tree.write("order.yaml", text);
        refused(&tree, &TO_FILE, &["order.yaml"]);
    }
}

#[test]
fn each_namespace_gets_a_config_map_of_its_own() {
    let tenant = |name| application(name).with("metadata.namespace", "tenant");
    let children = [application("a"), application("b"), tenant("c"), tenant("d")];
    let tree = repository(
        &children,
        &[("a", &[]), ("b", &["a"]), ("c", &["a"]), ("d", &["c"])],
    );
    let args = [&TO_FILE[..], &["--cross-namespace"]].concat();
    migrate(&tree, &args);
    assert_eq!(with_hold(&tree, &args, "always"), ["b a", "c a", "d c"]);
    assert_eq!(
        read(&tree, "order.yaml").matches("kind: ConfigMap").count(),
        2
    );
}

#[test]
fn an_entry_that_others_share_by_an_anchor_is_not_added_to() {
    for (first, second) in [("b", "c"), ("c", "b")] {
        let needs: [(&str, &[&str]); 4] =
            [("a", &[]), ("b", &["a", "d"]), ("c", &["d"]), ("d", &[])];
        let tree = repository(&["a", "b", "c", "d"].map(application), &needs);
        tree.write(
            "order.yaml",
            format!("{first}: &same\n  depends-on:\n    - d\n{second}: *same\n"),
        );
        migrate(&tree, &TO_FILE);
        assert_eq!(held(&tree), ["b a", "b d", "c d"]);
    }
}

#[test]
fn a_file_in_a_missing_directory_is_refused_with_the_remedy() {
    let tree = repository(&["a", "b"].map(application), &[("a", &[]), ("b", &["a"])]);
    let args = TO_FILE.map(|it| {
        if it == "order.yaml" {
            "absent/order.yaml"
        } else {
            it
        }
    });
    let refused = command(&tree, "migrate", &[&args[..], &["--write"]].concat());
    refused.fails(&["can't write", "create its directory"]);
}
