//! From the graph to a plan: the wave of each object, why it is there, and how long the sync takes.

mod checks;
mod conflicts;
mod hazards;
mod model;
pub mod steps;
pub mod time;
mod waves;

pub use model::Plan;

use super::infer::Conflict;
use super::model::App;
use crate::finding::Finding;
use crate::graph::{Graph, cause};
use crate::settings::Infer;

/// The graph must have no cycle.
#[tracing::instrument(name = "plan", skip_all)]
pub(super) fn make(
    graph: &Graph,
    app: &App,
    conflicts: &[Conflict],
    findings: &mut Vec<Finding>,
) -> Plan {
    let layout = waves::choose(graph, app);
    let waves = layout.item_waves(graph);
    let plan = Plan {
        steps: steps::of(app, &waves),
        waves,
        causes: cause::causes(graph, &layout),
    };
    if app.settings.order.infer != Infer::None {
        conflicts::report(graph, app, &layout.waves, conflicts, findings);
        hazards::report(app, &plan, findings);
    }
    if app.is_ordered() {
        checks::run(graph, app, &plan, &layout.tiers, findings);
    }
    plan
}
