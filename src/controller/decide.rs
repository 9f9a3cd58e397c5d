//! What to write to each Application. It is a pure function of the store, the graphs and the time.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::demand::Want;
use super::prerequisites::{Prerequisites, Wait};
use super::record::Record;
use super::refresh::{Reset, rewound_revisions};
use super::store::{Graphs, Store};
use super::view::View;
use super::warnings::warning;
use crate::app_deps::Member;
use crate::argocd::application::{AppKey, DELETION_APPROVED, Parents};
use crate::cluster::conditions::{ConditionType, WaitReason, WaitState, is_refusal};
use crate::cluster::live_app::{self, LiveApp};
use crate::finding::Severity;

/// The first pause before something that failed is tried again. Git is often away for seconds.
const SHORT_PAUSE: Duration = Duration::from_secs(4);
/// The first pause before an app is refreshed that is merely slow, in case a commit has mended it.
const LONG_PAUSE: Duration = Duration::from_secs(30);

/// What the controller does to an app. The more urgent sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    Sync,
    /// Refresh it so that Argo CD says whether it wants a sync.
    Recheck,
    Refresh,
    /// End a sync that would retry an old revision.
    Terminate,
    ApproveDeletion,
}

#[derive(Default)]
pub struct Decision<'a> {
    /// At most one for each app, the most urgent first. At rest there are none.
    pub changes: Vec<Change<'a>>,
    /// The held apps that have something in their way, for [`Store::block`].
    pub blocked: Vec<AppKey>,
    pub sets_to_refresh: HashSet<AppKey>,
    /// When there is next something to do, if nothing happens until then.
    pub next_time: Option<Instant>,
}

#[derive(Debug)]
pub struct Change<'a> {
    pub app: &'a LiveApp,
    pub action: Option<Action>,
    /// The revisions that a sync applies.
    pub revisions: &'a [String],
    /// What it changes in the status, if the action is a recheck.
    pub reset: Option<Reset<'a>>,
    /// Why it waits, if it does.
    pub reason: Option<WaitReason>,
    /// All the conditions of the controller that the app is to have, with their messages.
    pub conditions: Vec<(ConditionType, String)>,
}

pub fn decide<'a>(store: &'a Store, graphs: &'a Graphs, now: Instant) -> Decision<'a> {
    let mut decider = Decider {
        store,
        now,
        parents: Parents::new(store.records().map(|record| &record.app.application)),
        to_refresh: HashSet::new(),
        decision: Decision::default(),
    };
    let mut changes = Vec::new();
    for graph in graphs.graphs() {
        let view = View::new(graph, store);
        for member in graph.members() {
            if let Some(record) = view.record(member) {
                let next = decider.next(&view, member, record);
                changes.push(Change::new(store, &decider.parents, member, record, next));
            }
        }
    }
    for change in &mut changes {
        // A refresh that is under way may be too old, but a second can't be told from it.
        if decider.to_refresh.contains(change.app.key()) && !change.app.is_refreshing() {
            // A held app's refresh also shows whether it still wants its sync.
            let is_held = change.reason.is_some() && !change.app.is_being_deleted();
            let refresh = if is_held {
                Action::Recheck
            } else {
                Action::Refresh
            };
            change.action.get_or_insert(refresh);
        }
        if change.action == Some(Action::Recheck) {
            let record = store.get(change.app.key());
            change.reset = record.and_then(|it| it.refreshes.reset(&it.app));
        }
    }
    changes.retain(|change| change.action.is_some() || !change.is_shown());
    changes.sort_by_key(|change| (change.action.is_none(), change.action));
    Decision {
        changes,
        ..decider.decision
    }
}

impl<'a> Change<'a> {
    fn new(
        store: &Store,
        parents: &Parents,
        member: &Member,
        record: &'a Record,
        next: Next<'a>,
    ) -> Self {
        let app = &record.app;
        let mut conditions = Vec::new();
        let reason = next.wait.as_ref().map(|wait| wait.reason);
        if let Some(wait) = next.wait {
            let state = WaitState {
                reason: wait.reason,
                waits_for: wait.waits_for.map(AppKey::to_string),
                revisions: wanted_revisions(record),
            };
            let state = serde_json::to_string(&state).expect("it has only strings");
            conditions.push((ConditionType::Wait, wait.message));
            conditions.push((ConditionType::State, state));
        }
        let error = member.summary(Severity::Error);
        conditions.extend(error.map(|message| (ConditionType::Error, message)));
        let warning = warning(store, parents, member, record);
        conditions.extend(warning.map(|message| (ConditionType::Warning, message)));
        Self {
            app,
            action: next.action,
            revisions: next.revisions,
            reset: None,
            reason,
            conditions,
        }
    }

    fn is_shown(&self) -> bool {
        let is_as_wanted = |condition_type| {
            let shown = self.app.condition_type(condition_type);
            let wanted = self.conditions.iter().find(|it| it.0 == condition_type);
            shown.map(|it| &it.message) == wanted.map(|it| &it.1)
        };
        !self.app.status.conditions.iter().any(is_refusal)
            && ConditionType::ALL.into_iter().all(is_as_wanted)
    }
}

/// During a recheck the status may have the revisions of the last sync.
fn wanted_revisions(record: &Record) -> Vec<String> {
    let app = &record.app;
    if app.is_being_deleted() {
        return Vec::new();
    }
    let may_be_rewound =
        record.refreshes.is_left_rewound || (app.is_refreshing() && app.has_generate_paths());
    match app.wait_state().filter(|_| may_be_rewound) {
        Some(shown) => shown.revisions,
        None => app.revisions().to_vec(),
    }
}

#[derive(Default)]
struct Next<'a> {
    action: Option<Action>,
    revisions: &'a [String],
    wait: Option<Wait<'a>>,
}

impl<'a> Next<'a> {
    fn action(action: Action) -> Self {
        Self {
            action: Some(action),
            ..Self::default()
        }
    }

    fn wait(wait: Wait<'a>) -> Self {
        Self {
            wait: Some(wait),
            ..Self::default()
        }
    }
}

/// What stands between a held app and a sync.
enum Outlook<'a> {
    Sync(&'a Want),
    /// Its prerequisites have been ready with a revision. Argo CD must say that it still wants one.
    Recheck,
    Unproven,
}

struct Decider<'a> {
    store: &'a Store,
    now: Instant,
    parents: Parents<'a>,
    /// One refresh serves all the apps that need it.
    to_refresh: HashSet<&'a AppKey>,
    decision: Decision<'a>,
}

impl<'a> Decider<'a> {
    fn next(&mut self, view: &View<'a>, member: &'a Member, record: &'a Record) -> Next<'a> {
        let (app, demand) = (&record.app, &record.demand);
        if app.is_being_deleted() {
            return self.next_for_deletion(view, member, record);
        }
        // Argo CD heeds `Delete=confirm` only from its next comparison on.
        let unguarded_since = record.unguarded_since.filter(|_| member.deletes_in_order);
        if unguarded_since.is_some_and(|since| record.refreshes.refreshed.asked < since) {
            self.to_refresh.insert(app.key());
        }
        if record.refreshes.is_left_rewound {
            self.to_refresh.insert(app.key());
        }
        if live_app::is_superseded(app) {
            return Next::action(Action::Terminate);
        }
        if demand.is_held {
            return self.next_for_held(view, member, record);
        }
        if app.status.is_unknown() && record.refreshes.has_rewind_failed() {
            self.refresh_again(record);
        }
        let is_in_doubt = member.is_ordered && demand.is_in_doubt(app) && !app.is_refreshing();
        if is_in_doubt && (!demand.has_declined || self.is_due(record, SHORT_PAUSE)) {
            return Next::action(Action::Recheck);
        }
        Next::default()
    }

    fn next_for_held(
        &mut self,
        view: &View<'a>,
        member: &'a Member,
        record: &'a Record,
    ) -> Next<'a> {
        let app = &record.app;
        if app.status.is_unknown() || app.skips_reconcile() {
            self.refresh_again(record);
            let message = "Waits until Argo CD can compare it with its source";
            return Next::wait(Wait::new(WaitReason::NotCompared, message));
        }
        // One refresh has shown that it wants no sync, and the next settles that.
        if record.demand.has_declined {
            self.to_refresh.insert(app.key());
        }
        let prerequisites = if app.can_be_held() && !member.installs_controller {
            Prerequisites::new(view, self.store, &self.parents, member, record)
        } else {
            Prerequisites::default()
        };
        match self.outlook(&prerequisites, record) {
            Outlook::Sync(want) => {
                return Next {
                    revisions: &want.revisions,
                    ..Next::action(Action::Sync)
                };
            }
            Outlook::Recheck => _ = self.to_refresh.insert(app.key()),
            Outlook::Unproven if prerequisites.obstacle.is_some() => {
                self.decision.blocked.push(app.key().clone());
                // If the policy is lifted, only a recheck makes Argo CD come back to such a commit.
                if rewound_revisions(app).is_some() {
                    self.refresh_again(record);
                }
            }
            Outlook::Unproven => {}
        }
        if let Some(newest) = record.demand.wants.last() {
            self.refresh_prerequisites(&prerequisites, record, newest);
        }
        Next::wait(reason_to_wait(prerequisites))
    }

    /// Looks for the newest revision that may be applied.
    fn outlook(&self, prerequisites: &Prerequisites, record: &'a Record) -> Outlook<'a> {
        let demand = &record.demand;
        let mut outlook = Outlook::Unproven;
        for (age, want) in demand.wants.iter().rev().enumerate() {
            let mut needed = demand.unblocked.max(1);
            if !want.is_drift {
                let Some(proof) = prerequisites.prove(self.store, record, want) else {
                    continue;
                };
                // One that was superseded before they were ready gives way to a newer one, unless
                // they have more to roll out for that, and so might never be done.
                let was_superseded = age > 0 && want.confirmed < needed.max(proof.ready_since);
                if was_superseded && prerequisites.obstacle.is_none() {
                    continue;
                }
                needed = needed.max(proof.complete);
            }
            // While it waited, its commit may have been reverted, or a deny window may have opened.
            if want.is_vetted && demand.rechecked >= needed {
                return Outlook::Sync(want);
            }
            outlook = Outlook::Recheck;
        }
        outlook
    }

    fn refresh_prerequisites(
        &mut self,
        prerequisites: &Prerequisites<'a>,
        record: &'a Record,
        newest: &Want,
    ) {
        let is_clear = prerequisites.obstacle.is_none();
        for other in prerequisites.stale_for(newest) {
            // Its first comparison is under way, and mostly finds the same commit.
            if other.app.status.sync.status.is_empty() {
                continue;
            }
            self.to_refresh.insert(other.app.key());
            // Two refreshes that begin together mostly find the same commit, which saves a third.
            let shares_branch = other.refreshes.commits.share_branch(&newest.commits);
            if is_clear && shares_branch && !other.app.is_refreshing() {
                self.to_refresh.insert(record.app.key());
            }
        }
        for &other in &prerequisites.in_the_way {
            // An app that is held looks after itself.
            if !other.demand.is_held {
                self.refresh_again(other);
            }
        }
        if is_clear {
            let sets = prerequisites.stale_sets(self.store, record, newest);
            self.decision
                .sets_to_refresh
                .extend(sets.into_iter().cloned());
        }
    }

    fn refresh_again(&mut self, record: &'a Record) {
        let app = &record.app;
        if app.is_refreshing() || app.operation.is_some() || app.is_being_deleted() {
            return;
        }
        let pause = if app.status.is_unknown() {
            SHORT_PAUSE
        } else {
            LONG_PAUSE
        };
        if self.is_due(record, pause) {
            self.to_refresh.insert(app.key());
        }
    }

    /// Whether an app's back-off is over. If not, there is another decision when it is.
    fn is_due(&mut self, record: &Record, shortest_pause: Duration) -> bool {
        let due = record.backoff.next_try(shortest_pause);
        if due > self.now {
            let next_time = self.decision.next_time.get_or_insert(due);
            *next_time = due.min(*next_time);
        }
        due <= self.now
    }

    fn next_for_deletion(&mut self, view: &View<'a>, member: &Member, record: &Record) -> Next<'a> {
        let app = &record.app;
        if !member.deletes_in_order || app.is_deletion_approved() {
            return Next::default();
        }
        if let Some(dependent) = view.remaining_dependent(member) {
            let name = dependent.app.key().seen_from(app.key());
            return Next::wait(Wait {
                reason: WaitReason::DependentRemains,
                waits_for: Some(dependent.app.key()),
                message: format!("Waits for {name}, which depends on it, to be deleted"),
            });
        }
        if !record.has_lost_approval || self.is_due(record, SHORT_PAUSE) {
            return Next::action(Action::ApproveDeletion);
        }
        let message = match app.set_name() {
            Some(set) => format!(
                "ApplicationSet/{set} removes the approval of its deletion; remove the app from the \
                 set, or list `{DELETION_APPROVED}` in the set's `preservedFields.annotations`"
            ),
            None => format!("Something removes its `{DELETION_APPROVED}`; see what writes the app"),
        };
        Next::wait(Wait::new(WaitReason::ApprovalRemoved, &message))
    }
}

fn reason_to_wait(prerequisites: Prerequisites) -> Wait {
    if let Some(obstacle) = prerequisites.obstacle {
        return obstacle;
    }
    let Some(set) = prerequisites.sets.first() else {
        let message = "Waits for Argo CD to refresh it and its dependencies";
        return Wait::new(WaitReason::Refreshing, message);
    };
    Wait {
        reason: WaitReason::SetNotRefreshed,
        waits_for: Some(set),
        message: format!(
            "Waits for ApplicationSet/{} to show whether it makes an app for this destination; if \
             that lasts, see its conditions and the controller's log",
            set.name
        ),
    }
}
