//! The next step of each app, and what it shows meanwhile.

use std::collections::HashSet;

use super::change::{AWAITS_REFRESH, Change, Step};
use super::dependencies;
use super::view::View;
use crate::app_deps::Member;
use crate::argocd::application::{AppKey, Parents};
use crate::cluster::conditions::{Notice, Notices};
use crate::cluster::links::Links;
use crate::cluster::operation;
use crate::cluster::store::{Record, Store};
use crate::finding::{Severity, has_errors};

/// The changes to make: at most one for each app, the most urgent first. At rest there are none.
pub fn decide<'a>(store: &'a Store, links: &'a Links) -> Vec<Change<'a>> {
    let mut decider = Decider {
        store,
        parents: Parents::new(store.records().map(|record| &record.app.application)),
        stale: HashSet::new(),
    };
    let mut changes = Vec::new();
    for graph in links.graphs() {
        let view = View::new(graph, store);
        for member in graph.members() {
            let Some(record) = view.record(member) else {
                continue;
            };
            let Next { step, wait } = decider.next(&view, member, record);
            let (error, warning) = (
                member.summary(Severity::Error),
                member.summary(Severity::Warning),
            );
            changes.push(Change {
                app: &record.app,
                step,
                notices: Notices {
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
            change.step.get_or_insert(Step::Refresh);
        }
    }
    changes.retain(|change| change.step.is_some() || !is_shown(change));
    changes.sort_by_key(|change| (change.step.is_none(), change.step));
    changes
}

fn is_shown(change: &Change) -> bool {
    Notice::ALL.into_iter().all(|notice| {
        let shown = change
            .app
            .notice(notice)
            .map(|condition| condition.message.as_str());
        shown == change.notices.get(notice)
    })
}

#[derive(Default)]
struct Next {
    step: Option<Step>,
    wait: Option<String>,
}

impl Next {
    fn step(step: Step) -> Self {
        Self {
            step: Some(step),
            wait: None,
        }
    }

    fn wait(message: impl Into<String>) -> Self {
        Self {
            step: None,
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
                return Next::step(Step::ApproveDeletion);
            };
            let name = dependent.app.key().seen_from(app.key());
            return Next::wait(format!(
                "Waits for {name}, which depends on it, to be deleted"
            ));
        }
        if operation::is_superseded(app) {
            return Next::step(Step::Terminate);
        }
        if !app.wants_sync() {
            // A recheck has taken the refusal away, and it may be about to come back.
            let is_undecided = app.is_refreshing() && app.operation.is_none();
            let shown = app.notice(Notice::Wait).filter(|_| is_undecided);
            return Next {
                step: None,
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
            return Next::step(Step::Sync);
        }
        Next {
            step: Some(Step::Recheck),
            ..Next::wait(AWAITS_REFRESH)
        }
    }
}
