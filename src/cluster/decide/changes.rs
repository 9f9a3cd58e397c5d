//! The next step of each app, and what it shows meanwhile.

use std::collections::HashSet;

use super::change::{AWAITS_REFRESH, Action, Change};
use super::dependencies;
use super::view::View;
use crate::app_deps::Member;
use crate::argocd::application::{AppKey, Parents};
use crate::cluster::conditions::{ConditionType, OwnConditions};
use crate::cluster::graphs::Graphs;
use crate::cluster::operation;
use crate::cluster::store::{Record, Store};
use crate::finding::{Severity, has_errors};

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
        if operation::is_superseded(app) {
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
            let verdict = dependencies::judge(view, self.store, &self.parents, member, record);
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
