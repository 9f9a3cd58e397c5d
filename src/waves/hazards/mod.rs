//! What would hang or fail a sync, or is not what its author meant. It shows once the waves are
//! known.
//!
//! A warning must be true: whoever reads it would change something. What is merely possible is a
//! note.

mod failures;
pub mod finalizers;
mod hangs;
mod idle_waves;
mod moves;
mod needs;
pub mod refusals;

use super::app::App;
use super::infer::Conflict;
use super::matching::Matches;
use super::plan::{self, Plan};
use crate::finding::Finding;
use crate::graph::Graph;
use crate::settings::Infer;

#[tracing::instrument(name = "hazards", skip_all)]
pub fn find(
    app: &App,
    graph: &Graph,
    plan: &Plan,
    matches: &Matches,
    conflicts: &[Conflict],
) -> Vec<Finding> {
    let mut findings = Vec::new();
    let is_awaited = plan::awaited_items(app, &plan.steps);
    if app.settings.order.infer != Infer::None {
        let broken = needs::broken_needs(app, graph, plan, matches, conflicts);
        let conflicts = conflicts.iter().chain(&broken);
        needs::report_conflicts(graph, app, &plan.layout.waves, conflicts, &mut findings);
        hangs::report_unbound_claims(app, plan, &is_awaited, &mut findings);
        hangs::report_never_healthy(app, graph, plan, &is_awaited, &mut findings);
        failures::report_unknown_kinds(app, matches, &mut findings);
    }
    hangs::report_own_gates(app, &mut findings);
    failures::report_lasting_hooks(app, &mut findings);
    failures::report_immutable_jobs(app, &mut findings);
    idle_waves::report(app, graph, plan, &mut findings);
    if app.is_ordered() {
        moves::report_moves(graph, app, plan, &mut findings);
        moves::report_reversals(app, graph, plan, &mut findings);
    }
    findings
}
