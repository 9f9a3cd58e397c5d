//! A plan with its figures, from which every output of a plan is made, and the waits in it that
//! nothing needs.

use std::collections::HashSet;

use super::reach::{Direction, is_dependency, reachable};
use crate::argocd;
use crate::argocd::phase::Phase;
use crate::graph::fastest::{CriticalPath, critical_path};
use crate::graph::{ByItem, Graph, ItemId, NodeId, Order};
use crate::waves::plan::{self, Plan, Step};
use crate::waves::{App, Outcome};

pub struct View<'a> {
    pub app: &'a App,
    pub graph: &'a Graph,
    pub plan: &'a Plan,
    /// In seconds.
    pub durations: ByItem<u64>,
    pub critical_path: CriticalPath,
}

/// The size of one schedule.
#[derive(Clone, Copy)]
pub struct Estimate {
    pub waves: usize,
    pub seconds: u64,
}

impl<'a> View<'a> {
    /// `None` if an error prevents a plan.
    pub fn of(outcome: &'a Outcome) -> Option<Self> {
        let plan = outcome.plan.as_ref()?;
        let durations = plan::durations(&outcome.app);
        let mut critical_path = critical_path(&outcome.graph, &durations);
        // Where nothing takes time, no path is more critical than another.
        if critical_path.seconds == 0 {
            critical_path.ids.clear();
        }
        Some(Self {
            app: &outcome.app,
            graph: &outcome.graph,
            plan,
            durations,
            critical_path,
        })
    }

    pub fn estimate(&self) -> Estimate {
        self.estimate_of(&self.plan.steps)
    }

    /// The sync without this tool, and so without gates, if the input has any waves.
    pub fn hand_written_estimate(&self) -> Option<Estimate> {
        let app = self.app;
        if app.items().all(|(id, _)| self.written_wave(id).is_none()) {
            return None;
        }
        let mut steps = steps_as_written(app);
        for step in &mut steps {
            step.tasks.retain(|task| app.gate(task.id).is_none());
        }
        steps.retain(|step| !step.tasks.is_empty());
        Some(self.estimate_of(&steps))
    }

    fn estimate_of(&self, steps: &[Step]) -> Estimate {
        Estimate {
            waves: steps.len(),
            seconds: plan::estimate(steps, &self.durations),
        }
    }

    /// The wave that the user gave an object. Any that a gate has is this tool's own.
    pub fn written_wave(&self, id: ItemId) -> Option<i64> {
        if self.app.gate(id).is_some() {
            return None;
        }
        let (wave, _) = argocd::written_wave(&self.app[id].object)?;
        Some(wave)
    }

    /// Whether a wave waits for an object. An autoscaler takes no time, but can hold one up.
    pub fn holds_wave(&self, id: ItemId) -> bool {
        self.durations[id] > 0 || self.app[id].can_hold_wave()
    }

    pub fn title(&self, id: ItemId) -> String {
        self.app[id].title()
    }

    pub fn critical_path_titles(&self) -> Vec<String> {
        let ids = &self.critical_path.ids;
        ids.iter().map(|&id| self.title(id)).collect()
    }
}

/// The sync that Argo CD would run on an app's input, with the waves that it has there.
fn steps_as_written(app: &App) -> Vec<Step> {
    let waves = app.by_item(|resource| resource.wave);
    plan::steps_of(app, &waves)
}

/// For each step, the objects that a new wave makes Argo CD wait for, although nothing depends on
/// them.
pub fn needless_waits(view: &View) -> Vec<Vec<ItemId>> {
    let needed = needed_nodes(view.graph);
    let mut waits = Vec::new();
    // The earliest place that the input gave anything in the steps seen so far, last to first.
    let mut earliest_written: Option<(Phase, i64)> = None;
    for step in view.plan.steps.iter().rev() {
        let earliest_in_later_steps = earliest_written;
        let mut needless = Vec::new();
        for task in &step.tasks {
            let id = task.id;
            if view.app.gate(id).is_some() {
                continue;
            }
            let resource = &view.app[id];
            let written = (step.phase, resource.wave);
            // The wait is new if something now follows the object that didn't in the input.
            // A hook is awaited in any case.
            let is_new =
                !resource.is_hook && earliest_in_later_steps.is_some_and(|later| later <= written);
            if is_new && view.holds_wave(id) && !needed.contains(&id.node()) {
                needless.push(id);
            }

            let is_in_own_wave = view.plan.waves[id] == step.wave;
            if is_in_own_wave && earliest_written.is_none_or(|earliest| written < earliest) {
                earliest_written = Some(written);
            }
        }
        waits.push(needless);
    }
    waits.reverse();
    waits
}

/// Each node that something is to wait for, or that such a node may not precede.
fn needed_nodes(graph: &Graph) -> HashSet<NodeId> {
    let mut awaited = Vec::new();
    for link in graph.links() {
        if link.order != Order::NotBefore && is_dependency(graph, &link) {
            awaited.push(link.earlier);
        }
    }
    reachable(graph, &awaited, Direction::Earlier)
}
