//! `schedule: fastest`, against searches that share nothing with it.

use std::collections::{BTreeMap, HashMap};

use fastrand::Rng;
use serde_json::Value;

use crate::support::objects::*;
use crate::support::*;

const PAUSE: u64 = 2;

/// Sets of objects are bits.
struct Problem {
    takes: Vec<u64>,
    after: Vec<u64>,
    not_before: Vec<u64>,
}

fn members(set: u64) -> impl Iterator<Item = usize> {
    (0..64).filter(move |at| set >> at & 1 == 1)
}

impl Problem {
    fn random(rng: &mut Rng, size: usize) -> Self {
        let mut some = |at: usize, often| {
            (0..at)
                .filter(|_| rng.usize(..2 * at + 1) < often)
                .fold(0, |set, other| set | 1 << other)
        };
        let (after, not_before) = (0..size)
            .map(|at| (some(at, 2), some(at, 1) & some(at, at)))
            .unzip();
        Self {
            takes: (0..size)
                .map(|_| rng.choice([0, 1, 5, 10, 30, 45, 60, 90, 120, 300]).unwrap())
                .collect(),
            after,
            not_before,
        }
    }

    /// The estimate of the rendered waves, which must keep every edge. A pod is not before a
    /// Secret's producer.
    fn estimate(&self, schedule: &str) -> u64 {
        let one = |at: usize| {
            let secrets: Vec<Value> = members(self.not_before[at])
                .map(|other| serde_json::json!({"name": format!("n{other}")}))
                .collect();
            object(&format!("SealedSecret.bitnami.com/n{at}"))
                .with(
                    "spec.template.spec",
                    serde_json::json!({"containers": [], "imagePullSecrets": secrets}),
                )
                .dag("takes", &format!("{}s", self.takes[at]))
                .needs(
                    &members(self.after[at])
                        .map(|other| format!("n{other},"))
                        .collect::<String>(),
                )
        };
        let done = render(
            stream(&(0..self.takes.len()).map(one).collect::<Vec<_>>()),
            &["--schedule", schedule],
        )
        .quiet();
        let waves: Vec<i64> = done.objects().iter().map(wave).collect();
        let mut lengths: BTreeMap<i64, u64> = BTreeMap::new();
        for (at, &wave) in waves.iter().enumerate() {
            assert!(
                members(self.after[at]).all(|other| waves[other] < wave)
                    && members(self.not_before[at]).all(|other| waves[other] <= wave)
            );
            lengths
                .entry(wave)
                .and_modify(|length| *length = self.takes[at].max(*length))
                .or_insert(self.takes[at]);
        }
        assert!(
            lengths.keys().copied().eq(0..lengths.len() as i64),
            "the waves have gaps"
        );
        lengths.values().map(|length| length + PAUSE).sum::<u64>() - PAUSE
    }

    /// The least time for the rest, where `waves` gives the sets that the next wave may be.
    fn least(
        &self,
        done: u64,
        waves: &impl Fn(u64) -> Vec<u64>,
        known: &mut HashMap<u64, u64>,
    ) -> u64 {
        if !known.contains_key(&done) {
            let length = |wave| members(wave).map(|at| self.takes[at]).max().unwrap() + PAUSE;
            let options = waves(done)
                .into_iter()
                .filter(|&wave| wave != 0)
                .map(|wave| length(wave) + self.least(done | wave, waves, known));
            let least = options.min().unwrap_or(0);
            known.insert(done, least);
        }
        known[&done]
    }

    fn may_join(&self, at: usize, done: u64, wave: u64) -> bool {
        done >> at & 1 == 0
            && self.after[at] & !done == 0
            && self.not_before[at] & !(done | wave) == 0
    }
}

#[test]
fn it_equals_brute_force_on_small_graphs() {
    let mut gains = 0;
    for seed in 0..120 {
        let mut rng = Rng::with_seed(seed);
        let size = rng.usize(3..=9);
        let problem = Problem::random(&mut rng, size);
        let any_set = |done| {
            (1..1 << size)
                .filter(|&wave| {
                    wave & done == 0 && members(wave).all(|at| problem.may_join(at, done, wave))
                })
                .collect()
        };
        let (fastest, earliest) = (problem.estimate("fastest"), problem.estimate("earliest"));
        assert_eq!(
            fastest,
            problem.least(0, &any_set, &mut HashMap::new()) - PAUSE,
            "seed {seed}"
        );
        gains += usize::from(fastest < earliest);
    }
    assert!(gains > 20, "it beat `earliest` only {gains} times");
}

#[test]
fn it_finds_the_optimum_of_thirty_objects() {
    for seed in 0..25 {
        let problem = Problem::random(&mut Rng::with_seed(seed), 30);
        let up_to = |done, length| {
            (0..30).fold(0, |wave, at| {
                wave | u64::from(problem.takes[at] <= length && problem.may_join(at, done, wave))
                    << at
            })
        };
        let full_waves = |done| {
            problem
                .takes
                .iter()
                .map(|&length| up_to(done, length))
                .collect()
        };
        assert_eq!(
            problem.estimate("fastest"),
            problem.least(0, &full_waves, &mut HashMap::new()) - PAUSE,
            "seed {seed}"
        );
    }
}

#[test]
fn a_graph_too_large_to_search_still_gains() {
    let mut rng = Rng::with_seed(1);
    let step = |at: usize| {
        let job = object(&format!("Job/n{at}")).dag(
            "takes",
            &format!(
                "{}s",
                if rng.usize(..60) == 0 {
                    300
                } else {
                    rng.usize(1..20)
                }
            ),
        );
        job.needs(&if at.is_multiple_of(12) {
            String::new()
        } else {
            format!("n{}", at - 1 - rng.usize(..2).min(at % 12 - 1))
        })
    };
    let input = stream(&(0..1200).map(step).collect::<Vec<_>>());
    let estimate = |schedule| {
        let plan = run(
            &mut dag(&["plan", "-", "-o", "json", "--schedule", schedule]),
            Some(input.as_bytes()),
        )
        .ok();
        serde_json::from_str::<Value>(&plan.stdout).unwrap()["seconds"]
            .as_u64()
            .unwrap()
    };
    assert!(estimate("fastest") < estimate("earliest"));
}

#[test]
fn hand_written_waves_and_last_keep_their_place() {
    let job = |name: &str, takes| object(&format!("Job/{name}")).dag("takes", takes);
    let objects = [
        job("a", "1s"),
        job("b", "5m").needs("a"),
        job("slow", "5m"),
        job("later", "1s").in_wave(1),
        job("end", "5m").dag("last", "true"),
    ];
    let done = render(stream(&objects), &["--schedule", "fastest"]);
    assert_eq!(
        done.waves(["Job/a", "Job/b", "Job/slow", "Job/later", "Job/end"]),
        [0, 1, 1, 2, 2]
    );
}
