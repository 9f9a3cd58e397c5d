//! Whatever satisfiable dependencies are added to an app that syncs, it still syncs.

mod apps;
mod model;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::objects::*;
use crate::support::*;
use apps::App;
use model::{Cluster, label};

const SEEDS: u64 = 250;

/// Adds dependencies that some waves satisfy while the app syncs, and returns them.
fn add_dependencies(app: &mut App, rng: &mut Rng) -> Vec<(usize, usize)> {
    let waves = app.waves(rng);
    let witness: Vec<Value> = app
        .objects
        .iter()
        .zip(&waves)
        .map(|(one, &wave)| one.clone().in_wave(wave))
        .collect();
    assert_eq!(Cluster::default().sync(&app.objects), Ok(()), "as one wave");
    assert_eq!(
        Cluster::default().sync(&witness),
        Ok(()),
        "with the waves that the dependencies are drawn from"
    );
    let mut pairs: Vec<(usize, usize)> = (0..rng.usize(2..16))
        .map(|_| (rng.usize(..waves.len()), rng.usize(..waves.len())))
        .collect();
    pairs.retain(|&(one, other)| waves[one] > waves[other]);
    for &(one, other) in &pairs {
        let earlier = annotation(&app.objects[one], "argocd-dag/depends-on").unwrap_or_default();
        app.objects[one] = app.objects[one]
            .clone()
            .needs(&format!("{earlier}{}?,", label(&app.objects[other])));
    }
    pairs
}

/// A commit that drops each claim and changes each ConfigMap.
fn next_commit(objects: &[Value]) -> Vec<Value> {
    let kept = objects
        .iter()
        .filter(|one| one["kind"] != "PersistentVolumeClaim");
    let changed = kept.map(|one| {
        one.to_string()
            .replace("8b4f7c9d2k", "2k9d7c4f8b")
            .replace("persistentVolumeClaim", "emptyDir")
    });
    let mut objects: Vec<Value> = changed
        .map(|text| serde_json::from_str(&text).unwrap())
        .collect();
    for one in &mut objects {
        [
            "/spec/template/spec/volumes",
            "/spec/jobTemplate/spec/template/spec/volumes",
        ]
        .iter()
        .for_each(|path| _ = one.pointer_mut(path).map(Value::take));
    }
    objects
}

fn outcome(seed: u64, args: &[&str]) -> Result<(), String> {
    let mut rng = Rng::with_seed(seed);
    let mut app = App::random(&mut rng);
    let pairs = add_dependencies(&mut app, &mut rng);
    let done = render(stream(&app.objects), args);
    if done.code != Some(0) {
        return Err(done.stderr);
    }
    let (first, mut cluster) = (done.objects(), Cluster::default());
    for (one, other) in pairs {
        let mounts = first[other]["kind"] == "PersistentVolumeClaim"
            && first[one]["spec"].to_string().contains(name(&first[other]));
        assert!(
            wave(&first[one]) + i64::from(mounts) > wave(&first[other]),
            "seed {seed}: a dependency is not kept"
        );
    }
    let line = |one: &Value| format!("{} {}\n", label(one), one["metadata"]["annotations"]);
    cluster.sync(&first).map_err(|why| {
        format!(
            "{why}\n{}{}",
            first.iter().map(line).collect::<String>(),
            done.stderr
        )
    })?;
    // `PruneLast` makes Argo CD wait for the last wave too, which no order can spare an app that is
    // never healthy.
    if app
        .sick
        .iter()
        .all(|one| one.starts_with("PersistentVolumeClaim/"))
    {
        let second = render(stream(&next_commit(&app.objects)), args).objects();
        cluster
            .sync(&second)
            .map_err(|why| format!("on the second sync, {why}"))?;
    }
    Ok(())
}

#[test]
fn the_sync_never_hangs_or_fails() {
    for seed in 0..SEEDS {
        let args = [
            &[][..],
            &["--schedule", "fastest"],
            &[],
            &["--infer", "full"],
        ][seed as usize % 4];
        if let Err(why) = outcome(seed, args) {
            panic!("seed {seed} with {args:?}: {why}");
        }
    }
}

#[test]
fn without_inference_it_does() {
    let faults: Vec<String> = (0..SEEDS)
        .filter_map(|seed| outcome(seed, &["--infer", "none"]).err())
        .collect();
    for words in [
        "waits for PersistentVolumeClaim/",
        "waits for HorizontalPodAutoscaler/",
        "waits for Deployment/",
        "waits for APIService/",
        "is pruned while",
    ] {
        assert!(
            faults.iter().any(|why| why.contains(words)),
            "nothing {words}"
        );
    }
}

/// Here the dependencies, waves and hooks are arbitrary, so rules conflict and are dropped.
#[test]
fn a_second_render_and_the_order_of_documents_change_nothing() {
    let mut rendered = 0;
    for seed in 0..SEEDS {
        let mut rng = Rng::with_seed(seed);
        let mut objects = App::random(&mut rng).objects;
        for _ in 0..rng.usize(1..10) {
            let (at, other) = (
                rng.usize(..objects.len()),
                label(rng.choice(&objects).unwrap()),
            );
            let one = objects[at].clone();
            objects[at] = match rng.usize(..12) {
                0..=4 => one.needs(&other),
                5..=6 => one.in_wave(rng.i64(-1..4)),
                7 => one.hook(rng.choice(["PreSync", "Sync", "Sync", "PostSync"]).unwrap()),
                8 => one.dag(
                    "wait-for",
                    rng.choice(["Secret/a-db-app", "crd/widgets.example.test"])
                        .unwrap(),
                ),
                9 => one.dag("same-wave-as", &other),
                10 => one.dag("last", "true"),
                _ => one.with("metadata.annotations", json!({"argocd-dag/infer": "false"})),
            };
        }
        let settings = [
            ["--infer", "full"],
            ["--existing-waves", "replace"],
            ["--schedule", "fastest"],
            ["--wait-for", "Job/ops/first"],
        ];
        let args: Vec<&str> = settings
            .into_iter()
            .filter(|_| rng.usize(..3) == 0)
            .flatten()
            .chain(["-n", "ops"])
            .collect();
        let done = render(stream(&objects), &args);
        if done.code == Some(0) {
            rendered += 1;
            let again = render(&done.stdout, &args).ok().stdout;
            let differs = done
                .stdout
                .split("---")
                .zip(again.split("---"))
                .find(|(one, other)| one != other);
            assert!(
                again == done.stdout,
                "seed {seed} with {args:?}: {differs:#?}"
            );
            rng.shuffle(&mut objects);
            let sorted = |done: &Run| {
                done.objects()
                    .iter()
                    .map(Value::to_string)
                    .collect::<std::collections::BTreeSet<_>>()
            };
            assert!(
                sorted(&render(stream(&objects), &args)) == sorted(&done),
                "seed {seed} with {args:?}: in another order"
            );
        } else {
            done.fails(&[]);
        }
    }
    assert!(rendered > SEEDS / 2, "only {rendered} of the apps rendered");
}
