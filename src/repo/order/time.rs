//! How long a first sync takes, and in which steps.

use std::collections::BTreeSet;

use petgraph::Direction;
use petgraph::graph::EdgeIndex;
use petgraph::visit::EdgeRef;

use super::reach::Ranks;
use super::timeline::{Timeline, Wait};
use crate::argocd::WAVE_PAUSE;
use crate::repo::tree::{AppId, AppNeed, ByApp, Held, Tree};

pub struct Schedule {
    /// The step of each app, counted from 1. An app of a later step is made to wait for some app of
    /// the step before.
    pub steps: ByApp<usize>,
    /// The step of each app if unenforced needs count too. This is the order in which the apps can
    /// get ready.
    pub true_steps: ByApp<usize>,
    /// What each app takes by itself.
    pub seconds: ByApp<u64>,
    pub as_it_is: Estimate,
    /// The estimate if no parent's wave or rollout waited for an app, and each app waited for just
    /// what it needs.
    pub with_true_needs: Estimate,
    timeline: Timeline,
}

pub struct Estimate {
    pub seconds: u64,
    /// The apps on the slowest chain, in order.
    pub critical_path: Vec<AppId>,
}

pub fn schedule(tree: &Tree, mut timeline: Timeline, needs: &[AppNeed]) -> Schedule {
    for need in needs
        .iter()
        .filter(|need| need.is_hard() && need.held != Held::Reversed)
    {
        // A parent is ready only once its children are, and it has made them by then.
        if !tree.are_in_one_line(need.app, need.on) {
            let is_held = matches!(need.held, Held::Always | Held::FirstSync);
            let (ready, start) = (timeline.ready(need.on), timeline.start(need.app));
            timeline.add(ready, start, Wait::Need { is_held });
        }
    }
    let enforced = Ranks::new(&timeline, |_, wait| is_enforced(wait));
    let as_it_is = without_loops(&timeline, |wait| {
        is_enforced(wait) || wait == Wait::Need { is_held: false }
    });
    let true_needs = without_loops(&timeline, |wait| {
        !matches!(wait, Wait::Health | Wait::Rollout)
    });

    let mut seconds = ByApp::from(vec![0; tree.apps.len()]);
    for edge in timeline.graph.raw_edges() {
        seconds[timeline.graph[edge.source()]] += duration(edge.weight);
    }
    Schedule {
        steps: steps(tree, &timeline, &enforced),
        true_steps: steps(tree, &timeline, &as_it_is),
        seconds,
        as_it_is: estimate(&timeline, &as_it_is),
        with_true_needs: estimate(&timeline, &true_needs),
        timeline,
    }
}

impl Schedule {
    /// The apps that a first sync doesn't finish while this one is broken.
    pub fn held_behind(&self, app: AppId) -> BTreeSet<AppId> {
        self.ready_moments(app, Direction::Outgoing)
    }

    /// The apps that are ready before this one can be.
    pub fn held_ahead(&self, app: AppId) -> BTreeSet<AppId> {
        self.ready_moments(app, Direction::Incoming)
    }

    /// The milestone at which an app is ready, by its number in [`Self::enforced_waits`].
    pub fn ready_milestone(&self, app: AppId) -> usize {
        self.timeline.ready(app).index()
    }

    /// All that `held_ahead` and `held_behind` follow, each as an earlier milestone and a later one.
    pub fn enforced_waits(&self) -> Vec<[usize; 2]> {
        let edges = self.timeline.graph.raw_edges().iter();
        let enforced = edges.filter(|edge| is_enforced(edge.weight));
        enforced
            .map(|edge| [edge.source().index(), edge.target().index()])
            .collect()
    }

    fn ready_moments(&self, app: AppId, direction: Direction) -> BTreeSet<AppId> {
        let graph = &self.timeline.graph;
        let mut seen = BTreeSet::new();
        let mut open = vec![self.timeline.ready(app)];
        while let Some(milestone) = open.pop() {
            for edge in graph.edges_directed(milestone, direction) {
                let next = match direction {
                    Direction::Outgoing => edge.target(),
                    Direction::Incoming => edge.source(),
                };
                if is_enforced(*edge.weight()) && seen.insert(next) {
                    open.push(next);
                }
            }
        }
        seen.retain(|&milestone| {
            graph[milestone] != app && milestone == self.timeline.ready(graph[milestone])
        });
        seen.into_iter().map(|milestone| graph[milestone]).collect()
    }
}

fn is_enforced(wait: Wait) -> bool {
    !matches!(wait, Wait::Declaration | Wait::Need { .. })
}

fn duration(wait: Wait) -> u64 {
    match wait {
        Wait::Wave(seconds) => seconds,
        _ => 0,
    }
}

/// Ranks the milestones. Apps that need each other converge side by side, so the needs of a loop
/// are left out.
fn without_loops(timeline: &Timeline, follows: impl Fn(Wait) -> bool) -> Ranks {
    let with_loops = Ranks::new(timeline, |_, wait| follows(wait));
    let is_in_loop = |edge: EdgeIndex| {
        let edge = &timeline.graph.raw_edges()[edge.index()];
        with_loops.of(edge.source()) == with_loops.of(edge.target())
    };
    Ranks::new(timeline, |edge, wait| {
        follows(wait) && !(matches!(wait, Wait::Need { .. }) && is_in_loop(edge))
    })
}

/// For each rank, the length of the longest path to it, and the last edge of that path.
fn longest_ways(ranks: &Ranks, length: impl Fn(EdgeIndex) -> u64) -> Vec<(u64, Option<EdgeIndex>)> {
    let mut ways = vec![(0, None); ranks.len()];
    for &(from, to, edge) in &ranks.edges {
        let total = ways[from].0 + length(edge);
        if total > ways[to].0 || ways[to].1.is_none() {
            ways[to] = (total, Some(edge));
        }
    }
    ways
}

fn estimate(timeline: &Timeline, ranks: &Ranks) -> Estimate {
    let graph = &timeline.graph;
    let ways = longest_ways(ranks, |edge| duration(graph[edge]));
    let (seconds, mut last) = ways.iter().copied().max().unwrap_or_default();
    let mut critical_path = Vec::new();
    while let Some(edge) = last {
        let edge = &graph.raw_edges()[edge.index()];
        if duration(edge.weight) > WAVE_PAUSE {
            critical_path.push(graph[edge.source()]);
        }
        last = ways[ranks.of(edge.source())].1;
    }
    critical_path.dedup();
    critical_path.reverse();
    Estimate {
        seconds,
        critical_path,
    }
}

fn steps(tree: &Tree, timeline: &Timeline, ranks: &Ranks) -> ByApp<usize> {
    let ways = longest_ways(ranks, |edge| {
        let edge = &timeline.graph.raw_edges()[edge.index()];
        let is_between_apps = timeline.graph[edge.source()] != timeline.graph[edge.target()];
        u64::from(is_between_apps && !matches!(edge.weight, Wait::Wave(_)))
    });
    let mut depths = ByApp::new();
    for (id, app) in tree.apps.iter_enumerated() {
        // A gate holds an app that has started. A parent is ready last of all.
        let milestone = if app.contents().children.is_empty() {
            timeline.ready(id)
        } else {
            timeline.start(id)
        };
        depths.push(ways[ranks.of(milestone)].0);
    }
    let distinct: Vec<u64> = BTreeSet::from_iter(depths.iter().copied())
        .into_iter()
        .collect();
    let step = |depth: &u64| distinct.partition_point(|other| other <= depth);
    depths.iter().map(step).collect()
}
