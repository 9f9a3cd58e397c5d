//! A plan with its figures, from which every view of a plan is made.

use crate::app::plan::steps::{self, Step};
use crate::app::plan::{Plan, time};
use crate::app::{App, Outcome};
use crate::argocd;
use crate::graph::critical_path::{CriticalPath, critical_path};
use crate::graph::{ByItem, Graph, ItemId};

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
        let durations = time::durations(&outcome.app);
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
            seconds: time::estimate(steps, &self.durations),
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
pub fn steps_as_written(app: &App) -> Vec<Step> {
    let waves = app.by_item(|resource| resource.wave);
    steps::of(app, &waves)
}
