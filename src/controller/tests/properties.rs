//! Random commits, with one or two controllers that lag behind, lose writes and are restarted.

use fastrand::Rng;

use super::model::Model;
use super::objects::Controller;
use crate::controller::write::Write;

const SEEDS: u64 = 40;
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

fn run(seed: u64, has_policy: bool) -> (Model, Vec<Watcher>) {
    let rng = &mut Rng::with_seed(seed);
    let mut model = Model::new(rng, has_policy);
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
            7..20 => model.notify(rng),
            20..80 => sent.extend(watchers[watcher].writes(&model, rng.usize(..12))),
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
    let mut syncs = 0;
    for seed in 0..SEEDS {
        let (mut model, mut watchers) = run(seed, true);
        // Argo CD polls just once more, so the controllers must ask for all else that they need.
        model.catch_up(true);
        let rests = (0..60).any(|_| {
            let before = model.history.len();
            let mut write_count = 0;
            for watcher in &mut watchers {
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
            assert!(
                conditions.is_none_or(Vec::is_empty),
                "seed {seed}: {object}"
            );
        }
        syncs += model.syncs;
    }
    assert!(
        syncs > 2 * SEEDS as usize,
        "only {syncs} syncs had anything to wait for"
    );
}

#[test]
fn without_the_policy_the_model_finds_syncs_out_of_order() {
    assert!((0..SEEDS).any(|seed| !run(seed, false).0.faults.is_empty()));
}
