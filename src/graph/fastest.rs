//! The waves that make the estimated time of each tier least.
//!
//! Once the length of a wave is chosen, it is never worse to put in it every ready object that
//! fits. So a schedule is a sequence of lengths, and a best-first search over them, bounded by the
//! critical path, finds the best. Where that takes too many steps, each wave gets the length that
//! looks best if all later waves are as early as they can be.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use fixedbitset::FixedBitSet;

use super::cycle::{ComponentId, Components};
use super::earliest::{self, Layout};
use super::store::{ByItem, Graph, ItemId};
use crate::argocd::WAVE_PAUSE;
use crate::argocd::phase::{Phase, Phases};

/// Chooses the waves with the least estimated time. `durations` are in seconds. The graph must have
/// no cycle.
pub fn fastest(graph: &Graph, durations: &ByItem<u64>) -> Layout {
    let components = Components::new(graph);
    let mut planner = Planner {
        graph,
        components: &components,
        durations,
        budget: Budget::default(),
    };
    earliest::lay_out(graph, &components, |tier| planner.delays(tier))
}

struct Planner<'a> {
    graph: &'a Graph,
    components: &'a Components,
    durations: &'a ByItem<u64>,
    budget: Budget,
}

impl Planner<'_> {
    /// How many waves into a tier each of its components goes. Each phase is a problem of its own.
    fn delays(&mut self, tier: &[ComponentId]) -> Vec<i64> {
        let phases: Vec<Phases> = tier
            .iter()
            .map(|&component| earliest::phases(self.graph, self.components, component))
            .collect();
        let mut delays = vec![0; tier.len()];
        for phase in Phase::ALL {
            // A hook of several phases would tie their problems together, so its phases stay as
            // early as they can be.
            if phases
                .iter()
                .any(|phases| phases.contains(phase) && *phases != phase.into())
            {
                continue;
            }
            let positions: Vec<usize> = (0..tier.len())
                .filter(|&position| phases[position].contains(phase) || self.is_hub(tier[position]))
                .collect();
            let members: Vec<ComponentId> =
                positions.iter().map(|&position| tier[position]).collect();
            let waves = schedule(&self.units(&members), &mut self.budget);
            for (position, wave) in positions.into_iter().zip(waves) {
                if !self.is_hub(tier[position]) {
                    delays[position] = wave;
                }
            }
        }
        delays
    }

    fn is_hub(&self, component: ComponentId) -> bool {
        self.components
            .items(self.graph, component)
            .next()
            .is_none()
    }

    /// One unit for each member, with the edges among them.
    fn units(&self, members: &[ComponentId]) -> Vec<Unit> {
        let unit_of: HashMap<ComponentId, usize> = members.iter().copied().zip(0..).collect();
        let mut units = Vec::new();
        for &component in members {
            let mut needs = Vec::new();
            for earlier in self.components.predecessors(self.graph, component) {
                if let Some(&unit) = unit_of.get(&earlier.component) {
                    needs.push((unit, earlier.gap > 0));
                }
            }
            let items = self.components.items(self.graph, component);
            units.push(Unit {
                takes: items.map(|item| self.durations[item]).max(),
                needs,
            });
        }
        units
    }
}

/// How many steps a run may spend on each of the two methods. A step is one look at a unit or an
/// edge.
const EFFORT: usize = 20_000_000;
/// The heuristic tries no more lengths than this for a wave.
const LENGTHS_TRIED: usize = 12;

/// Objects that must share a wave.
pub struct Unit {
    /// In seconds. `None` for a hub, which is no object and so makes no wave.
    pub takes: Option<u64>,
    /// Earlier units, each with whether this one must be in a later wave.
    pub needs: Vec<(usize, bool)>,
}

/// What is left of [`EFFORT`] for each method.
pub struct Budget {
    search: usize,
    greedy: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            search: EFFORT,
            greedy: EFFORT,
        }
    }
}

/// The wave of each unit, counted from 0. It takes no longer than the earliest waves do.
pub fn schedule(units: &[Unit], budget: &mut Budget) -> Vec<i64> {
    let tier = Tier {
        units,
        size: units.iter().map(|unit| 1 + unit.needs.len()).sum(),
    };
    let greedy = tier.greedy(&mut budget.greedy);
    let lengths = tier
        .search(greedy.0, &mut budget.search)
        .unwrap_or(greedy.1);

    let (mut done, mut waves) = (tier.none_done(), vec![0; units.len()]);
    for (wave, &length) in (0..).zip(&lengths) {
        let next = tier.step(&done, length);
        next.difference(&done).for_each(|unit| waves[unit] = wave);
        done = next;
    }
    let rest = tier.earliest(&done);
    done.zeroes()
        .for_each(|unit| waves[unit] = (lengths.len() + rest[unit]) as i64);
    waves
}

struct Tier<'a> {
    units: &'a [Unit],
    /// The number of steps that one pass takes.
    size: usize,
}

/// Seconds, with a pause after each wave, and the lengths of the first waves. The rest are as early
/// as they can be.
type Schedule = (u64, Vec<u64>);

impl Tier<'_> {
    fn none_done(&self) -> FixedBitSet {
        FixedBitSet::with_capacity(self.units.len())
    }

    /// For each unit that is not done, the shortest next wave that can hold it, if one can.
    fn fits(&self, done: &FixedBitSet) -> Vec<Option<u64>> {
        let mut fits = vec![None; self.units.len()];
        for index in done.zeroes() {
            let mut open = self.units[index].needs.iter().filter(|need| !done[need.0]);
            let own = self.units[index].takes.unwrap_or(0);
            fits[index] = open.try_fold(own, |length, &(other, strict)| {
                Some(length.max(fits[other].filter(|_| !strict)?))
            });
        }
        fits
    }

    /// The lengths that the next wave may have, shortest first.
    fn lengths(&self, done: &FixedBitSet) -> Vec<u64> {
        let mut lengths: Vec<u64> = self
            .fits(done)
            .iter()
            .zip(self.units)
            .filter_map(|(fit, unit)| unit.takes.and(*fit))
            .collect();
        lengths.sort_unstable();
        lengths.dedup();
        lengths
    }

    fn step(&self, done: &FixedBitSet, length: u64) -> FixedBitSet {
        let mut next = done.clone();
        next.extend(
            self.fits(done)
                .iter()
                .enumerate()
                .filter(|(_, fit)| fit.is_some_and(|fit| fit <= length))
                .map(|fit| fit.0),
        );
        next
    }

    fn earliest(&self, done: &FixedBitSet) -> Vec<usize> {
        let mut waves = vec![0; self.units.len()];
        for index in done.zeroes() {
            let open = self.units[index].needs.iter().filter(|need| !done[need.0]);
            waves[index] = open
                .map(|&(other, strict)| waves[other] + usize::from(strict))
                .max()
                .unwrap_or(0);
        }
        waves
    }

    /// How long the rest takes with the earliest waves.
    fn finish(&self, done: &FixedBitSet) -> u64 {
        let (waves, mut lengths) = (self.earliest(done), Vec::new());
        for (wave, takes) in done
            .zeroes()
            .filter_map(|index| Some((waves[index], self.units[index].takes?)))
        {
            lengths.resize(lengths.len().max(wave + 1), 0);
            lengths[wave] = lengths[wave].max(takes);
        }
        lengths.iter().map(|length| length + WAVE_PAUSE).sum()
    }

    fn greedy(&self, effort: &mut usize) -> Schedule {
        let (mut done, mut elapsed, mut chosen) = (self.none_done(), 0, Vec::new());
        while *effort > 0 {
            let lengths = self.lengths(&done);
            // The longest is the earliest schedule's own choice, so this never does worse.
            let tried = lengths
                .iter()
                .rev()
                .step_by(lengths.len().div_ceil(LENGTHS_TRIED).max(1));
            *effort = effort.saturating_sub(self.size * (1 + 2 * tried.len()));
            let steps = tried.map(|&length| (length, self.step(&done, length)));
            let Some((length, next)) =
                steps.min_by_key(|(length, next)| length + self.finish(next))
            else {
                break;
            };
            (done, elapsed) = (next, elapsed + length + WAVE_PAUSE);
            chosen.push(length);
        }
        (elapsed + self.finish(&done), chosen)
    }

    /// The best lengths, if any beat the bound and the effort is enough to find them.
    fn search(&self, bound: u64, effort: &mut usize) -> Option<Vec<u64>> {
        // For each unit, the least time from the start of its wave to the end of the tier.
        let mut time_to_end = vec![0; self.units.len()];
        let mut awaited = vec![0; self.units.len()];
        for (index, unit) in self.units.iter().enumerate().rev() {
            time_to_end[index] = time_to_end[index].max(
                unit.takes
                    .map_or(0, |takes| takes + WAVE_PAUSE + awaited[index]),
            );
            for &(other, strict) in &unit.needs {
                time_to_end[other] = time_to_end[other].max(time_to_end[index]);
                awaited[other] = awaited[other].max(if strict {
                    time_to_end[index]
                } else {
                    awaited[index]
                });
            }
        }
        let mut best: HashMap<FixedBitSet, u64> = HashMap::new();
        let mut states: Vec<(FixedBitSet, Schedule)> = vec![(self.none_done(), (0, Vec::new()))];
        let mut queue = BinaryHeap::from([Reverse((0, 0))]);
        while let Some(Reverse((_, state))) = queue.pop() {
            let (done, (elapsed, chosen)) = std::mem::take(&mut states[state]);
            if best.get(&done).is_some_and(|&least| least < elapsed) {
                continue;
            }
            let lengths = self.lengths(&done);
            if lengths.is_empty() {
                return Some(chosen);
            }
            // Each state also costs its memory, which for a small tier is the greater part.
            let cost = (self.size + 64 + chosen.len()) * (1 + lengths.len());
            *effort = effort.saturating_sub(cost);
            if *effort == 0 {
                break;
            }
            for length in lengths {
                let (next, elapsed) = (self.step(&done, length), elapsed + length + WAVE_PAUSE);
                let least = elapsed
                    + next
                        .zeroes()
                        .map(|unit| time_to_end[unit])
                        .max()
                        .unwrap_or(0);
                if least < bound && best.get(&next).is_none_or(|&known| elapsed < known) {
                    best.insert(next.clone(), elapsed);
                    queue.push(Reverse((least, states.len())));
                    states.push((next, (elapsed, [&chosen[..], &[length]].concat())));
                }
            }
        }
        None
    }
}

#[derive(Default)]
pub struct CriticalPath {
    pub seconds: u64,
    /// The items on the path, first to last. Each starts once the one before is healthy, or once
    /// one that it may not precede is.
    pub ids: Vec<ItemId>,
}

/// A time, and the item that turns healthy then.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Finish {
    seconds: u64,
    item: Option<ItemId>,
}

/// The slowest chain. Hand-written waves play no part, but each phase waits for the one before. The
/// graph must have no cycle.
pub fn critical_path(graph: &Graph, durations: &ByItem<u64>) -> CriticalPath {
    let components = Components::new(graph);
    let mut path = CriticalPath::default();
    for phase in Phase::ALL {
        let part = within_phase(graph, &components, durations, phase);
        path.seconds += part.seconds;
        path.ids.extend(part.ids);
    }
    path
}

fn within_phase(
    graph: &Graph,
    components: &Components,
    durations: &ByItem<u64>,
    phase: Phase,
) -> CriticalPath {
    // When each component can start, and when it is healthy.
    let mut starts = components.table(Finish::default());
    let mut ends = components.table(Finish::default());
    for component in components.ids() {
        let mut start = Finish::default();
        let mut predecessors_end = None;
        for earlier in components.predecessors(graph, component) {
            let moments = if earlier.gap > 0 { &ends } else { &starts };
            start = start.max(moments[earlier.component]);
            predecessors_end = predecessors_end.max(Some(ends[earlier.component]));
        }
        // A hub is healthy once its members are.
        let is_hub = components.items(graph, component).next().is_none();
        let mut end = if is_hub { predecessors_end } else { None };
        for item in components.items(graph, component) {
            if graph.items()[item].phases.contains(phase) {
                let seconds = start.seconds + durations[item];
                end = end.max(Some(Finish {
                    seconds,
                    item: Some(item),
                }));
            }
        }
        starts[component] = start;
        ends[component] = end.unwrap_or(start);
    }

    let finish = ends.iter().copied().max().unwrap_or_default();
    let mut ids = Vec::new();
    let mut next = finish.item;
    while let Some(item) = next {
        ids.push(item);
        next = starts[components.of(item.node())].item;
    }
    ids.reverse();
    CriticalPath {
        seconds: finish.seconds,
        ids,
    }
}
