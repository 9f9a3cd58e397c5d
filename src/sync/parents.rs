//! Parents and children in a run.
//!
//! With a health check for Applications, a parent's waves wait until its children are ready. So a
//! child can't wait for its parent's sync to end, but only until that has applied the child's spec.

use std::time::Duration;

use super::entry::{Entry, Fault, Outcome, Stage, Wait};
use super::scope::Entries;
use super::world::World;
use crate::app_deps::Visit;
use crate::argocd::application::{AppKey, Application, Parent};
use crate::argocd::kinds::{self, APPLICATION, APPLICATION_SET};
use crate::cluster::live_app::LiveApp;
use crate::finding::{ObjectKey, has_errors};

/// How long a parent may take between two of the apps that it makes or changes.
pub const SIBLING_PAUSE: Duration = Duration::from_secs(3);
/// How long a set may take to run its generators. Its status doesn't say which spec it describes.
const SET_PAUSE: Duration = Duration::from_secs(10);

/// How long an app may go on to change once its parent has applied it, or its set.
pub fn pause_before_child(child: &LiveApp) -> Duration {
    child.set_name().map_or(SIBLING_PAUSE, |_| SET_PAUSE)
}

/// How long after the app's sync other apps may still come of it. `None` if it makes or changes none.
pub fn pause_after_sync(app: &LiveApp) -> Option<Duration> {
    let pending = app
        .status
        .wanted_resources()
        .filter(|it| it.is_out_of_sync() && makes_apps(&it.id));
    pending
        .map(|it| {
            if it.id.is(&APPLICATION) {
                SIBLING_PAUSE
            } else {
                SET_PAUSE
            }
        })
        .max()
}

/// The nearest ancestor in the run that has yet to apply the spec of the app below it.
pub fn unapplied_by<'a>(
    entries: &Entries,
    world: &World<'a>,
    app: &'a LiveApp,
) -> Option<&'a AppKey> {
    let mut child = &app.application;
    for parent in world.parents.ancestors(app.key()) {
        let key = parent.app.key();
        if !has_applied(entries.get(key)?, world.app(key)?, &parent, child) {
            return Some(key);
        }
        child = parent.app;
    }
    None
}

fn has_applied(entry: &Entry, app: &LiveApp, parent: &Parent, child: &Application) -> bool {
    if entry.has_synced || entry.is_ready() {
        return true;
    }
    if parent.has_applied && entry.stage != Stage::Joined && app.is_compared() {
        return true;
    }
    let id = match child.set_name().filter(|_| parent.is_through_set) {
        Some(set) => AppKey::new(&child.key().namespace, set).to_set_key(),
        None => child.key().to_object_key(),
    };
    // A newer commit may keep the child OutOfSync, although the sync has come past it.
    let tasks = entry.recent_sync(app).map_or(&[][..], |it| it.tasks());
    tasks
        .iter()
        .any(|task| task.id == id && !task.was_refused())
}

/// The apps that an app makes, directly or through a set.
fn children<'a>(world: &World<'a>, parent: &LiveApp) -> Vec<&'a LiveApp> {
    if !parent.status.resources.iter().any(|it| makes_apps(&it.id)) {
        return Vec::new();
    }
    let is_child = |app: &&LiveApp| {
        let own = world.parents.nearest(app.key());
        own.is_some_and(|it| it.app.key() == parent.key())
    };
    world.snapshot.apps.values().filter(is_child).collect()
}

/// Whether the app's sync is to make or change an Application or a set.
pub fn has_apps_to_apply(app: &LiveApp) -> bool {
    pause_after_sync(app).is_some()
}

fn makes_apps(id: &ObjectKey) -> bool {
    id.is(&APPLICATION) || id.is(&APPLICATION_SET)
}

/// A child that the health check calls Degraded, and that the run is about to sync. Until then it
/// would fail its parent's sync.
pub fn child_to_mend<'a>(
    entries: &Entries,
    world: &World<'a>,
    parent: &LiveApp,
) -> Option<&'a AppKey> {
    let is_to_mend = |child: &&LiveApp| {
        let has_failed = child.status.operation().is_some_and(|it| it.has_failed());
        let is_due = entries
            .get(child.key())
            .is_some_and(|entry| !entry.has_ended());
        (has_failed || child.status.health.status == "Degraded")
            && !child.is_ready()
            && is_due
            && !needs_parent(entries, world, child, parent.key())
    };
    Some(children(world, parent).into_iter().find(is_to_mend)?.key())
}

/// Whether any child of the app has yet to end.
pub fn has_children_to_come(entries: &Entries, world: &World, parent: &LiveApp) -> bool {
    let is_due = |child: &&LiveApp| entries.get(child.key()).is_some_and(|it| !it.has_ended());
    children(world, parent).iter().any(is_due)
}

/// Whether a child can't start before the parent's sync has, for its own sake or a dependency's.
fn needs_parent(entries: &Entries, world: &World, child: &LiveApp, parent: &AppKey) -> bool {
    let is_behind =
        |app: &LiveApp| app.key() == parent || unapplied_by(entries, world, app).is_some();
    let mut needs_it = is_behind(child) || has_errors(&world.member(child).findings);
    world.walk_dependencies(child, |dependency| {
        needs_it |= is_behind(dependency);
        Visit::Through
    });
    needs_it
}

/// The children that are not ready, and that a parent's sync or health may be waiting for.
#[derive(Default)]
pub struct Awaited<'a> {
    children: Vec<&'a LiveApp>,
    /// The parent waits for nothing else.
    pub is_all: bool,
}

pub fn awaited<'a>(world: &World<'a>, parent: &LiveApp, stage: &Stage) -> Awaited<'a> {
    let may_take_time =
        |id: &ObjectKey| !makes_apps(id) && kinds::is_checked(&id.group, &id.kind, &[]);
    match (stage, parent.status.running_operation()) {
        (Stage::Syncing | Stage::Waiting(Wait::OtherSync), Some(operation)) => {
            let in_wave = parent.awaited_children();
            let children = in_wave.iter().filter_map(|key| world.app(key));
            let mut running = operation.tasks().iter().filter(|task| task.is_running());
            Awaited {
                children: children
                    .filter(|it| !it.is_ready() && it.key() != parent.key())
                    .collect(),
                is_all: !in_wave.is_empty()
                    && !running.any(|task| task.is_hook() || may_take_time(&task.id)),
            }
        }
        (Stage::Settling, None) if parent.status.health.status != "Healthy" => {
            let mut children = children(world, parent);
            children
                .retain(|child| !child.is_ready() && world.parents.direct(child.key()).is_some());
            let mut resources = parent.status.resources.iter();
            Awaited {
                is_all: !children.is_empty() && !resources.any(|it| may_take_time(&it.id)),
                children,
            }
        }
        _ => Awaited::default(),
    }
}

impl Awaited<'_> {
    /// Whether the parent waits for apps of the run, and for nothing else.
    pub fn are_all_in(&self, entries: &Entries) -> bool {
        self.are_all(|child| entries.contains_key(child.key()))
    }

    /// Whether it waits only for apps that the run counts as ready.
    pub fn are_all_done(&self, entries: &Entries) -> bool {
        let is_done = |child: &LiveApp| {
            entries.get(child.key()).is_some_and(Entry::is_ready)
                && !child.is_syncing()
                && child.status.health.status != "Degraded"
        };
        self.are_all(is_done)
    }

    fn are_all(&self, test: impl Fn(&LiveApp) -> bool) -> bool {
        self.is_all && !self.children.is_empty() && self.children.iter().all(|child| test(child))
    }

    /// Why the parent will wait for ever, if nothing more will happen to one of the children. One that
    /// only stays OutOfSync counts once the others have ended too.
    pub fn hopeless_child(&self, entries: &Entries) -> Option<Fault> {
        let has_open = self.children.iter().any(|it| {
            entries
                .get(it.key())
                .is_some_and(|entry| !entry.has_ended())
        });
        self.children.iter().find_map(|child| {
            let is_left = !child.spec.sync_policy.is_automated()
                && !child.is_syncing()
                && child.status.is_out_of_sync();
            let fault = match entries.get(child.key()).map(Entry::outcome) {
                Some(Some(Outcome::Failed(_) | Outcome::Skipped(_))) => Fault::ChildFailed,
                Some(Some(_)) if is_left && !has_open => Fault::ChildDiffers,
                None if is_left => Fault::ChildLeftOut,
                None if child.status.is_unknown() => Fault::ChildFailed,
                _ => return None,
            };
            Some(fault(child.key().clone()))
        })
    }
}
