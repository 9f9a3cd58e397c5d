//! A plan with its figures, and the words for why an object is where it is.

use super::reach::{self, Way, is_dependency};
use super::title;
use crate::app::wait::Gate;
use crate::app::{App, Id};
use crate::argocd::{self, phase::Phase};
use crate::graph::{Graph, Link, Node, Order, Reason, Role};
use crate::pipeline::Outcome;
use crate::schedule::Plan;
use crate::schedule::cause::Cause;
use crate::schedule::order::{self, Step, Task};
use crate::schedule::time::{self, CriticalPath};
use crate::settings::ExistingWaves;

pub struct View<'a> {
    pub app: &'a App,
    pub graph: &'a Graph,
    pub plan: &'a Plan,
    /// In seconds, by id.
    pub durations: Vec<u64>,
    pub critical: CriticalPath,
}

/// The size of one schedule.
#[derive(Clone, Copy)]
pub struct Length {
    pub waves: usize,
    pub seconds: u64,
}

impl<'a> View<'a> {
    /// `None` if an error prevents a plan.
    pub fn of(outcome: &'a Outcome) -> Option<Self> {
        let (app, graph, plan) = (&outcome.app, &outcome.graph, outcome.plan.as_ref()?);
        let durations = time::durations(app);
        let mut critical = time::critical_path(graph, app, &durations);
        if critical.seconds == 0 {
            critical.ids.clear();
        }
        Some(Self {
            app,
            graph,
            plan,
            durations,
            critical,
        })
    }

    pub fn length(&self) -> Length {
        self.length_of(&self.plan.steps)
    }

    fn length_of(&self, steps: &[Step]) -> Length {
        Length {
            waves: steps.len(),
            seconds: time::estimate(steps, &self.durations),
        }
    }

    /// The sync without this tool, if the input has any waves.
    pub fn hand_written(&self) -> Option<Length> {
        (0..self.app.resources.len()).find_map(|id| self.written_wave(id))?;
        let waves: Vec<i64> = self
            .app
            .resources
            .iter()
            .map(|resource| resource.wave)
            .collect();
        let mut steps = order::steps(self.app, &waves);
        steps
            .iter_mut()
            .for_each(|step| step.tasks.retain(|task| !self.app[task.id].is_gate));
        steps.retain(|step| !step.tasks.is_empty());
        Some(self.length_of(&steps))
    }

    pub fn written_wave(&self, id: Id) -> Option<i64> {
        argocd::written_wave(&self.app[id].object)
            .filter(|_| !self.app[id].is_gate)
            .map(|(wave, _)| wave)
    }

    /// Why a task is in its step. It is empty where nothing but the default puts it there.
    pub fn why_task(&self, task: Task) -> String {
        match task.pulled_by {
            Some(user) => format!(
                "Argo CD applies it ahead of {}, its first user",
                title(&self.app[user])
            ),
            None => self.why(task.id),
        }
    }

    /// Why an object has its wave.
    pub fn why(&self, id: Id) -> String {
        let resource = &self.app[id];
        let keeps_wave =
            self.app.settings.order.existing_waves == ExistingWaves::Keep || resource.is_hook;
        match self.plan.causes[id] {
            Cause::Edge { edge, other } => {
                relation(self.app, self.graph, self.graph.link(edge), other)
            }
            Cause::Start | Cause::Delayed if resource.is_gate => {
                match self.app.gates.iter().find(|gate| gate.id == id) {
                    Some(Gate {
                        whole_app: Some(item),
                        ..
                    }) => format!("it holds the whole app for `{item}`"),
                    gate => match gate.and_then(|gate| gate.waiters.first()) {
                        Some(waiter) => {
                            format!("ahead of the first object that waits for `{}`", waiter.text)
                        }
                        None => "nothing waits for it any more".to_owned(),
                    },
                }
            }
            Cause::Start if keeps_wave && self.written_wave(id).is_some() => {
                "its hand-written wave".to_owned()
            }
            Cause::Start => String::new(),
            Cause::Pushed => "after the hand-written waves before its own".to_owned(),
            Cause::Delayed => "later than it could be, to save time".to_owned(),
        }
    }

    /// For each step, the objects that a new wave makes Argo CD wait for, although nothing depends on them.
    pub fn needless_waits(&self) -> Vec<Vec<Id>> {
        let needed = needed(self.graph);
        let mut waits = Vec::new();
        // The earliest place that the input gave anything in the later steps.
        let mut following: Option<(Phase, i64)> = None;
        for step in self.plan.steps.iter().rev() {
            let ids = || {
                step.tasks
                    .iter()
                    .map(|task| task.id)
                    .filter(|&id| !self.app[id].is_gate)
            };
            let place = |id: Id| (step.phase, self.app[id].wave);
            // A hook is awaited in any case.
            let is_new = |id: Id| {
                !self.app[id].is_hook && following.is_some_and(|following| following <= place(id))
            };
            waits.push(
                ids()
                    .filter(|&id| self.durations[id] > 0 && !needed[id] && is_new(id))
                    .collect(),
            );
            let moved = ids().filter(|&id| self.plan.waves[id] == step.wave);
            following = moved.map(place).chain(following).min();
        }
        waits.reverse();
        waits
    }
}

/// `after StatefulSet/db`, with the reason unless that is a plain `depends-on`.
pub fn relation(app: &App, graph: &Graph, link: Link, other: Id) -> String {
    let place = match (graph.role(link.earlier), link.edge.order) {
        (Role::Barrier, Order::NotBefore) => "at the end".to_owned(),
        (_, order) => format!("{} {}", order.words(), title(&app[other])),
    };
    match &link.edge.reason {
        Reason::Declared(said) if said.key == "depends-on" => place,
        reason => format!("{place}, because {}", reason.because()),
    }
}

/// What a gate waits for, as an object's annotation has it. A gate for the whole app has no such object.
pub fn awaited_by(graph: &Graph, gate: Id) -> Option<&str> {
    graph.after(gate).find_map(|link| match &link.edge.reason {
        Reason::Gate(said) => Some(said.text.as_str()),
        _ => None,
    })
}

/// For each node, whether something is to wait for it, or for an object that may not precede it.
fn needed(graph: &Graph) -> Vec<bool> {
    let strict = graph
        .links()
        .filter(|link| link.edge.order != Order::NotBefore && is_dependency(graph, link));
    let awaited: Vec<Node> = strict.map(|link| link.earlier).collect();
    reach::around(graph, &awaited, &[Way::Earlier])
}
