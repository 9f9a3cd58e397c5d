//! Random commits, with one or two controllers that lag behind, lose writes and are restarted. And
//! steady commits, with slow renders.

use fastrand::Rng;
use serde_json::Value;

use super::model::{Model, RELEASES, Release};
use super::objects::Controller;
use crate::cluster::notice::CONTENT;
use crate::controller::write::Write;

const SEEDS: u64 = 60;
const STEPS: usize = 5000;

struct Watcher {
    controller: Controller,
    /// How much of the history it has seen.
    seen: usize,
}

impl Watcher {
    fn start(model: &Model) -> Self {
        Self {
            controller: Controller::new(model.objects(), false),
            seen: model.history.len(),
        }
    }

    fn writes(&mut self, model: &Model, events: usize) -> Vec<Write> {
        for object in model.history.iter().skip(self.seen).take(events) {
            self.controller.sees(object);
            self.seen += 1;
        }
        self.controller.writes()
    }
}

fn release(seed: u64) -> Release {
    RELEASES[seed as usize % RELEASES.len()]
}

fn run(seed: u64, has_policy: bool) -> (Model, Vec<Watcher>) {
    let rng = &mut Rng::with_seed(seed);
    let mut model = Model::random(rng, release(seed));
    model.has_policy = has_policy;
    if seed % 2 == 1 {
        model.declare("hold", "changes");
    }
    if seed % 5 >= 3 {
        model.limit_to(seed as usize % 5 - 2);
    }
    let mut watchers: Vec<_> = (0..rng.usize(1..=2))
        .map(|_| Watcher::start(&model))
        .collect();
    let mut sent: Vec<Write> = Vec::new();
    for _ in 0..STEPS {
        let watcher = rng.usize(..watchers.len());
        match rng.u16(..1000) {
            0 => watchers[watcher] = Watcher::start(&model),
            1..4 => model.commit(rng),
            4..7 => model.stall(rng),
            7 => model.git.revert(),
            8..10 => model.drift(rng),
            10..20 => model.notify(rng),
            20 => watchers[watcher].controller.waits(30),
            21..80 => sent.extend(watchers[watcher].writes(&model, rng.usize(..12))),
            80..200 => {
                rng.shuffle(&mut sent);
                for write in sent.drain(..).filter(|_| rng.u8(..10) > 0) {
                    model.accept(&write);
                }
            }
            _ => model.step(rng),
        }
    }
    (model, watchers)
}

#[test]
fn no_sync_starts_out_of_order_and_all_come_to_rest() {
    let (mut syncs, mut notices) = (0, 0);
    for seed in 0..SEEDS {
        let (mut model, mut watchers) = run(seed, true);
        // Argo CD polls just once more, so the controllers must ask for all else that they need.
        model.catch_up(true);
        let rests = (0..60).any(|_| {
            let before = model.history.len();
            let mut write_count = 0;
            for watcher in &mut watchers {
                watcher.controller.waits(180);
                for write in watcher.writes(&model, usize::MAX) {
                    model.accept(&write);
                    write_count += 1;
                }
            }
            model.catch_up(false);
            write_count == 0 && model.history.len() == before
        });
        assert_eq!(model.faults, [""; 0], "seed {seed}");
        assert!(
            rests && model.is_current(),
            "seed {seed}: {:#?}",
            Vec::from_iter(model.objects())
        );
        for object in model.objects() {
            let conditions = object["status"]["conditions"].as_array();
            let mut conditions = conditions.into_iter().flatten();
            let lasting = ["DependencyBaseline", "DependencyGraph"];
            assert!(
                conditions.all(|it| lasting.contains(&it["type"].as_str().unwrap())),
                "seed {seed}: {object}"
            );
            let annotations = object["metadata"]["annotations"].to_string();
            assert!(!annotations.contains("notice"), "seed {seed}: {object}");
        }
        syncs += model.syncs;
        let has_notice = |app: &&Value| app["metadata"]["annotations"][CONTENT].is_string();
        notices += model.history.iter().filter(has_notice).count();
    }
    assert!(
        notices > SEEDS as usize,
        "only {notices} notices were shown"
    );
    assert!(
        syncs > 2 * SEEDS as usize,
        "only {syncs} syncs had anything to wait for"
    );
}

#[test]
fn without_the_policy_the_model_finds_syncs_out_of_order() {
    for words in ["was healthy with it", "beside too many"] {
        let mut faults = (0..SEEDS).flat_map(|seed| run(seed, false).0.faults);
        assert!(faults.any(|fault| fault.contains(words)), "{words}");
    }
}

/// In ticks.
const RENDER: u32 = 10;
const ROLLOUT: u32 = 15;

/// A parent, and a chain of three apps in one repository.
struct Steady {
    model: Model,
    watcher: Watcher,
    /// The apps that a webhook tells of each commit.
    listeners: &'static [usize],
}

impl Steady {
    fn new(seed: u64, listeners: &'static [usize]) -> Self {
        let shape = [vec![], vec![], vec![1], vec![2]].map(|direct| (0, direct));
        let model = Model::new(&mut Rng::with_seed(seed), release(seed), &shape);
        Self {
            watcher: Watcher::start(&model),
            model,
            listeners,
        }
    }

    fn commit(&mut self, apps: &[usize]) {
        self.model.git.commit(0, apps, &[]);
        for &app in self.listeners {
            // Argo CD's webhook heeds `manifest-generate-paths`.
            if apps.contains(&app) || !self.model.has_generate_paths(app) {
                self.model.webhook(app);
            }
        }
    }

    /// Commits changes to some apps at a steady rate, and counts the ticks until the last app of the
    /// chain has something new.
    fn ticks_to_progress(&mut self, period: u32, apps: &[usize]) -> u32 {
        let before = self.model.live(3);
        for tick in 1..100 * RENDER {
            self.model.tick(RENDER, ROLLOUT);
            if tick % period == 0 {
                self.commit(apps);
            }
            for write in self.watcher.writes(&self.model, usize::MAX) {
                self.model.accept(&write);
            }
            if self.model.live(3) != before {
                assert_eq!(self.model.faults, [""; 0]);
                return tick;
            }
        }
        u32::MAX
    }
}

#[test]
fn a_change_goes_out_although_unrelated_commits_keep_coming() {
    for seed in 0..12 {
        for period in [3, RENDER - 1, RENDER, RENDER + 1, 2 * RENDER] {
            for listeners in [&[3][..], &[0, 1, 2, 3]] {
                let case = format!("seed {seed}, period {period}, webhooks for {listeners:?}");
                let mut steady = Steady::new(seed, listeners);
                steady.commit(&[3]);
                // On master a request for a refresh never ends while webhooks keep up with the renders,
                // and it then takes two comparisons to know that one began after it.
                let is_never_answered = release(seed) == Release::Master && period <= RENDER;
                let renders = if is_never_answered { 7 } else { 3 };
                // Each step also takes a tick to be seen.
                let ticks = steady.ticks_to_progress(period, &[]);
                assert!(ticks <= renders * (RENDER + 2), "{ticks} ticks with {case}");

                let mut steady = Steady::new(seed, listeners);
                steady.commit(&[1, 2, 3]);
                let ticks = steady.ticks_to_progress(period, &[]);
                assert!(
                    ticks <= 3 * (5 * RENDER + ROLLOUT),
                    "{ticks} ticks with {case}"
                );
            }
        }
    }
}

#[test]
fn the_last_app_moves_on_although_every_commit_changes_every_app() {
    for seed in 0..12 {
        // The first app has just the time to become ready with each commit.
        for period in (RENDER + ROLLOUT + 6..6 * RENDER).step_by(4) {
            for listeners in [&[3][..], &[0, 1, 2, 3]] {
                let mut steady = Steady::new(seed, listeners);
                for round in 0..3 {
                    let ticks = steady.ticks_to_progress(period, &[1, 2, 3]);
                    assert!(
                        ticks < u32::MAX,
                        "seed {seed}, period {period}, webhooks for {listeners:?}, round {round}"
                    );
                }
            }
        }
    }
}
