//! Edges that nobody declared.
//!
//! An app of one wave is applied with no wait for health at all. Once there is a second wave, Argo CD waits for all
//! that is left in the first, so whatever can't turn healthy alone has to move with what it needs.

mod admit;
mod claims;
mod controllers;
mod fields;
mod gates;
mod late;
mod pods;
mod rbac;
mod review;
mod rule;
mod services;
mod suppliers;
mod webhooks;

pub use review::{Doubt, review};
pub use rule::Rule;

use super::declared::Need;
use super::earliest::earliest;
use super::group::Group;
use super::{Graph, Node, Order};
use crate::app::{App, Id};
use crate::finding::Code;
use crate::settings::Infer;
use rule::rule;

/// An edge that a rule asks for.
#[derive(Clone, Copy)]
struct Wish {
    earlier: Node,
    later: Id,
    order: Order,
    rule: &'static Rule,
}

/// Whether it is worth a warning if hand-written waves or phases already break a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
enum IfBroken {
    Warn,
    Harmless,
}

impl IfBroken {
    fn warn_if(harmful: bool) -> Self {
        if harmful { Self::Warn } else { Self::Harmless }
    }
}

struct Inference<'a> {
    graph: &'a mut Graph,
    app: &'a App,
    wishes: Vec<Wish>,
    /// Objects that need something that the render doesn't show.
    unsupplied: Vec<Id>,
    /// Objects that may never turn healthy, beyond those that their kind gives away.
    doubtful: Vec<Id>,
}

/// The graph must have no loops, and gets none.
pub fn add(graph: &mut Graph, app: &App, needs: &[Need]) {
    let mut inference = Inference {
        graph,
        app,
        wishes: Vec::new(),
        unsupplied: Vec::new(),
        doubtful: Vec::new(),
    };
    let mut backends = services::Backends::new(app);
    let rights = rbac::Rights::new(app);
    fields::add(&mut inference, &mut backends);
    pods::add(&mut inference, &rights);
    let stored = claims::add_storage(&mut inference);
    controllers::add(&mut inference, &rights, &stored);
    webhooks::add(&mut inference, &mut backends);
    services::add(&mut inference, &mut backends, needs);
    inference.admit();

    let claims = claims::Consumers::new(app);
    inference.doubtful.extend(claims.unbound(app));
    let guess = |inference: &mut Inference| {
        suppliers::add(inference);
        gates::add(inference);
        late::add(inference);
    };
    // Which consumer comes first shows only once the guesses are in, yet a claim's tie to it must beat them.
    let waves = claims.has_choice().then(|| {
        let mark = inference.graph.mark();
        guess(&mut inference);
        let waves = earliest(inference.graph, app).waves;
        inference.graph.rewind(mark);
        waves
    });
    claims.tie(&mut inference, waves.as_deref());
    guess(&mut inference);
}

impl Inference<'_> {
    fn may_move(&self, id: Id) -> bool {
        self.app[id].is_applied() && !self.app[id].declared.opts_out
    }

    fn follow_one(&mut self, rule: &'static Rule, id: Id, other: Option<Id>, broken: IfBroken) {
        if let Some(other) = other {
            self.follow(rule, id, &mut Group::new(self.app, vec![other]), broken);
        }
    }

    /// Keeps an object from coming before those of a group that it was not before in the input.
    fn follow(&mut self, rule: &'static Rule, id: Id, group: &mut Group, broken: IfBroken) {
        let (app, except) = (self.app, group.positions(self.app, [id]));
        let mends = rule.strict && app.settings.order.infer == Infer::Full;
        for run in self.same_phase(rule, id, group, broken) {
            let tiers = &group.members[run.clone()];
            let own = run.start
                + tiers.partition_point(|&other| !mends && app[other].tier < app[id].tier);
            let later = run.start
                + tiers.partition_point(|&other| mends || app[other].tier <= app[id].tier);
            // Where the input had the wait that a strict rule is about, it is kept.
            for (part, strict) in [(run.start..own, rule.strict), (own..later, mends)] {
                let nodes = group.cover(self.graph, part, &except);
                self.wish(
                    rule,
                    id,
                    nodes,
                    if strict {
                        Order::After
                    } else {
                        Order::NotBefore
                    },
                );
            }
            if later < run.end && broken == IfBroken::Warn {
                self.doubt(Code::WaveHazard, rule, id, group.members[run.end - 1]);
            }
        }
    }

    /// The stretches of a group that share a phase with an object. One of a later phase is a hazard.
    fn same_phase(
        &mut self,
        rule: &'static Rule,
        id: Id,
        group: &Group,
        broken: IfBroken,
    ) -> Vec<std::ops::Range<usize>> {
        if !self.may_move(id) {
            return Vec::new();
        }
        let (own, mut runs) = (self.app[id].phases, Vec::new());
        for (phases, run) in &group.runs {
            if phases.first() > own.first() && broken == IfBroken::Warn {
                self.doubt(Code::PhaseHazard, rule, id, group.members[run.start]);
            }
            runs.extend(phases.overlaps(own).then(|| run.clone()));
        }
        runs
    }

    fn wish(
        &mut self,
        rule: &'static Rule,
        later: Id,
        nodes: impl IntoIterator<Item = Node>,
        order: Order,
    ) {
        self.wishes.extend(nodes.into_iter().map(|earlier| Wish {
            earlier,
            later,
            order,
            rule,
        }));
    }

    fn doubt(&mut self, code: Code, rule: &'static Rule, id: Id, other: Node) {
        self.graph.doubts.extend((!rule.silent).then_some(Doubt {
            code,
            rule,
            id,
            other,
        }));
    }
}
