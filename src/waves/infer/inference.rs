//! From "X needs Y" to the edge that the input's own order allows, and the conflict if it allows
//! none.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use crate::finding::Severity;
use crate::graph::admit::{self, Candidate, Refusal};
use crate::graph::earliest::earliest;
use crate::graph::group::Group;
use crate::graph::{Graph, ItemId, NodeId, Order};
use crate::rules::{BuiltIn, IfBroken, Rule, RuleSet};
use crate::settings::Infer;
use crate::waves::app::App;
use crate::waves::matching::{Match, Matches, Providers, ServiceMatch, SetId};

pub struct Inference<'a> {
    pub app: &'a App,
    pub rules: &'a RuleSet,
    pub graph: Graph,
    pub conflicts: Vec<Conflict>,
    /// The edges that have been proposed, and not yet admitted.
    candidates: Vec<Candidate>,
}

impl<'a> Inference<'a> {
    pub fn new(graph: Graph, app: &'a App, rules: &'a RuleSet) -> Self {
        Self {
            app,
            rules,
            graph,
            conflicts: Vec::new(),
            candidates: Vec::new(),
        }
    }

    pub fn propose_matches<'m>(
        &mut self,
        matches: &Matches,
        chosen: impl IntoIterator<Item = &'m Match>,
    ) {
        let mut groups = Groups::new(matches);
        for Match {
            needer,
            providers,
            rule,
            if_broken,
        } in chosen
        {
            match *providers {
                Providers::One(provider) => self.follow_one(rule, *needer, provider, *if_broken),
                Providers::Set(set) => {
                    self.follow(rule, *needer, groups.of(&self.graph, set), *if_broken)
                }
            }
        }
    }

    /// Proposes edges to the workloads behind the Services that an object depends on. They are as
    /// good as declared, so hand-written waves play no part.
    pub fn propose_workloads_behind_services(&mut self, matches: &Matches) {
        let rule = &self.rules[BuiltIn::ServicePods];
        let mut groups = Groups::new(matches);
        for &ServiceMatch {
            dependent,
            workloads,
            except,
        } in &matches.behind_services
        {
            let workloads = groups.of(&self.graph, workloads);
            let if_broken = IfBroken::warn_if(except.is_none());
            let except = except.map_or(&[][..], |set| &matches.sets[set]);
            let except = workloads.positions(&self.graph, except.iter().copied());
            for run in self.runs_in_phase(rule, dependent, workloads, if_broken) {
                let nodes = workloads.cover(&mut self.graph, run, &except);
                self.propose(rule, dependent, nodes, Order::After);
            }
        }
    }

    pub fn follow_one(
        &mut self,
        rule: &Arc<Rule>,
        id: ItemId,
        provider: ItemId,
        if_broken: IfBroken,
    ) {
        self.follow(
            rule,
            id,
            &mut Group::new(&self.graph, vec![provider]),
            if_broken,
        );
    }

    /// Keeps an object from coming before those of a group that it was not before in the input.
    pub fn follow(&mut self, rule: &Arc<Rule>, id: ItemId, group: &mut Group, if_broken: IfBroken) {
        let app = self.app;
        let itself = group.positions(&self.graph, [id]);
        for run in self.runs_in_phase(rule, id, group, if_broken) {
            // `infer: full` lets a strict rule overrule hand-written waves.
            if rule.strict && app.settings.order.infer == Infer::Full {
                let nodes = group.cover(&mut self.graph, run, &itself);
                self.propose(rule, id, nodes, Order::After);
                continue;
            }
            let members = &group.members()[run.clone()];
            let own_tier =
                run.start + members.partition_point(|&other| app[other].tier < app[id].tier);
            let later_tiers =
                run.start + members.partition_point(|&other| app[other].tier <= app[id].tier);

            // Where the input had the wait that a strict rule is about, it is kept.
            let order = if rule.strict {
                Order::After
            } else {
                Order::NotBefore
            };
            let nodes = group.cover(&mut self.graph, run.start..own_tier, &itself);
            self.propose(rule, id, nodes, order);
            let nodes = group.cover(&mut self.graph, own_tier..later_tiers, &itself);
            self.propose(rule, id, nodes, Order::NotBefore);
        }
    }

    /// The parts of a group that share a phase with an object. One of a later phase is a conflict.
    fn runs_in_phase(
        &mut self,
        rule: &Arc<Rule>,
        id: ItemId,
        group: &Group,
        if_broken: IfBroken,
    ) -> Vec<Range<usize>> {
        if !self.app[id].may_move() {
            return Vec::new();
        }
        let own_phases = self.app[id].phases;
        let mut runs = Vec::new();
        for run in group.runs() {
            if run.phases.first() > own_phases.first() {
                let first = group.members()[run.positions.start];
                self.record(ConflictKind::LaterPhase, if_broken, rule, id, first.node());
            }
            if run.phases.overlaps(own_phases) {
                runs.push(run.positions);
            }
        }
        runs
    }

    pub fn propose(
        &mut self,
        rule: &Arc<Rule>,
        later: ItemId,
        earlier: impl IntoIterator<Item = NodeId>,
        order: Order,
    ) {
        for earlier in earlier {
            self.candidates.push(Candidate {
                earlier,
                later,
                order,
                rule: Arc::clone(rule),
            });
        }
    }

    /// Adds the proposed edges that can hold, and returns the objects for which one was dropped.
    pub fn admit(&mut self) -> Vec<ItemId> {
        let candidates = std::mem::take(&mut self.candidates);
        let mut dropped = Vec::new();
        for (candidate, refusal) in admit::admit(&mut self.graph, candidates) {
            let kind = match refusal {
                Refusal::Weakened => ConflictKind::Weakened,
                Refusal::Dropped => {
                    dropped.push(candidate.later);
                    ConflictKind::Dropped
                }
            };
            let if_broken = IfBroken::warn_if(!candidate.rule.guess);
            self.record(
                kind,
                if_broken,
                &candidate.rule,
                candidate.later,
                candidate.earlier,
            );
        }
        dropped
    }

    /// Like `admit`, but where the proposed edges contradict each other, those that move nothing
    /// win.
    pub fn admit_moves_last(&mut self) {
        if self.candidates.is_empty() {
            return;
        }
        let waves = earliest(&self.graph).waves;
        let is_met =
            |candidate: &Candidate| waves[candidate.earlier] <= waves[candidate.later.node()];
        let (met, moves) = std::mem::take(&mut self.candidates)
            .into_iter()
            .partition(is_met);
        for candidates in [met, moves] {
            self.candidates = candidates;
            self.admit();
        }
    }

    fn record(
        &mut self,
        kind: ConflictKind,
        if_broken: IfBroken,
        rule: &Arc<Rule>,
        needer: ItemId,
        provider: NodeId,
    ) {
        let Some(severity) = rule.severity(if_broken) else {
            return;
        };
        self.conflicts.push(Conflict {
            kind,
            severity,
            rule: Arc::clone(rule),
            needer,
            provider,
        });
    }
}

/// One group for each set of providers, so that its hubs are shared.
struct Groups<'a> {
    matches: &'a Matches,
    by_set: HashMap<SetId, Group>,
}

impl<'a> Groups<'a> {
    fn new(matches: &'a Matches) -> Self {
        Self {
            matches,
            by_set: HashMap::new(),
        }
    }

    fn of(&mut self, graph: &Graph, set: SetId) -> &mut Group {
        self.by_set
            .entry(set)
            .or_insert_with(|| Group::new(graph, self.matches.sets[set].clone()))
    }
}

pub struct Conflict {
    pub kind: ConflictKind,
    pub severity: Severity,
    pub rule: Arc<Rule>,
    pub needer: ItemId,
    pub provider: NodeId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ConflictKind {
    /// The provider ends up in a later wave, as hand-written waves may have it.
    LaterWave,
    /// The provider is in a later phase.
    LaterPhase,
    /// To wait for the provider would close a cycle, so the two share a wave.
    Weakened,
    /// Even "not before" would close one.
    Dropped,
}
