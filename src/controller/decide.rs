//! What to write to each Application. It is a pure function of the store, the graphs and the time.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::change::{Action, Change, Next};
use super::clock::Moment;
use super::demand::Want;
use super::graphs::Graphs;
use super::notice::{self, NoticeChange};
use super::prerequisites::{Prerequisites, Wait};
use super::record::Record;
use super::refresh::rewound_revisions;
use super::store::Store;
use super::turns::{Turn, Turns};
use super::view::View;
use super::warnings::warning;
use crate::app_deps::Member;
use crate::argocd::application::{AppKey, DELETION_APPROVED, Parents};
use crate::cluster::conditions::{ConditionType, WaitReason};
use crate::cluster::live_app;
use crate::declare::rollout::AtOnce;

/// The first pause before something that failed is tried again. Git is often away for seconds.
const SHORT_PAUSE: Duration = Duration::from_secs(4);
/// The first pause before an app is refreshed that is merely slow, in case a commit has mended it.
const LONG_PAUSE: Duration = Duration::from_secs(30);
/// The least time between two writes to an app that only the UI reads. Most waits are over by then,
/// and each new notice makes Argo CD compare the app's parent.
const DISPLAY_PAUSE: Duration = Duration::from_secs(5);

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

pub fn decide<'a>(store: &'a Store, graphs: &'a Graphs, now: Moment) -> Decision<'a> {
    let mut decider = Decider {
        store,
        now,
        parents: Parents::new(store.records().map(|record| &record.app.application)),
        turns: Turns::default(),
        to_refresh: HashSet::new(),
        decision: Decision::default(),
    };
    let mut changes = Vec::new();
    for (graph, published) in graphs.with_published() {
        let view = View::new(graph, store);
        for member in graph.members() {
            if let Some(record) = view.record(member) {
                let next = decider.next(&view, member, record);
                let warning = warning(store, graph, &decider.parents, member, record);
                let neighbours = published.message(store, member, record);
                changes.push((
                    record,
                    Change::new(member, record, next, warning, neighbours),
                ));
            }
        }
    }
    for (record, mut change) in changes {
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
            change.reset = record.refreshes.reset(&record.app);
        }
        let is_display_due = decider.update_display(record, &mut change);
        if is_display_due || change.is_urgent() {
            decider.decision.changes.push(change);
        }
    }
    let urgency = |change: &Change| (!change.is_urgent(), change.action.is_none(), change.action);
    decider.decision.changes.sort_by_cached_key(urgency);
    decider.decision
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
    now: Moment,
    parents: Parents<'a>,
    turns: Turns<'a>,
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
        // A ConfigMap of the apps goes with the policy that refuses them all.
        let may_be_refused =
            member.is_ordered || (self.store.files.has(&app.key().namespace) && app.can_be_held());
        let is_in_doubt = may_be_refused && demand.is_in_doubt(app) && !app.is_refreshing();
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
        let is_held = member.holds(app);
        // Only the policy that refuses all the apps can have refused this one.
        if is_held && !member.is_ordered_by_annotation && self.store.files.is_forbidden {
            self.refresh_again(record);
            let message = "Waits until the controller may read ConfigMap/argocd-dag-apps; apply \
                           this release's deploy/controller-hold-all";
            return Next::wait(Wait::new(WaitReason::BadDeclaration, message));
        }
        let mut prerequisites = Prerequisites::default();
        if is_held {
            let (store, parents, now) = (self.store, &self.parents, self.now.wall);
            prerequisites = Prerequisites::new(view, store, parents, member, record, now);
        }
        if let Some(end) = prerequisites.soak_end {
            self.has_come(self.now.instant_at(end));
        }
        let mut outlook = self.outlook(&prerequisites, record);
        let is_drift = record.demand.wants.last().is_some_and(|it| it.is_drift);
        let has_turn = match member.at_once.filter(|_| is_held && !is_drift) {
            Some(at_once) => self.take_turn(record, at_once, &mut prerequisites, &mut outlook),
            None => false,
        };
        match outlook {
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
        Next {
            has_turn,
            ..Next::wait(reason_to_wait(prerequisites))
        }
    }

    /// Puts off a sync for which the app's set has no place. Returns whether one is kept for it.
    fn take_turn(
        &mut self,
        record: &'a Record,
        at_once: AtOnce,
        prerequisites: &mut Prerequisites<'a>,
        outlook: &mut Outlook,
    ) -> bool {
        if prerequisites.obstacle.is_some() && matches!(outlook, Outlook::Unproven) {
            // A replica that has run for longer may know of an older revision that can go.
            let since = record.turn_since;
            return since.is_some_and(|since| !self.has_come(since + SHORT_PAUSE));
        }
        match self.turns.ask(self.store, record, at_once, self.now.wall) {
            Turn::Start => true,
            Turn::Claim => {
                if matches!(outlook, Outlook::Sync(_)) {
                    *outlook = Outlook::Unproven;
                }
                true
            }
            Turn::Wait(wait) => {
                prerequisites.obstacle.get_or_insert(wait);
                *outlook = Outlook::Unproven;
                false
            }
        }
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
            let has_not_waited =
                age == 0 && prerequisites.are_none() && demand.was_refused_since(needed);
            if want.is_vetted && (demand.rechecked >= needed || has_not_waited) {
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

    /// Adds the notice to a change. Returns whether it is time to write that, or new neighbours.
    fn update_display(&mut self, record: &Record, change: &mut Change) -> bool {
        let is_waiting = change.reason.is_some();
        let notice = notice::change(self.store, record, is_waiting, self.now.instant);
        let is_outdated = notice.is_some() || !change.is_shown(ConditionType::Graph);
        let is_due = is_outdated && self.has_come(record.displayed_since + DISPLAY_PAUSE);
        change.notice = notice.filter(|it| is_due || *it == NoticeChange::Remove);
        is_due
    }

    /// Whether an app's back-off is over.
    fn is_due(&mut self, record: &Record, shortest_pause: Duration) -> bool {
        self.has_come(record.backoff.next_try(shortest_pause))
    }

    /// Whether a time has come. If not, there is another decision when it has.
    fn has_come(&mut self, time: Instant) -> bool {
        if time > self.now.instant {
            let next_time = self.decision.next_time.get_or_insert(time);
            *next_time = time.min(*next_time);
        }
        time <= self.now.instant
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
