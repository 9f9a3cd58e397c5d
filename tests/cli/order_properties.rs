//! Seeded random graphs with tiers and phases, against the rules worked out the slow way.

use fastrand::Rng;
use serde_json::Value;

use crate::support::objects::*;
use crate::support::*;

struct Node {
    phase: usize,
    is_hook: bool,
    written: Option<i64>,
    needs: Vec<usize>,
}

/// Each node needs only earlier ones, of no later phase.
fn random(rng: &mut Rng) -> Vec<Node> {
    let mut phases: Vec<usize> = (0..rng.usize(1..16))
        .map(|_| rng.choice([0, 1, 1, 1, 1, 2]).unwrap())
        .collect();
    phases.sort_unstable();
    let node = |(at, &phase): (usize, &usize)| Node {
        phase,
        is_hook: phase != 1 || rng.usize(..5) == 0,
        written: rng
            .choice([
                None,
                None,
                None,
                Some(-2),
                Some(0),
                Some(1),
                Some(2),
                Some(10),
            ])
            .unwrap(),
        needs: (0..at).filter(|_| rng.usize(..at + 1) < 2).collect(),
    };
    phases.iter().enumerate().map(node).collect()
}

fn manifests(nodes: &[Node]) -> Vec<Value> {
    let one = |(at, node): (usize, &Node)| {
        let mut job = object(&format!("Job/n{at}")).needs(
            &node
                .needs
                .iter()
                .map(|need| format!("n{need},"))
                .collect::<String>(),
        );
        if node.is_hook {
            job = job.hook(["PreSync", "Sync", "PostSync"][node.phase]);
        }
        node.written.into_iter().fold(job, Build::in_wave)
    };
    nodes.iter().enumerate().map(one).collect()
}

fn waves(done: &Run) -> Vec<i64> {
    let mut objects = done.objects();
    objects.sort_by_key(|object| name(object)[1..].parse::<usize>().unwrap());
    objects.iter().map(wave).collect()
}

#[test]
fn each_object_is_as_early_as_its_dependencies_and_tiers_allow() {
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let (nodes, replace) = (random(&mut rng), rng.usize(..3) == 0);
        let args = ["--existing-waves", if replace { "replace" } else { "keep" }];
        let mut objects = manifests(&nodes);
        let done = render(stream(&objects), &args);
        let waves = waves(&done);

        let needs = |at: usize| {
            nodes[at]
                .needs
                .iter()
                .copied()
                .filter(|&need| nodes[need].phase == nodes[at].phase)
                .collect::<Vec<_>>()
        };
        let mut tiers: Vec<i64> = Vec::new();
        for (at, node) in nodes.iter().enumerate() {
            let own = node
                .written
                .filter(|_| node.is_hook || !replace)
                .unwrap_or(0);
            tiers.push(
                needs(at)
                    .iter()
                    .map(|&need| tiers[need])
                    .fold(own, i64::max),
            );
        }
        for (at, node) in nodes.iter().enumerate() {
            let earlier_tiers = (0..nodes.len())
                .filter(|&other| nodes[other].phase == node.phase && tiers[other] < tiers[at]);
            let least = earlier_tiers
                .chain(needs(at))
                .map(|other| waves[other] + 1)
                .fold(tiers[at], i64::max);
            assert_eq!(waves[at], least, "seed {seed}: n{at} in\n{}", done.stdout);
        }

        assert_eq!(
            render(&done.stdout, &args).ok().stdout,
            done.stdout,
            "seed {seed}: a second render"
        );
        rng.shuffle(&mut objects);
        assert_eq!(
            self::waves(&render(stream(&objects), &args)),
            waves,
            "seed {seed}: in another order"
        );
    }
}
