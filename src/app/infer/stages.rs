//! The order in which inferred edges go in. Each stage sees the edges of those before it.

use super::conflict::Conflict;
use super::inference::Inference;
use super::{claims, gates, late, suppliers};
use crate::app::matching::Matches;
use crate::app::model::App;
use crate::graph::earliest::earliest;
use crate::graph::{Graph, ItemId};
use crate::rules::RuleSet;

pub struct Inferred {
    pub graph: Graph,
    pub conflicts: Vec<Conflict>,
}

/// The graph must have no cycle, and gets none.
#[tracing::instrument(name = "infer", skip_all)]
pub fn run(graph: Graph, app: &App, rules: &RuleSet, matches: &Matches) -> Inferred {
    let mut inference = Inference::new(graph, app, rules);
    inference.propose_matches(matches);
    inference.admit();

    let mut late = matches.late.clone();
    late.extend(claims::unbound(app));
    // Which consumer of a claim comes first shows only once the guesses are in, yet the claim's tie
    // to it must beat them. So they are made twice.
    let mut trial_waves = None;
    if claims::has_choice(app) {
        let checkpoint = inference.graph.checkpoint();
        add_guesses(&mut inference, &matches.unsupplied, &late);
        trial_waves = Some(earliest(&inference.graph).waves);
        inference.graph.rewind(checkpoint);
    }
    claims::tie_to_consumers(&mut inference, trial_waves.as_ref());
    add_guesses(&mut inference, &matches.unsupplied, &late);
    Inferred {
        graph: inference.graph,
        conflicts: inference.conflicts,
    }
}

fn add_guesses(inference: &mut Inference, unsupplied: &[ItemId], late: &[ItemId]) {
    suppliers::add(inference, unsupplied);
    gates::add(inference);
    late::add(inference, late);
}
