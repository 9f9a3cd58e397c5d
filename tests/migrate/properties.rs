//! Random apps keep their order. The judge is the waves that `render` writes.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::common::*;
use crate::order::{mounting, using_config};
use crate::support::objects::{Build, object, stream};
use crate::support::*;

fn random_app(random: &mut Rng) -> Vec<Value> {
    let mut objects = Vec::new();
    let waves = &[0, 1, -1, 5, -3][..random.usize(2..=5)];
    for number in 0..random.usize(3..16) {
        let namespace = ["one", "one", "two"][random.usize(..3)];
        let label = |kind: &str| format!("{kind}/{namespace}/n{number}");
        // Few names, so that objects find each other.
        let shared = format!("s{}", random.usize(..2));
        let shared_label = |kind: &str| format!("{kind}/{namespace}/{shared}");
        let mut new = match random.usize(..12) {
            0 => object(&shared_label("ConfigMap")),
            1 => object(&shared_label("PersistentVolumeClaim")),
            2 => object(&shared_label("Service")),
            3 => object(&shared_label("Deployment")),
            4 => using_config(&label("Deployment"), &shared),
            5 => mounting(&label("StatefulSet"), &shared),
            6 => object(&label("CronJob")),
            7 => object(&label("HorizontalPodAutoscaler")).with(
                "spec.scaleTargetRef",
                json!({"kind": "Deployment", "name": shared}),
            ),
            8 => object(&label("Job")).hook(["PreSync", "Sync", "PostSync"][random.usize(..3)]),
            9 => object(&label("Job"))
                .annotated("helm.sh/hook", "pre-install")
                .annotated("helm.sh/hook-weight", &random.i32(-2..3).to_string()),
            _ => object(&label("Secret")),
        };
        if random.usize(..4) > 0 {
            new = new.in_wave(waves[random.usize(..waves.len())]);
        }
        if objects
            .iter()
            .all(|other| identity(other) != identity(&new))
        {
            objects.push(new);
        }
    }
    objects
}

fn identity(object: &Value) -> String {
    format!(
        "{}/{}/{}",
        object["kind"],
        object["metadata"]["namespace"],
        name(object)
    )
}

fn phase(object: &Value) -> &str {
    let helm = annotation(object, "helm.sh/hook").map(|_| "PreSync");
    annotation(object, "argocd.argoproj.io/hook")
        .or(helm)
        .unwrap_or("Sync")
}

fn mounts(pod: &Value, claim: &Value) -> bool {
    let volume = &pod["spec"]["template"]["spec"]["volumes"][0];
    claim["kind"] == "PersistentVolumeClaim"
        && volume["persistentVolumeClaim"]["claimName"] == name(claim)
        && pod["metadata"]["namespace"] == claim["metadata"]["namespace"]
}

/// The pairs in which the second waits for the first, but for a pod and its claim.
fn waits(objects: &[Value]) -> BTreeSet<(String, String)> {
    let mut pairs = BTreeSet::new();
    for earlier in objects {
        for later in objects
            .iter()
            .filter(|later| phase(later) == phase(earlier))
        {
            let is_exempt = mounts(later, earlier) && wave(earlier) <= wave(later);
            if wave(earlier) < wave(later) && !is_exempt {
                pairs.insert((identity(earlier), identity(later)));
            }
        }
    }
    pairs
}

/// Some of the objects are in a file outside the app, which a link brings in.
fn lay_out(objects: &[Value], random: &mut Rng) -> Tree {
    let cut = if random.bool() {
        objects.len()
    } else {
        random.usize(..objects.len())
    };
    let (own, shared) = objects.split_at(cut);
    let tree = Tree::new(&[
        ("app/own.yaml", &stream(own)),
        ("shared.yaml", &stream(shared)),
    ]);
    std::os::unix::fs::symlink("../shared.yaml", tree.path("app/link.yaml")).unwrap();
    tree
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("MIGRATE_CASES").map_or(60, |count| count.parse().unwrap())
}

#[test]
fn whatever_waited_still_does_and_nothing_else() {
    let mut refusals = Vec::new();
    for seed in seeds() {
        let mut random = Rng::with_seed(seed);
        let objects = random_app(&mut random);
        let tree = lay_out(&objects, &mut random);
        let (old_files, old_contents) = (files(&tree), contents(&tree, &["app"]));
        let run = tree.run(&["migrate", "app", "--write"]);
        if run.code != Some(0) {
            assert_eq!(files(&tree), old_files, "seed {seed}");
            refusals.push((seed, run.fails(&["not-migrated"]).stderr));
            continue;
        }
        let rendered = tree.run(&["render", "app"]).objects();
        assert_eq!(
            waits(&rendered),
            waits(&objects),
            "seed {seed}:\n{}",
            run.stdout
        );
        assert_eq!(contents(&tree, &["app"]), old_contents, "seed {seed}");
        assert_eq!(files(&tree)["shared.yaml"], old_files["shared.yaml"]);
        if read(&tree, "shared.yaml").is_empty() {
            has(
                &read(&tree, "app/own.yaml"),
                &["!sync-wave", "!hook-weight"],
            );
        }
        let again = tree.run(&["migrate", "app"]).ok();
        assert!(
            again.stdout.starts_with("Nothing"),
            "seed {seed}:\n{}",
            again.stdout
        );
    }
    assert!(refusals.len() * 50 <= seeds().count(), "{refusals:#?}");
}

#[test]
fn only_evidence_loses_no_order_that_it_does_not_list() {
    let mut listed = 0;
    for seed in seeds() {
        let mut random = Rng::with_seed(seed);
        let mut objects = random_app(&mut random);
        // So that each label is a kind and a name.
        objects.retain(|object| object["metadata"]["namespace"] == "one");
        if objects.is_empty() {
            continue;
        }
        let tree = lay_out(&objects, &mut random);
        let run = tree.run(&["migrate", "app", "--only-evidence", "--write"]);
        assert_eq!(run.code, Some(0), "seed {seed}: {}", run.stderr);
        let kept = waits(&tree.run(&["render", "app"]).objects());
        for (earlier, later) in waits(&objects).difference(&kept) {
            let [earlier, later] =
                [earlier, later].map(|it| it.replace('"', "").replace("/one/", "/"));
            let names = |list: &str, label: &str| list.split([' ', ',']).any(|word| word == label);
            let mut lines = run
                .stdout
                .lines()
                .filter_map(|line| line.split_once(" no longer wait"));
            assert!(
                lines.any(|(first, second)| names(first, &later) && names(second, &earlier)),
                "seed {seed}: {later} after {earlier}:\n{}",
                run.stdout
            );
            listed += 1;
        }
    }
    assert!(listed > 50);
}
