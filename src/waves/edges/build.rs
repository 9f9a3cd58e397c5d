//! Turns each declaration into edges.

use std::collections::HashMap;
use std::sync::Arc;

use super::dependency::{self, Dependency};
use super::messages;
use crate::argocd::phase::Phase;
use crate::declare::declarations::{Mention, Written};
use crate::declare::key::Key;
use crate::finding::Finding;
use crate::graph::cycle::{self, Cycle};
use crate::graph::group::{FEW, Group};
use crate::graph::{Graph, ItemId, Order, Origin, Reason, Role};
use crate::k8s::selector::Selector;
use crate::limits;
use crate::settings::{Infer, OrderApps};
use crate::waves::app::App;
use crate::waves::resolve::{Found, FoundKey, Question, Resolver};

pub struct DeclaredEdges {
    pub graph: Graph,
    /// What `depends-on`, `depends-on-labels` and `installs-crds` matched.
    pub dependencies: Vec<Dependency>,
    pub cycles: Vec<Cycle>,
}

#[tracing::instrument(name = "declared", skip_all)]
pub fn declared(app: &App, findings: &mut Vec<Finding>) -> DeclaredEdges {
    let mut builder = Builder {
        app,
        graph: Graph::new(app.graph_items()),
        resolver: Resolver::new(&app.catalog, app.settings.order.missing_refs),
        shared: HashMap::new(),
        dependencies: Vec::new(),
        findings,
    };
    for (id, resource) in app.catalog.iter() {
        builder.add_declarations(id);
        if builder.resolver.comparisons() > limits::COMPARISONS {
            builder
                .findings
                .push(messages::too_many_comparisons(resource.object.span()));
            break;
        }
    }
    let Builder {
        mut graph,
        dependencies,
        ..
    } = builder;
    add_gates(&mut graph, app);
    add_lasts(&mut graph, app);

    let cycles = cycle::find(&graph);
    findings.extend(
        cycles
            .iter()
            .map(|cycle| messages::report_cycles(&graph, app, cycle)),
    );
    if app.settings.order.order_apps == OrderApps::Controller && cycles.is_empty() {
        let by_waves = dependency::hand_over(&mut graph, app, &dependencies, findings);
        dependency::report_unchecked(app, &by_waves, findings);
    } else {
        dependency::report_unchecked(app, &dependencies, findings);
    }
    DeclaredEdges {
        graph,
        dependencies,
        cycles,
    }
}

struct Builder<'a> {
    app: &'a App,
    graph: Graph,
    resolver: Resolver<'a>,
    /// The long lists of matches seen so far, so that equal references share their hubs.
    shared: HashMap<FoundKey, Targets>,
    dependencies: Vec<Dependency>,
    findings: &'a mut Vec<Finding>,
}

/// What is known of the matches of one reference.
struct Targets {
    /// The matches. Holding them keeps their `FoundKey` valid.
    found: Found,
    group: Group,
    /// The first few matches that are marked `last`.
    lasts: Vec<ItemId>,
    /// Whether `same-wave-as` has already put them all in one wave.
    share_a_wave: bool,
}

impl Builder<'_> {
    fn add_declarations(&mut self, dependent: ItemId) {
        let resource = &self.app[dependent];
        for mention in &resource.declared.depends_on {
            let on = self.resolve(dependent, "depends on", mention);
            let origin = Origin::of(Key::DependsOn, mention);
            self.depend(Dependency::new(dependent, on, origin), Reason::Declared);
        }
        for selector in &resource.declared.selectors {
            let on = self.select(dependent, selector);
            let origin = Origin::of(Key::DependsOnLabels, selector);
            self.depend(Dependency::new(dependent, on, origin), Reason::Declared);
        }
        for installer in &resource.implied.installers {
            let on = Found::new(vec![installer.id]);
            let origin = Origin::of(Key::InstallsCrds, &installer.crd);
            self.depend(Dependency::new(dependent, on, origin), Reason::Implied);
        }
        for mention in &resource.declared.same_wave_as {
            let on = self.resolve(dependent, "is to share a wave with", mention);
            let origin = Origin::of(Key::SameWaveAs, mention);
            let mut targets = self.take_targets(&on);
            self.share_wave(&Dependency::new(dependent, on, origin), &mut targets);
            self.keep_targets(targets);
        }
    }

    fn resolve(&mut self, id: ItemId, verb: &str, mention: &Written<Mention>) -> Found {
        let resource = &self.app[id];
        let question = Question {
            lead_in: &format!("{} {verb}", resource.label),
            text: &mention.text,
            span: Some(&mention.span),
            asker: Some(id),
        };
        let found = self
            .resolver
            .require(&mention.reference(), &question, self.findings);
        if *found == [id] && !mention.value.may_be_itself {
            self.findings
                .push(messages::self_reference(resource, &question));
        }
        found
    }

    fn select(&mut self, id: ItemId, selector: &Written<Selector>) -> Found {
        let found = self.resolver.select(&selector.value);
        if found.iter().all(|&other| other == id) {
            let severity = self.resolver.missing_severity;
            self.findings
                .push(messages::selects_nothing(&self.app[id], selector, severity));
        }
        found
    }

    fn take_targets(&mut self, found: &Found) -> Targets {
        if let Some(targets) = self.shared.remove(&found.key()) {
            return targets;
        }
        let lasts = found
            .iter()
            .copied()
            .filter(|&id| self.app[id].last().is_some());
        Targets {
            found: found.clone(),
            group: Group::new(&self.graph, found.to_vec()),
            lasts: lasts.take(FEW).collect(),
            share_a_wave: false,
        }
    }

    fn keep_targets(&mut self, targets: Targets) {
        if targets.found.len() > FEW {
            self.shared.insert(targets.found.key(), targets);
        }
    }

    fn depend(&mut self, dependency: Dependency, reason: fn(Arc<Origin>) -> Reason) {
        if dependency.on.is_empty() {
            return;
        }
        let reason = reason(Arc::clone(&dependency.origin));
        let mut targets = self.take_targets(&dependency.on);
        let exceptions = self.exceptions(&dependency, &targets, &reason);
        self.follow(&dependency, &mut targets.group, exceptions, &reason);
        self.keep_targets(targets);
        self.dependencies.push(dependency);
    }

    /// Deals with the matches that the dependent can't be after, and returns them.
    fn exceptions(
        &mut self,
        dependency: &Dependency,
        targets: &Targets,
        reason: &Reason,
    ) -> Vec<ItemId> {
        let (app, id) = (self.app, dependency.dependent);
        let shares_phase =
            |other: ItemId| other != id && app[other].phases.overlaps(app[id].phases);
        let mut exceptions: Vec<ItemId> = targets
            .lasts
            .iter()
            .copied()
            .filter(|&last| shares_phase(last))
            .collect();
        if let Some(&last) = exceptions.first() {
            self.findings
                .push(messages::after_last(app, dependency, last));
        }
        // A claim may stay Pending until a pod mounts it, so that pod can't wait for it.
        if app.settings.order.infer != Infer::None {
            for &claim in app.claims.mounted_by(id) {
                if shares_phase(claim) && dependency.on.has(claim) {
                    self.graph
                        .add(claim.node(), id.node(), Order::NotBefore, reason.clone());
                    exceptions.push(claim);
                }
            }
        }
        exceptions.push(id);
        exceptions
    }

    fn follow(
        &mut self,
        dependency: &Dependency,
        group: &mut Group,
        exceptions: Vec<ItemId>,
        reason: &Reason,
    ) {
        let (app, id) = (self.app, dependency.dependent);
        let own_phases = app[id].phases;
        let except = group.positions(&self.graph, exceptions);
        for run in group.runs() {
            let Some(other) = dependency.first_other(&group.members()[run.positions.clone()])
            else {
                continue;
            };
            if run.phases.is_empty() {
                // A selector or glob passes over a chart's test pod, as long as it matches
                // something else.
                if dependency
                    .first_other(&group.members()[run.positions.end..])
                    .is_none()
                {
                    self.findings
                        .push(messages::never_applied(app, dependency, other));
                }
                continue;
            }
            // A SyncFail, test or delete hook runs after all of a sync, whatever its wave.
            if own_phases.is_empty() {
                continue;
            }
            if run.phases.first() > own_phases.first() {
                self.findings
                    .push(messages::later_phase(app, dependency, other));
                continue;
            }
            let order = if run.phases.overlaps(own_phases) {
                Order::After
            } else {
                Order::ByPhase
            };
            for node in group.cover(&mut self.graph, run.positions, &except) {
                self.graph.add(node, id.node(), order, reason.clone());
            }
        }
    }

    fn share_wave(&mut self, dependency: &Dependency, targets: &mut Targets) {
        let (app, id) = (self.app, dependency.dependent);
        let members = targets.group.members();
        for run in targets.group.runs() {
            if !run.phases.overlaps(app[id].phases)
                && let Some(other) = dependency.first_other(&members[run.positions])
            {
                self.findings
                    .push(messages::no_shared_phase(app, dependency, other));
                return;
            }
        }
        let reason = Reason::Declared(Arc::clone(&dependency.origin));
        for &other in members.iter().filter(|&&other| other != id) {
            self.graph
                .add(other.node(), id.node(), Order::NotBefore, reason.clone());
            self.graph
                .add(id.node(), other.node(), Order::NotBefore, reason.clone());
            // Once the matches share a wave, one of them stands for all.
            if targets.share_a_wave {
                break;
            }
        }
        targets.share_a_wave = true;
    }
}

fn add_gates(graph: &mut Graph, app: &App) {
    let mut demanded: Vec<_> = app
        .gates
        .iter()
        .filter_map(|gate| Some((gate, gate.demand.as_ref()?)))
        .collect();
    // The ids of gates depend on which of them an earlier render made, so sort by target instead.
    demanded.sort_by_key(|(_, demand)| (&demand.target, demand.phase));
    for (gate, demand) in demanded {
        for waiter in &demand.waiters {
            let reason = Reason::Gate(Arc::clone(&waiter.origin));
            graph.add(gate.id.node(), waiter.id.node(), Order::After, reason);
        }
        let Some(first_waiter) = demand.waiters.first() else {
            continue;
        };
        for &prerequisite in &demand.prerequisites {
            let shares_phase = app[prerequisite].phases.overlaps(gate.job.phases);
            let order = if shares_phase {
                Order::NotBefore
            } else {
                Order::ByPhase
            };
            let reason = Reason::Gate(Arc::clone(&first_waiter.origin));
            graph.add(prerequisite.node(), gate.id.node(), order, reason);
        }
    }
}

fn add_lasts(graph: &mut Graph, app: &App) {
    for phase in Phase::ALL {
        let members = || {
            app.items()
                .filter(move |(_, resource)| resource.phases.contains(phase))
        };
        let mut barrier = None;
        for (id, resource) in members() {
            let Some(span) = resource.last() else {
                continue;
            };
            let origin = Arc::new(Origin {
                key: Key::Last,
                text: "true".to_owned(),
                span: span.clone(),
            });
            let reason = match resource.declared.last {
                Some(_) => Reason::Declared(origin),
                None => Reason::Implied(origin),
            };
            let barrier = *barrier
                .get_or_insert_with(|| graph.add_hub(Role::Barrier, members().map(|(id, _)| id)));
            graph.add(barrier, id.node(), Order::NotBefore, reason);
        }
    }
}
