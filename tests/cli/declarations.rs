//! References, selectors and the other annotations, beyond what `tests/data/cases` shows.

use serde_json::{Value, json};

use crate::support::objects::*;
use crate::support::*;

fn order(objects: &[Value]) -> Run {
    render(stream(objects), &[])
}

#[test]
fn a_bare_name_is_an_id_then_the_same_kind_then_any_kind() {
    let mut objects = vec![
        object("Deployment/api").needs("db"),
        object("ConfigMap/db").in_wave(1),
    ];
    assert_eq!(order(&objects).waves(["Deployment/api"]), [2]);
    objects.push(object("Deployment/db").in_wave(3));
    assert_eq!(order(&objects).waves(["Deployment/api"]), [4]);
    objects.extend([
        object("Job/x").dag("id", "db").in_wave(5),
        object("Job/y").dag("id", "db").in_wave(7),
    ]);
    assert_eq!(order(&objects).waves(["Deployment/api"]), [8]);
}

#[test]
fn an_objects_own_name_may_mean_another_kind_but_not_another_namespace() {
    assert_eq!(
        order(&[object("Job/web").needs("web"), object("Secret/web")]).waves(["Job/web"]),
        [1]
    );
    order(&[object("Job/a/web").needs("web"), object("Job/b/web")]).fails(&["self-reference"]);
    order(&[object("Job/a/web").needs("Job/web"), object("Job/b/web")]).fails(&["self-reference"]);
}

#[test]
fn a_crd_gives_its_kind_a_plural_and_short_names() {
    let names = json!({"kind": "Mouse", "plural": "mice", "shortNames": ["ms"]});
    let crd = object("CustomResourceDefinition/mice.example.test")
        .with("spec", json!({"group": "example.test", "names": names}));
    for reference in [
        "mice/m",
        "ms/m",
        "mice.v1.example.test/m",
        "Mouse.example.test/m",
        "example.test/Mouse//m",
    ] {
        let objects = [
            crd.clone(),
            object("Mouse.example.test/m"),
            object("Job/j").needs(reference),
        ];
        assert_eq!(order(&objects).waves(["Job/j"]), [1], "{reference}");
    }
}

#[test]
fn wrong_references_get_a_message_that_names_the_mistake() {
    for (reference, words) in [
        (
            "apps/namespace/shop/Deployment/db",
            "write `apps/namespaces/shop/Deployment/db`",
        ),
        ("apps/v1/namespaces/shop/Deployment/db", "API version"),
        (
            "apps/v1/Deployment/db",
            "leave it out: `apps/Deployment/db`",
        ),
        ("/namespaces/shop/Deployment/db", "the API group is empty"),
        (
            "batch/namespaces/shop/Deployment/db",
            "the API group is wrong",
        ),
        (
            "Deployment/data/db",
            "the namespace is wrong: Deployment/db is in `shop`",
        ),
        ("StatefulSet/db", "did you mean `Deployment/db`?"),
        ("Deployment/${name}", "variable"),
        ("db cache", "commas"),
        ("Deployment/", "lacks a kind or a name"),
    ] {
        let input = stream(&[
            object("Deployment/shop/db"),
            object("Job/shop/j").needs(reference),
        ]);
        render(&input, &[]).fails(&[words, "Job/j"]);
        render(&input, &["--missing-refs", "warn"])
            .ok()
            .says(&["warning[", words]);
    }
}

#[test]
fn selectors_take_what_kubectl_does() {
    let labelled = |name: &str, wave, labels| {
        object(&format!("Job/{name}"))
            .in_wave(wave)
            .with("metadata.labels", labels)
    };
    let with = |selector: &str| {
        order(&[
            labelled("a", 10, json!({"tier": "base", "old": "x"})),
            labelled("b", 20, json!({"tier": "net"})),
            labelled("c", 30, json!({"team": "web"})),
            object("Job/me").dag("depends-on-labels", selector),
        ])
    };
    let selectors = [
        ("tier=base", 11),
        ("tier == net", 21),
        ("tier,tier!=net", 11),
        ("!team", 21),
        ("old\nteam", 31),
    ];
    for (selector, wave) in selectors.into_iter().chain([
        ("tier notin (net, base)", 31),
        ("tier in(net,base),!old", 21),
    ]) {
        assert_eq!(with(selector).waves(["Job/me"]), [wave], "{selector}");
    }
    with("tier: base").fails(&["bad-annotation", "kubectl -l"]);
    with("tier=none").fails(&["matches no other object"]);
}

#[test]
fn a_large_group_leaves_out_only_the_object_itself() {
    for late in [0, 16, 18, 39] {
        let job = |number| {
            object(&format!("Job/j{number:02}")).in_wave(if number == late { 5 } else { 0 })
        };
        let mut objects: Vec<Value> = (0..40).map(job).collect();
        objects[17] = object("Job/j17").needs("Job/j*");
        assert_eq!(order(&objects).waves(["Job/j17"]), [6]);
        objects[3] = object("Job/j03").needs("Job/j*");
        order(&objects).fails(&["cycle", "Job/j03", "Job/j17", "!Job/j04"]);
    }
}

#[test]
fn a_glob_passes_over_a_test_hook_but_not_a_later_phase() {
    let test = object("Pod/db-test").annotated("helm.sh/hook", "test");
    assert_eq!(
        order(&[object("Pod/db"), test.clone(), object("Job/j").needs("db*")]).waves(["Job/j"]),
        [1]
    );
    order(&[test, object("Job/j").needs("db*")]).fails(&["never-applied"]);
    order(&[
        object("Pod/db"),
        object("Pod/db2").hook("PostSync"),
        object("Job/j").needs("db*"),
    ])
    .fails(&["later-phase"]);
}

#[test]
fn a_cycle_shows_its_shortest_loop_beside_every_other_fault() {
    let jobs = [
        ("a", "b"),
        ("b", "c"),
        ("c", "d"),
        ("d", "a, e"),
        ("e", "d"),
        ("p", "q"),
        ("q", "p"),
        ("z", "gone"),
    ];
    let objects = jobs.map(|(name, needs)| object(&format!("Job/{name}")).needs(needs));
    order(&objects).fails(&[
        "Job/d is after Job/e",
        "Job/p is after Job/q",
        "`gone`",
        "!Job/a",
        "!Job/b",
        "3 errors",
    ]);
}

#[test]
fn a_hook_of_two_phases_takes_the_latest_wave_that_either_needs() {
    let objects = [
        object("Job/first").hook("PreSync"),
        object("Job/both").hook("PreSync,PostSync").needs("first"),
        object("Job/after").hook("PostSync").in_wave(1),
    ];
    assert_eq!(order(&objects).waves(["Job/both", "Job/after"]), [1, 2]);
}

#[test]
fn declarations_that_cannot_hold_are_errors() {
    order(&[
        object("Job/a").hook("PreSync"),
        object("Job/b").dag("same-wave-as", "a"),
    ])
    .fails(&["can't share a wave"]);
    order(&[
        object("Job/a").hook("SyncFail"),
        object("Job/b").hook("SyncFail").needs("a"),
    ])
    .fails(&["never-applied"]);
    order(&[object("Job/a"), object("Job/b").hook("SyncFail").needs("a")]).quiet();
    order(&[object("Job/a").hook("SyncFail"), object("Job/b").needs("a")])
        .fails(&["never-applied", "SyncFail"]);
    order(&[
        object("Job/a").in_wave(i32::MAX.into()),
        object("Job/b").needs("a"),
    ])
    .fails(&["wave-overflow", "Job/b"]);
    order(&[
        object("Job/a").in_wave(i64::MAX),
        object("Job/b").needs("a"),
    ])
    .fails(&["wave-overflow"]);
    order(&[
        object("Namespace/shop").needs("Job/a"),
        object("Job/shop/a"),
    ])
    .fails(&["overridden", "Job/a, its first user"]);
    render(
        stream(&[object("Namespace/shop").needs("Job/a"), object("Job/ops/a")]),
        &["-n", "shop"],
    )
    .fails(&["destination"]);
    order(&[object("Job/a").dag("phase", "Sync")]).fails(&["only moves an existing hook"]);
    for (key, value) in [
        ("last", "maybe"),
        ("phase", "Later"),
        ("id", "a b"),
        ("takes", "soon"),
        ("rerun-on", "push"),
    ] {
        order(&[object("Job/a").dag(key, value)]).fails(&["bad-annotation", value]);
    }
}

#[test]
fn last_warns_where_argo_cd_waits_all_the_same() {
    let last = object("Job/slow").dag("last", "true");
    order(&[last.clone(), object("Job/a")]).quiet();
    order(&[last.clone(), object("Job/smoke").hook("PostSync")])
        .ok()
        .says(&["last-is-awaited", "Job/smoke follows it"]);
    order(&[last.clone().hook("PostSync")])
        .ok()
        .says(&["last-is-awaited", "it is a hook"]);
    order(&[last, object("Job/seed").hook("Sync")])
        .ok()
        .says(&["Job/seed shares its wave"]);
}

#[test]
fn spec_depends_on_joins_the_annotation() {
    let shop = object("Application/shop").needs("[a]").with(
        "spec",
        json!({"project": "p", "dependsOn": [{"name": "b"}]}),
    );
    let done = order(&[
        object("Application/a"),
        object("Application/b").needs("a"),
        shop,
    ])
    .object("Application/shop");
    assert_eq!(
        (annotation(&done, "argocd-dag/depends-on"), wave(&done)),
        (Some("a, b"), 2)
    );
    assert_eq!(done["spec"], json!({"project": "p"}));
}

#[test]
fn what_argo_cd_would_ignore_gets_a_warning_and_no_change() {
    let set = object("ApplicationSet/s").with(
        "spec.template.metadata.annotations",
        json!({"argocd-dag/wait-for": "Application/argocd/a"}),
    );
    for (one, words) in [
        (set, "in the template of ApplicationSet/s"),
        (
            object("Job/j").with("metadata.labels", json!({"argocd-dag/depends-on": "a"})),
            "in the labels",
        ),
        (
            object("Job/j").annotated("argocd-dag.io/depends-on", "a"),
            "did you mean `argocd-dag/depends-on`",
        ),
        (object("Job/j").annotated(WAVE, "1.0"), "bad-wave"),
        (object("Job/j").hook("Presync"), "did you mean `PreSync`"),
        (
            object("Job/j").with("metadata.annotations.port", 80),
            "not-a-string",
        ),
    ] {
        let input = stream(&[one]);
        assert_eq!(render(&input, &[]).ok().says(&[words]).stdout, input);
    }
}

#[test]
fn replace_warns_about_a_wave_that_nothing_replaces() {
    let objects = [
        object("Job/a").in_wave(0),
        object("Job/b").in_wave(9).needs("a"),
        object("Job/c").in_wave(5),
    ];
    let done = render(stream(&objects), &["--existing-waves", "replace"]).says(&[
        "Job/c loses its wave 5",
        "!Job/a",
        "!Job/b",
    ]);
    assert_eq!(done.waves(["Job/b", "Job/c"]), [1, 0]);
    assert_eq!(
        annotation(&done.object("Job/c"), "argocd-dag/warning"),
        Some("wave-dropped")
    );
    // Wave 0 is no loss, even where a rule moves the object.
    let objects = [
        object("Job/a"),
        object("Job/b").needs("a"),
        object("CronJob/c").in_wave(0),
    ];
    assert_eq!(
        render(stream(&objects), &["--existing-waves", "replace"])
            .quiet()
            .waves(["CronJob/c"]),
        [1]
    );
}
