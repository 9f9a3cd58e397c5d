//! The order in which inferred edges go in. Each stage sees the edges of those before it.

use super::inference::{Conflict, Inference};
use super::{placement, suppliers};
use crate::graph::earliest::earliest;
use crate::graph::{Graph, ItemId};
use crate::rules::RuleSet;
use crate::waves::app::App;
use crate::waves::matching::{Match, Matches};

pub struct Inferred {
    pub graph: Graph,
    pub conflicts: Vec<Conflict>,
}

/// Adds the inferred edges. The graph must have no cycle, and gets none.
#[tracing::instrument(name = "infer", skip_all)]
pub fn run(graph: Graph, app: &App, rules: &RuleSet, matches: &Matches) -> Inferred {
    let mut inference = Inference::new(graph, app, rules);
    let (cautious, certain): (Vec<&Match>, Vec<&Match>) = matches
        .met
        .iter()
        .partition(|found| suppliers::is_cautious(found));
    inference.propose_matches(matches, certain);
    inference.propose_workloads_behind_services(matches);
    inference.admit();

    let mut late = matches.late.clone();
    late.extend(placement::unbound_claims(app));
    // A claim's edge to its first consumer must win over the guessed edges, but which consumer is
    // first shows only once those are in. So the guesses are made twice.
    let mut trial_waves = None;
    if placement::has_shared_claim(app) {
        let checkpoint = inference.graph.checkpoint();
        let conflict_count = inference.conflicts.len();
        add_guesses(&mut inference, matches, &cautious, &late);
        trial_waves = Some(earliest(&inference.graph).waves);
        inference.graph.rewind(checkpoint);
        inference.conflicts.truncate(conflict_count);
    }
    placement::tie_to_consumers(&mut inference, trial_waves.as_ref());
    add_guesses(&mut inference, matches, &cautious, &late);
    Inferred {
        graph: inference.graph,
        conflicts: inference.conflicts,
    }
}

fn add_guesses(inference: &mut Inference, matches: &Matches, cautious: &[&Match], late: &[ItemId]) {
    inference.propose_matches(matches, &matches.guessed);
    inference.admit_moves_last();
    suppliers::add_for_routes(inference, matches, cautious);
    suppliers::add(inference, &matches.unsupplied);
    placement::add_gate_prerequisites(inference, matches);
    placement::put_last(inference, late);
}
