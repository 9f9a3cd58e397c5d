//! What to write to each Application. It is a pure function of the store and the graphs.

use std::collections::{HashMap, HashSet};

use super::store::{Graphs, Record, Store, Tick};
use crate::app_deps::{AppGraph, Member, Visit};
use crate::argocd::application::{AppKey, Parent, Parents};
use crate::cluster::live_app::{self, ConditionType, LiveApp, OwnConditions};
use crate::finding::{Severity, has_errors};
use crate::graph::ByItem;

/// This message names no app. Which refreshes are due depends on when a controller started, and two
/// that disagreed on a message would overwrite each other's without end.
pub const AWAITS_REFRESH: &str = "Waits for Argo CD to refresh it and its dependencies";

/// What the controller does to an app. The more urgent sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    Sync,
    /// Take the refusal away and refresh, to see whether Argo CD still wants the sync.
    Recheck,
    Refresh,
    /// End a sync that would retry an old revision.
    Terminate,
    ApproveDeletion,
}

#[derive(Debug)]
pub struct Change<'a> {
    pub app: &'a LiveApp,
    pub action: Option<Action>,
    /// All the conditions of the controller that the app is to have.
    pub own_conditions: OwnConditions,
}

/// The changes to make: at most one for each app, the most urgent first. At rest there are none.
pub fn decide<'a>(store: &'a Store, graphs: &'a Graphs) -> Vec<Change<'a>> {
    let mut decider = Decider {
        store,
        parents: Parents::new(store.records().map(|record| &record.app.application)),
        stale: HashSet::new(),
    };
    let mut changes = Vec::new();
    for graph in graphs.graphs() {
        let view = View::new(graph, store);
        for member in graph.members() {
            let Some(record) = view.record(member) else {
                continue;
            };
            let Next { action, wait } = decider.next(&view, member, record);
            let (error, warning) = (
                member.summary(Severity::Error),
                member.summary(Severity::Warning),
            );
            changes.push(Change {
                app: &record.app,
                action,
                own_conditions: OwnConditions {
                    wait,
                    error,
                    warning,
                },
            });
        }
    }
    for change in &mut changes {
        // A refresh that is under way may be too old, but a second can't be told from it.
        if decider.stale.contains(change.app.key()) && !change.app.is_refreshing() {
            change.action.get_or_insert(Action::Refresh);
        }
    }
    changes.retain(|change| change.action.is_some() || !is_shown(change));
    changes.sort_by_key(|change| (change.action.is_none(), change.action));
    changes
}

fn is_shown(change: &Change) -> bool {
    ConditionType::ALL.into_iter().all(|condition_type| {
        let shown = change
            .app
            .condition_type(condition_type)
            .map(|condition| condition.message.as_str());
        shown == change.own_conditions.get(condition_type)
    })
}

#[derive(Default)]
struct Next {
    action: Option<Action>,
    wait: Option<String>,
}

impl Next {
    fn action(action: Action) -> Self {
        Self {
            action: Some(action),
            wait: None,
        }
    }

    fn wait(message: impl Into<String>) -> Self {
        Self {
            action: None,
            wait: Some(message.into()),
        }
    }
}

struct Decider<'a> {
    store: &'a Store,
    parents: Parents<'a>,
    /// The apps that some dependent needs refreshed. One refresh serves them all.
    stale: HashSet<&'a AppKey>,
}

impl<'a> Decider<'a> {
    fn next(&mut self, view: &View<'a>, member: &Member, record: &Record) -> Next {
        let app = &record.app;
        if app.is_being_deleted() {
            if !member.deletes_in_order || app.is_deletion_approved() {
                return Next::default();
            }
            let Some(dependent) = view.remaining_dependent(member) else {
                return Next::action(Action::ApproveDeletion);
            };
            let name = dependent.app.key().seen_from(app.key());
            return Next::wait(format!(
                "Waits for {name}, which depends on it, to be deleted"
            ));
        }
        if live_app::is_superseded(app) {
            return Next::action(Action::Terminate);
        }
        if !app.wants_sync() {
            // A recheck has taken the refusal away, and it may be about to come back.
            let is_undecided = app.is_refreshing() && app.operation.is_none();
            let shown = app
                .condition_type(ConditionType::Wait)
                .filter(|_| is_undecided);
            return Next {
                action: None,
                wait: shown.map(|condition| condition.message.clone()),
            };
        }

        let mut ready_since = 0;
        if app.can_be_held() {
            if has_errors(&member.findings) {
                return Next::wait("Waits until what `DependencyError` reports is mended");
            }
            let verdict = judge(view, self.store, &self.parents, member, record);
            self.stale
                .extend(verdict.stale.iter().map(|record| record.app.key()));
            if let Some(obstacle) = verdict.obstacle {
                return Next::wait(obstacle);
            }
            if !verdict.stale.is_empty() {
                return Next::wait(AWAITS_REFRESH);
            }
            ready_since = verdict.ready_since;
        }
        if app.is_refreshing() {
            return Next::wait(AWAITS_REFRESH);
        }
        // While it waited, its commit may have been reverted, or a deny window may have opened.
        if record.rechecked > record.target_since.max(ready_since) {
            return Next::action(Action::Sync);
        }
        Next {
            action: Some(Action::Recheck),
            ..Next::wait(AWAITS_REFRESH)
        }
    }
}

#[derive(Default)]
struct Verdict<'a> {
    /// The message about the nearest app that is in the way.
    pub obstacle: Option<String>,
    /// The apps whose status may be older than the dependent's revision.
    pub stale: Vec<&'a Record>,
    /// When the last of the dependencies became ready.
    pub ready_since: Tick,
}

fn judge<'a>(
    view: &View<'a>,
    store: &'a Store,
    parents: &Parents<'a>,
    member: &Member,
    dependent: &Record,
) -> Verdict<'a> {
    let name = |other: &Record| other.app.key().seen_from(dependent.app.key());
    let mut verdict = Verdict::default();
    for dependency in view.dependencies(member) {
        verdict.ready_since = verdict.ready_since.max(dependency.ready_since);
        // A dependency that is not ready is refreshed too, since the new commit may be what mends
        // it.
        if !is_fresh(dependency, dependent) {
            verdict.stale.push(dependency);
        }
        if verdict.obstacle.is_none()
            && let Some(reason) = dependency.app.why_not_ready()
        {
            verdict.obstacle = Some(format!("Waits for {}, which {reason}", name(dependency)));
        }

        let mut child = dependency;
        for Parent {
            app, has_applied, ..
        } in parents.ancestors(dependency.app.key())
        {
            let Some(parent) = store.get(app.key()) else {
                break;
            };
            if !has_applied
                && verdict.obstacle.is_none()
                && is_stuck_on(view, parents, member, parent)
            {
                break;
            }
            if !is_fresh(parent, dependent) {
                verdict.stale.push(parent);
            }
            if verdict.obstacle.is_none() {
                let reason = match parent.app.why_status_is_stale() {
                    Some(reason) => Some(reason.to_string()),
                    None if has_applied => None,
                    None => Some(format!("has yet to apply the spec of {}", name(child))),
                };
                verdict.obstacle =
                    reason.map(|reason| format!("Waits for {}, which {reason}", name(parent)));
            }
            child = parent;
        }
    }

    // An app whose resources are not listed yet may turn out to bring what this app needs.
    if verdict.obstacle.is_none()
        && member.infers
        && let Some(newcomer) = view.newcomers.get(dependent.app.spec.destination.cluster())
    {
        let name = name(newcomer);
        verdict.obstacle = Some(format!("Waits for Argo CD to list the resources of {name}"));
    }
    verdict
}

/// Whether a parent can apply nothing more until the dependent has synced, so that to wait for it
/// would hang both. It may be held itself, or be in a sync that a newer commit can't replace.
fn is_stuck_on(view: &View, parents: &Parents, dependent: &Member, parent: &Record) -> bool {
    let (parent, awaited) = (&parent.app, parent.app.awaited_children());
    if !parent.wants_sync() && awaited.is_empty() {
        return false;
    }
    view.with_dependents(dependent).any(|waiter| {
        let key = waiter.app.key();
        (parent.wants_sync() && key == parent.key())
            || awaited.contains(key)
            || parents
                .ancestors(key)
                .iter()
                .any(|above| awaited.contains(above.app.key()))
    })
}

/// Whether an app's status takes in every commit up to the dependent's.
fn is_fresh(other: &Record, dependent: &Record) -> bool {
    let known = &dependent.app.revisions;
    other.refreshed > dependent.target_since
        || other
            .app
            .revisions
            .iter()
            .all(|it| !it.revision.is_empty() && known.contains(it))
}

struct View<'a> {
    graph: &'a AppGraph,
    records: ByItem<Option<&'a Record>>,
    /// For each destination cluster, an app whose resources Argo CD has not listed yet.
    pub newcomers: HashMap<&'a str, &'a Record>,
}

impl<'a> View<'a> {
    pub fn new(graph: &'a AppGraph, store: &'a Store) -> Self {
        let records: ByItem<_> = graph
            .members()
            .map(|member| store.get(&member.key))
            .collect();
        let mut newcomers = HashMap::new();
        for &record in records.iter().flatten() {
            let app = &record.app;
            if app.status.sync.status.is_empty()
                && !app.skips_reconcile()
                && !app.is_being_deleted()
            {
                newcomers
                    .entry(app.spec.destination.cluster())
                    .or_insert(record);
            }
        }
        Self {
            graph,
            records,
            newcomers,
        }
    }

    pub fn record(&self, member: &Member) -> Option<&'a Record> {
        self.records[member.id]
    }

    /// What an app depends on, nearest first. It leaves out what lies behind an app that is held,
    /// since that one is in the way and looks after the rest itself.
    pub fn dependencies(&self, app: &Member) -> Vec<&'a Record> {
        let mut dependencies = Vec::new();
        self.graph.walk_dependencies(app, |member| {
            let record = self.record(member);
            dependencies.extend(record);
            if record.is_some_and(|record| record.app.wants_sync()) {
                Visit::NoFurther
            } else {
                Visit::Through
            }
        });
        dependencies
    }

    /// An app, and all that depend on it at any distance.
    pub fn with_dependents(&self, app: &Member) -> impl Iterator<Item = &'a Record> {
        let members = self.graph.with_dependents(app);
        members.filter_map(|member| self.record(member))
    }

    /// An app that still needs one which is being deleted. The apps of a cycle can only go together.
    pub fn remaining_dependent(&self, app: &Member) -> Option<&'a Record> {
        let remains = |other: &Member| {
            self.record(other).is_some_and(|record| {
                !self.graph.share_cycle(app, other) || !record.app.is_being_deleted()
            })
        };
        self.record(self.graph.find_dependent(app, remains)?)
    }
}
