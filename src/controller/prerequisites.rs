//! What a held app waits for, and whether all that has been ready with a revision that it wants.

use std::time::{Duration, SystemTime};

use super::clock::Tick;
use super::demand::Want;
use super::readiness::Readiness;
use super::record::Record;
use super::store::Store;
use super::view::{View, is_unrendered};
use crate::app_deps::Member;
use crate::argocd::application::{AppKey, Parent, Parents};
use crate::cluster::conditions::WaitReason;
use crate::finding::has_errors;

/// Why an app waits.
///
/// It follows from the present state of the cluster alone. What a controller remembers depends on
/// when it started, and two that disagreed would overwrite each other's messages without end.
#[derive(Clone, Debug)]
pub struct Wait<'a> {
    pub reason: WaitReason,
    pub waits_for: Option<&'a AppKey>,
    pub message: String,
}

impl<'a> Wait<'a> {
    pub fn new(reason: WaitReason, message: &str) -> Self {
        Self {
            reason,
            waits_for: None,
            message: message.to_owned(),
        }
    }

    /// `rest` ends the sentence "Waits for db, which …".
    pub fn for_app(reason: WaitReason, other: &'a Record, waiter: &Record, rest: &str) -> Self {
        let key = other.app.key();
        Self {
            reason,
            waits_for: Some(key),
            message: format!(
                "Waits for {}, which {rest}",
                key.seen_from(waiter.app.key())
            ),
        }
    }
}

#[derive(Default)]
pub struct Prerequisites<'a> {
    dependencies: Vec<(&'a Record, &'a Readiness)>,
    /// The apps that apply the dependencies' specs.
    parents: Vec<&'a Record>,
    /// The sets that may be about to make a dependency.
    pub sets: &'a [AppKey],
    /// The apps that are not as they should be.
    pub in_the_way: Vec<&'a Record>,
    /// The nearest thing that is in the way.
    pub obstacle: Option<Wait<'a>>,
    /// Something is in the way of every revision, and not only of the newest.
    is_blocked: bool,
    /// When the dependencies will have been ready for as long as `soak` says, if that is still ahead.
    pub soak_end: Option<SystemTime>,
}

/// That the prerequisites have been ready with a revision.
pub struct Proof {
    /// When the last of them became ready.
    pub ready_since: Tick,
    /// A refresh of the app that is asked for after this shows whether the revision was reverted
    /// before they were ready with it.
    pub complete: Tick,
}

impl<'a> Prerequisites<'a> {
    pub fn new(
        view: &View<'a>,
        store: &'a Store,
        parents: &Parents<'a>,
        member: &'a Member,
        waiter: &Record,
        now: SystemTime,
    ) -> Self {
        let mut all = Self::default();
        if has_errors(&member.findings) {
            let message = "Waits until the error in `DependencyError` is fixed";
            all.block(Wait::new(WaitReason::BadDeclaration, message));
            return all;
        }
        for dependency in view.dependencies(member) {
            all.add_dependency(dependency, member, waiter);
            let mut child = dependency;
            for Parent {
                app, has_applied, ..
            } in parents.ancestors(dependency.app.key())
            {
                let Some(parent) = store.get(app.key()) else {
                    break;
                };
                if !has_applied && !all.is_blocked && is_stuck_on(view, parents, member, parent) {
                    break;
                }
                all.add_parent(parent, (!has_applied).then_some(child), waiter);
                child = parent;
            }
        }
        let defers = member.infers && all.is_known_as_unlisted(waiter);
        if let Some(other) = view.unlisted_provider(member, waiter, member.lacks_crd || defers) {
            if defers {
                all.obstacle = None;
            }
            let name = other.app.key().seen_from(waiter.app.key());
            all.in_the_way.push(other);
            all.block(Wait {
                reason: WaitReason::ResourcesNotListed,
                waits_for: Some(other.app.key()),
                message: format!("Waits for Argo CD to list the resources of {name}"),
            });
        }
        if let Some(soak) = member.soak {
            all.add_soak(soak, waiter, now);
        }
        // A new cluster gets its apps from each set at a different moment.
        if waiter.app.status.operation().is_none() {
            all.sets = &member.distant_sets;
        }
        all
    }

    /// Whether the app has nothing at all to wait for.
    pub fn are_none(&self) -> bool {
        self.dependencies.is_empty() && self.obstacle.is_none()
    }

    fn add_dependency(&mut self, dependency: &'a Record, member: &Member, waiter: &Record) {
        let readiness = dependency.readiness_for(member);
        self.dependencies.push((dependency, readiness));
        let Some(why) = dependency.why_not_ready_for(member) else {
            return;
        };
        self.in_the_way.push(dependency);
        self.is_blocked |= readiness.readings.is_empty();
        self.obstacle.get_or_insert_with(|| {
            let reason = WaitReason::DependencyNotReady;
            Wait::for_app(reason, dependency, waiter, &why)
        });
    }

    /// A dependency whose last change is new to the app must be ready, whatever `hold` says, and must
    /// have been so for that long.
    fn add_soak(&mut self, soak: Duration, waiter: &Record, now: SystemTime) {
        let mut latest = None;
        for (dependency, _) in self.dependencies.clone() {
            if waiter
                .last_clean
                .is_after_change_of(&waiter.app, &dependency.app, soak)
            {
                continue;
            }
            if let Some(why) = dependency.app.why_not_ready() {
                let reason = WaitReason::DependencyNotReady;
                self.in_the_way.push(dependency);
                self.block(Wait::for_app(reason, dependency, waiter, &why.to_string()));
            } else if let Some(end) = dependency.app.soak_end(soak)
                && end > self.soak_end.unwrap_or(now)
            {
                (self.soak_end, latest) = (Some(end), Some(dependency));
            }
        }
        if let Some((dependency, end)) = latest.zip(self.soak_end) {
            let rest = format!(
                "is soaking, and will have been ready for {} at {}",
                humantime::format_duration(soak),
                humantime::format_rfc3339_seconds(end)
            );
            self.block(Wait::for_app(
                WaitReason::Soaking,
                dependency,
                waiter,
                &rest,
            ));
        }
    }

    fn add_parent(&mut self, parent: &'a Record, unapplied: Option<&Record>, waiter: &Record) {
        self.parents.push(parent);
        let why = match (parent.app.why_status_is_stale(), unapplied) {
            (Some(why), _) => why.to_string(),
            (None, Some(child)) => {
                let name = child.app.key().seen_from(waiter.app.key());
                format!("has yet to apply the spec of {name}")
            }
            (None, None) => return,
        };
        self.in_the_way.push(parent);
        self.block(Wait::for_app(
            WaitReason::ParentNotReady,
            parent,
            waiter,
            &why,
        ));
    }

    /// A replica that started after a provider began to fail doesn't know what that brings. Its
    /// message is left standing.
    fn is_known_as_unlisted(&self, waiter: &Record) -> bool {
        let awaited = self.obstacle.as_ref().and_then(|it| it.waits_for);
        let mut unrendered = self.in_the_way.iter().filter(|it| is_unrendered(&it.app));
        unrendered.any(|it| Some(it.app.key()) == awaited)
            && waiter
                .shown_wait
                .as_ref()
                .is_some_and(|shown| shown.reason == WaitReason::ResourcesNotListed)
    }

    fn block(&mut self, wait: Wait<'a>) {
        self.is_blocked = true;
        self.obstacle.get_or_insert(wait);
    }

    /// The apps whose status may be older than a revision. One that is not ready counts too, since
    /// the new commit may be what mends it.
    pub fn stale_for(&self, want: &Want) -> Vec<&'a Record> {
        let dependencies = self.dependencies.iter().map(|&(record, _)| record);
        let all = dependencies.chain(self.parents.iter().copied());
        all.filter(|other| !other.is_fresh_for(want)).collect()
    }

    /// The sets that have not run their generators since a revision was seen.
    pub fn stale_sets(&self, store: &Store, waiter: &Record, want: &Want) -> Vec<&'a AppKey> {
        let since = want.seen.max(waiter.demand.unblocked);
        let is_stale = |set: &&AppKey| store.sets.get(set).is_none_or(|it| it.asked < since);
        self.sets.iter().filter(is_stale).collect()
    }

    /// `None` unless every prerequisite has been ready with this revision.
    ///
    /// A dependency has been if it was ready at the very same commits. Or else it was ready in a
    /// refresh that began after they were seen. Then it may be at a later commit, which may revert
    /// them, so that counts only if they were still the newest once the dependency was ready.
    pub fn prove(&self, store: &Store, waiter: &Record, want: &Want) -> Option<Proof> {
        let are_parents_fresh = self.parents.iter().all(|it| it.is_fresh_for(want));
        if self.is_blocked || !are_parents_fresh || !self.stale_sets(store, waiter, want).is_empty()
        {
            return None;
        }
        let is_newest = waiter.demand.wants.last()?.seen == want.seen;
        let sets = self.sets.iter().filter_map(|set| store.sets.get(set));
        let mut proof = Proof {
            ready_since: 0,
            complete: sets.map(|it| it.answered).max().unwrap_or_default(),
        };
        for (_, Readiness { readings, .. }) in &self.dependencies {
            // A branch or a tag can move back to a commit that the dependency has long left.
            let at_same_commits = readings
                .iter()
                .rfind(|it| it.commits.are_among(&want.commits) || it.seen < want.seen)
                .filter(|it| it.commits.are_among(&want.commits));
            let (since, complete) = match at_same_commits {
                Some(reading) => (reading.since, reading.since),
                None => {
                    let reading = readings.iter().find(|it| {
                        want.is_taken_in_by(it.refreshed, &it.commits)
                            && (is_newest || want.confirmed > it.since)
                    })?;
                    (reading.since, reading.seen)
                }
            };
            proof.ready_since = proof.ready_since.max(since);
            proof.complete = proof.complete.max(complete);
        }
        Some(proof)
    }
}

/// Whether a parent can apply nothing more until the dependent has synced, so that to wait for it
/// would hang both. It may be held itself, or be in a sync that a newer commit can't replace.
fn is_stuck_on(view: &View, parents: &Parents, dependent: &Member, parent: &Record) -> bool {
    let (is_held, awaited) = (parent.demand.is_held, parent.app.awaited_children());
    if !is_held && awaited.is_empty() {
        return false;
    }
    view.with_dependents(dependent).any(|waiter| {
        let key = waiter.app.key();
        (is_held && key == parent.app.key())
            || awaited.contains(key)
            || parents
                .ancestors(key)
                .iter()
                .any(|above| awaited.contains(above.app.key()))
    })
}
