//! What holds for any graph, with commits, failures, lost answers and kills.

use std::collections::BTreeSet;

use serde_json::json;

use super::model::{App, Model, stage};
use crate::sync::{Request, Stage};

const SEEDS: u64 = 150;

/// A model with commits that keep coming, and for each app all that it depends on.
fn random_model(seed: u64) -> (Model, Vec<BTreeSet<usize>>) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut names: Vec<String> = (0..random.usize(2..10))
        .map(|it| format!("app{it}"))
        .collect();
    random.shuffle(&mut names);
    let (mut apps, mut below) = (Vec::new(), Vec::<BTreeSet<usize>>::new());
    for (number, name) in names.iter().enumerate() {
        let direct: Vec<usize> = (0..number).filter(|_| random.u8(..3) == 0).collect();
        let listed: Vec<&str> = direct.iter().map(|&it| names[it].as_str()).collect();
        let mut app = App::new(name, json!({"argocd-dag/depends-on": listed.join(", ")}));
        app.takes = random.u64(0..50);
        app.changes = (1..6).filter(|_| random.bool()).collect();
        app.fails = random.u8(..12) == 0;
        app.applied = random.bool().then_some((0, 0));
        apps.push(app);
        let indirect = direct.iter().flat_map(|&it| below[it].clone());
        below.push(indirect.chain(direct.clone()).collect());
    }
    let mut model = Model::new(apps, seed);
    model.pushes = vec![0, random.u64(1..6), random.u64(6..40), random.u64(6..80)];
    (model.lag, model.loss) = (random.u64(0..3), 6);
    for app in &mut model.apps {
        app.cache_lag = random.u64(0..20);
    }
    (model, below)
}

#[test]
fn each_app_gets_its_planned_revision_once_and_after_its_dependencies() {
    let mut start_count = 0;
    for seed in 0..SEEDS {
        let (mut model, below) = random_model(seed);
        let (mut run, plan) = model.plan(&[], Request::default());
        assert!(model.starts.is_empty());
        let planned = |model: &Model, number: usize| {
            let row = plan
                .rows
                .iter()
                .find(|row| row.key.name == model.apps[number].name);
            row.map(|row| row.to[0].parse::<usize>().unwrap())
        };
        model.execute(&mut run, None);

        let mut started = BTreeSet::new();
        for start in &model.starts {
            assert!(
                started.insert(start.app),
                "seed {seed}: a sync was repeated"
            );
            assert_eq!(
                Some(start.commit),
                planned(&model, start.app),
                "seed {seed}"
            );
            for &other in &below[start.app] {
                let (commit, ready) = start.applied[other].unwrap();
                let has_it =
                    model.apps[other].content(commit) >= model.apps[other].content(start.commit);
                assert!(has_it && ready <= start.second, "seed {seed}: out of order");
            }
        }
        for (number, app) in model.apps.iter().enumerate() {
            let fails =
                |number: usize| model.apps[number].fails && planned(&model, number).is_some();
            let is_hindered = fails(number) || below[number].iter().any(|&it| fails(it));
            let is_ready = matches!(stage(&run, &app.name), Stage::Ended(it) if it.is_ready());
            let has_work = planned(&model, number).is_some();
            assert_eq!(
                is_ready,
                !(is_hindered && has_work),
                "seed {seed}: {}",
                app.name
            );
        }
        start_count += model.starts.len();
    }
    assert!(start_count > 3 * SEEDS as usize);
}

#[test]
fn runs_that_are_killed_repeat_no_sync_and_keep_to_their_places() {
    for seed in 0..SEEDS {
        let (mut model, below) = random_model(seed);
        model.pushes = vec![0];
        // A second run can't tell a sync that the cache has yet to show from drift.
        for app in &mut model.apps {
            (app.fails, app.cache_lag) = (false, 0);
        }
        let request = Request {
            at_once: Some(2),
            ..Request::default()
        };
        for seconds in [1 + seed % 7, 1 + seed % 31] {
            let (mut run, _) = model.plan(&[], request.clone());
            model.execute(&mut run, Some(seconds));
        }
        let run = model.sync(&[], request);
        assert!(run.has_succeeded(), "seed {seed}");
        for app in &model.apps {
            assert!(
                model.starts_of(&app.name).len() <= 1,
                "seed {seed}: {}",
                app.name
            );
            assert_eq!(
                app.content(app.applied.unwrap().0),
                app.content(1),
                "seed {seed}"
            );
        }
        for start in &model.starts {
            let is_busy =
                |number: &usize| start.applied[*number].is_some_and(|it| it.1 > start.second);
            assert!(
                !below[start.app].iter().any(is_busy),
                "seed {seed}: out of order"
            );
            assert!(
                (0..model.apps.len()).filter(is_busy).count() < 2,
                "seed {seed}: too many at once"
            );
        }
    }
}
