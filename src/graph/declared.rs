//! The edges that users declare. None is ever dropped: one that can't hold is an error.

use std::collections::HashMap;
use std::rc::Rc;

use super::group::{FEW, Group};
use super::{Graph, Order, Reason, Role, Said};
use crate::app::declared::{Mention, Written};
use crate::app::missing::Asked;
use crate::app::resolve::{Found, Resolver};
use crate::app::{App, Id, pod};
use crate::argocd::phase::{self, Phase};
use crate::finding::{Code, Finding};
use crate::limits;
use crate::settings::Infer;

/// A declared dependency, and the objects that it matched.
pub struct Need {
    pub id: Id,
    pub on: Found,
    pub said: Rc<Said>,
}

pub fn add(graph: &mut Graph, app: &App, findings: &mut Vec<Finding>) -> Vec<Need> {
    let mut edges = Edges {
        graph,
        app,
        resolver: Resolver::new(app),
        groups: HashMap::new(),
        needs: Vec::new(),
        findings,
    };
    for (id, resource) in app.iter() {
        for written in &resource.declared.depends_on {
            let on = edges.mentioned(id, "depends on", written);
            edges.depend(Need {
                id,
                on,
                said: said("depends-on", written),
            });
        }
        for written in &resource.declared.selectors {
            let on = edges.resolver.select(&written.value);
            if on.iter().all(|&other| other == id) {
                let message = format!(
                    "{} depends on `{}`, which matches no other object",
                    resource.label, written.text
                );
                let finding = app
                    .missing(Code::MissingReference, message)
                    .about(id, written.text.clone());
                let help =
                    "a selector reads the objects' own `metadata.labels`, not those of their pods";
                edges.findings.push(
                    finding
                        .label(written.span.clone(), Some(&written.text), "")
                        .help(help),
                );
            }
            edges.depend(Need {
                id,
                on,
                said: said("depends-on-labels", written),
            });
        }
        for written in &resource.declared.installers {
            edges.depend(Need {
                id,
                on: Found::from([written.value]),
                said: said("installs-crds", written),
            });
        }
        for written in &resource.declared.same_wave_as {
            let on = edges.mentioned(id, "is to share a wave with", written);
            edges.share_wave(&Need {
                id,
                on,
                said: said("same-wave-as", written),
            });
        }
        if edges.resolver.comparisons > limits::COMPARISONS {
            let message = format!(
                "references need more than the limit of {} comparisons",
                limits::COMPARISONS
            );
            let finding = Finding::error(Code::Limit, message).at(resource.object.span());
            edges.findings.push(
                finding.help(
                    "let objects share one selector or glob, or start globs with a fixed text",
                ),
            );
            break;
        }
    }
    edges.add_gates();
    edges.add_lasts();
    edges.needs
}

fn said<T>(key: &'static str, written: &Written<T>) -> Rc<Said> {
    Rc::new(Said {
        key,
        text: written.text.clone(),
        span: written.span.clone(),
    })
}

/// The matches of one reference, with those marked `last`. It keeps the list alive, whose address is its key.
struct Matches {
    group: Group,
    lasts: Vec<Id>,
    tied: bool,
    _list: Found,
}

struct Edges<'a> {
    graph: &'a mut Graph,
    app: &'a App,
    resolver: Resolver<'a>,
    groups: HashMap<*const Id, Matches>,
    needs: Vec<Need>,
    findings: &'a mut Vec<Finding>,
}

impl Edges<'_> {
    fn mentioned(&mut self, id: Id, verb: &str, written: &Written<Mention>) -> Found {
        let who = format!("{} {verb}", self.app[id].label);
        let asked = Asked {
            who: &who,
            text: &written.text,
            span: Some(&written.span),
            from: Some(id),
        };
        let found = self
            .resolver
            .require(&written.value.reference, &asked, self.findings);
        if *found == [id] && !written.value.may_be_itself {
            let finding = Finding::error(Code::SelfReference, format!("{who} itself"));
            let help =
                "remove the reference, or give the kind and namespace of the object that you mean";
            self.findings.push(
                finding
                    .label(written.span.clone(), Some(&written.text), "")
                    .help(help)
                    .about(id, None),
            );
        }
        found
    }

    /// Runs a step on the matches of a reference. Large ones are kept, so that their hubs are shared.
    fn with_matches(&mut self, list: &Found, step: impl FnOnce(&mut Self, &mut Matches)) {
        let mut matches = self
            .groups
            .remove(&list.as_ptr())
            .unwrap_or_else(|| Matches {
                group: Group::new(self.app, list.to_vec()),
                lasts: list
                    .iter()
                    .copied()
                    .filter(|&id| self.app[id].declared.last.is_some())
                    .take(FEW)
                    .collect(),
                tied: false,
                _list: Rc::clone(list),
            });
        step(self, &mut matches);
        if list.len() > FEW {
            self.groups.insert(list.as_ptr(), matches);
        }
    }

    fn depend(&mut self, need: Need) {
        let (app, id) = (self.app, need.id);
        let start = app[id].phases.first();
        let reason = Reason::Declared(Rc::clone(&need.said));
        self.with_matches(&need.on, |edges, Matches { group, lasts, .. }| {
            let is_in_phase =
                |other: &Id| *other != id && app[*other].phases.overlaps(app[id].phases);
            let lasts: Vec<Id> = lasts.iter().copied().filter(is_in_phase).collect();
            edges
                .findings
                .extend(lasts.first().map(|&last| after_last(app, &need, last)));
            // A claim may stay Pending until a pod mounts it, so that pod can't wait for it.
            let mut mounted = if app.settings.order.infer == Infer::None {
                Vec::new()
            } else {
                pod::claims(app, id)
            };
            mounted.retain(|claim| is_in_phase(claim) && need.on.binary_search(claim).is_ok());
            mounted
                .iter()
                .for_each(|&claim| edges.graph.add(claim, id, Order::NotBefore, reason.clone()));
            let except = group.positions(app, lasts.into_iter().chain(mounted).chain([id]));

            for (phases, run) in group.runs.clone() {
                let Some(&other) = group.members[run.clone()]
                    .iter()
                    .find(|&&other| other != id)
                else {
                    continue;
                };
                match phases.first() {
                    // A selector or glob passes over a chart's test pod, as long as it matches something else.
                    None if group.members[run.end..].iter().any(|&other| other != id) => {}
                    None => edges.findings.push(never_applied(app, &need, other)),
                    // A SyncFail, test or delete hook runs after all of a sync, whatever its wave.
                    Some(_) if start.is_none() => {}
                    first if first > start => edges.findings.push(later_phase(app, &need, other)),
                    _ => {
                        let order = if phases.overlaps(app[id].phases) {
                            Order::After
                        } else {
                            Order::ByPhase
                        };
                        for node in group.cover(edges.graph, run, &except) {
                            edges.graph.add(node, id, order, reason.clone());
                        }
                    }
                }
            }
        });
        self.needs.push(need);
    }

    fn share_wave(&mut self, need: &Need) {
        let (app, id) = (self.app, need.id);
        self.with_matches(&need.on, |edges, Matches { group, tied, .. }| {
            let apart = group
                .runs
                .iter()
                .filter(|(phases, _)| !phases.overlaps(app[id].phases));
            if let Some(&other) = apart
                .flat_map(|(_, run)| &group.members[run.clone()])
                .find(|&&other| other != id)
            {
                let message = format!(
                    "{} can't share a wave with {}",
                    placed(app, id),
                    placed(app, other)
                );
                let code = if app[other].is_applied() {
                    Code::LaterPhase
                } else {
                    Code::NeverApplied
                };
                let help = "waves count within a phase; move one of them with `argocd-dag/phase`";
                return edges
                    .findings
                    .push(about(Finding::error(code, message), app, need, other).help(help));
            }
            // Once the matches share a wave, one of them stands for all.
            let count = if std::mem::replace(tied, true) {
                1
            } else {
                usize::MAX
            };
            for &other in group
                .members
                .iter()
                .filter(|&&other| other != id)
                .take(count)
            {
                edges.graph.add(
                    other,
                    id,
                    Order::NotBefore,
                    Reason::Declared(Rc::clone(&need.said)),
                );
                edges.graph.add(
                    id,
                    other,
                    Order::NotBefore,
                    Reason::Declared(Rc::clone(&need.said)),
                );
            }
        });
    }

    fn add_gates(&mut self) {
        for gate in &self.app.gates {
            let reason = |waiter| Reason::Gate(said("wait-for", waiter));
            gate.waiters.iter().for_each(|waiter| {
                self.graph
                    .add(gate.id, waiter.value, Order::After, reason(waiter))
            });
            for (&target, waiter) in gate
                .targets
                .iter()
                .zip(gate.waiters.first().into_iter().cycle())
            {
                let shares_phase = self.app[target].phases.overlaps(self.app[gate.id].phases);
                self.graph.add(
                    target,
                    gate.id,
                    if shares_phase {
                        Order::NotBefore
                    } else {
                        Order::ByPhase
                    },
                    reason(waiter),
                );
            }
        }
    }

    fn add_lasts(&mut self) {
        for phase in Phase::ALL {
            let members = || {
                self.app
                    .iter()
                    .filter(move |(_, resource)| resource.phases.contains(phase))
            };
            let mut barrier = None;
            for (id, span) in
                members().filter_map(|(id, resource)| Some((id, resource.declared.last.clone()?)))
            {
                let all = *barrier.get_or_insert_with(|| {
                    self.graph
                        .add_hub(Role::Barrier, members().map(|one| one.0))
                });
                let said = Said {
                    key: "last",
                    text: "true".to_owned(),
                    span,
                };
                self.graph
                    .add(all, id, Order::NotBefore, Reason::Declared(Rc::new(said)));
            }
        }
    }
}

/// `Job/migrate (PreSync)`
pub fn placed(app: &App, id: Id) -> String {
    let phases: Vec<&str> = app[id].phases.iter().map(Phase::name).collect();
    format!(
        "{} ({})",
        app[id].label,
        if phases.is_empty() {
            "never applied".to_owned()
        } else {
            phases.join(", ")
        }
    )
}

fn about(finding: Finding, app: &App, need: &Need, other: Id) -> Finding {
    finding
        .label(need.said.span.clone(), Some(&need.said.text), "")
        .about(need.id, app[other].label.clone())
}

fn after_last(app: &App, need: &Need, last: Id) -> Finding {
    let message = format!(
        "{} depends on {}, which is marked `last`",
        app[need.id].label, app[last].label
    );
    about(Finding::error(Code::AfterLast, message), app, need, last)
        .label(
            app[last].declared.last.clone(),
            None,
            "nothing in its phase comes after this",
        )
        .help("remove `last` or the dependency, or make the dependent a PostSync hook")
}

fn never_applied(app: &App, need: &Need, other: Id) -> Finding {
    let message = format!(
        "{} depends on {}, which a successful sync never applies",
        app[need.id].label, app[other].label
    );
    about(
        Finding::error(Code::NeverApplied, message),
        app,
        need,
        other,
    )
    .label(
        app[other].object.span(),
        None,
        format!("it has `{}`", phase::written_hook(&app[other].object)),
    )
    .help("remove the dependency, or make that object a PreSync or Sync hook")
}

fn later_phase(app: &App, need: &Need, other: Id) -> Finding {
    let message = format!(
        "{} needs {}, which runs in a later phase",
        placed(app, need.id),
        placed(app, other)
    );
    about(Finding::error(Code::LaterPhase, message), app, need, other)
        .help(phase_fixes(app, need.id, other))
}

/// How to get an object and what it needs into one phase.
pub fn phase_fixes(app: &App, id: Id, needed: Id) -> String {
    let fix = |moved: Id, to: Id| {
        let key = if app[moved].is_hook {
            "argocd-dag/phase"
        } else {
            crate::argocd::HOOK
        };
        format!(
            "give {} `{key}: {}`",
            app[moved].label,
            app[to].phases.first().map_or("Sync", Phase::name)
        )
    };
    let (first, second) = if app[id].is_hook {
        ((id, needed), (needed, id))
    } else {
        ((needed, id), (id, needed))
    };
    format!(
        "no wave can order that; {}, or {}",
        fix(first.0, first.1),
        fix(second.0, second.1)
    )
}
