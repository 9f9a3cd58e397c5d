//! From the graph to a plan: the wave of each object, why it is there, and how long the sync takes.

pub mod cause;
mod checks;
mod fastest;
pub mod order;
pub mod time;
mod waves;

use crate::app::{App, Id};
use crate::finding::Finding;
use crate::graph::{Graph, infer};
use cause::Cause;
use order::Step;

pub struct Plan {
    /// The wave that each resource gets, by id.
    pub waves: Vec<i64>,
    /// Why, by id.
    pub causes: Vec<Cause>,
    /// The sync as Argo CD will run it.
    pub steps: Vec<Step>,
}

impl Plan {
    /// Whether a resource gets another wave than it had.
    pub fn moves(&self, app: &App, id: Id) -> bool {
        self.waves[id] != app[id].wave
    }
}

/// The graph must have no loops.
pub fn plan(graph: &Graph, app: &App, findings: &mut Vec<Finding>) -> Plan {
    let mut layout = waves::choose(graph, app);
    let causes = cause::of_all(graph, app, &layout);
    let steps = order::steps(app, &layout.waves);
    let mut awaited = vec![false; app.resources.len()];
    for (_, step) in steps
        .iter()
        .enumerate()
        .filter(|&(at, _)| order::is_awaited(app, &steps, at))
    {
        step.tasks.iter().for_each(|task| awaited[task.id] = true);
    }
    infer::review(graph, app, &layout.waves, &awaited, findings);
    layout.waves.truncate(app.resources.len());
    let plan = Plan {
        steps,
        waves: layout.waves,
        causes,
    };
    checks::run(graph, app, &plan, &layout.tiers, findings);
    plan
}
