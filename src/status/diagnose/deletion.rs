//! What holds the deletion of an app, or of an object that a sync prunes.

use super::dependencies::{Dependencies, named_in_condition};
use super::diagnosis::{Blocker, Position, Problem, Reason, Wait};
use super::inspect::inspect;
use crate::argocd::application::AppKey;
use crate::cluster::conditions::{ConditionType, WaitReason};
use crate::cluster::live_app::LiveApp;
use crate::finding::{ObjectKey, words};
use crate::status::lookup::Lookup;

/// What an app that is being deleted waits for. It is never empty.
pub fn waits<'a>(
    lookup: &mut Lookup<'a>,
    dependencies: &mut Dependencies<'a>,
    app: &'a LiveApp,
) -> Vec<Wait> {
    let mut blockers = if let Some(error) = app.status.condition("DeletionError") {
        vec![Problem::of_condition(error).into()]
    } else if let Some(dependent) =
        named_in_condition(lookup, app).filter(|it| it.is_being_deleted())
    {
        vec![Blocker::App(dependent.key().clone())]
    } else if let Some(blocker) = unapproved(dependencies, app) {
        vec![blocker]
    } else {
        remaining_objects(lookup, app)
    };
    if blockers.is_empty() {
        blockers.push(own_finalizers(app).into());
    }
    for blocker in &mut blockers {
        if let Blocker::Problem(problem) = blocker {
            problem.since = app.metadata.deletion_timestamp.time();
        }
    }
    let wait = |blocker: Blocker| blocker.at(Position::Deleting);
    blockers.into_iter().map(wait).collect()
}

/// `None` unless the deletion waits for an approval. While an app still depends on this one, it is
/// right that nobody gives that.
fn unapproved<'a>(dependencies: &mut Dependencies<'a>, app: &'a LiveApp) -> Option<Blocker> {
    let mut resources = app.status.resources.iter();
    let guarded = resources.find(|it| it.requires_deletion_confirmation);
    let guarded = guarded.filter(|_| app.deletes_its_objects());
    let is_all_guarded = app.spec.sync_policy.confirms_deletion();
    if app.is_deletion_approved() || (!is_all_guarded && guarded.is_none()) {
        return None;
    }
    let said = app
        .condition_type(ConditionType::Wait)
        .map(|it| it.message.as_str());
    let is_held = app.is_waiting_for(WaitReason::DependentRemains);
    let problem = match dependencies.remaining_dependent(app) {
        Some(dependent) if dependent.is_being_deleted() => {
            return Some(Blocker::App(dependent.key().clone()));
        }
        Some(dependent) => {
            let message = format!(
                "{} still depends on it",
                dependent.key().seen_from(app.key())
            );
            Problem::fault(Reason::DependentRemains, message)
        }
        // The controller may see a dependent that the user can't.
        None if is_held => Problem::fault(Reason::DependentRemains, said.unwrap_or_default()),
        None => Problem {
            object: guarded.filter(|_| !is_all_guarded).map(|it| it.id.clone()),
            ..Problem::fault(
                Reason::DeletionNotConfirmed,
                said.unwrap_or("it has `Delete=confirm`"),
            )
        },
    };
    Some(problem.into())
}

/// Any object may have a finalizer, but each kind is a request. So the usual ones come first.
fn remaining_objects<'a>(lookup: &mut Lookup<'a>, app: &'a LiveApp) -> Vec<Blocker> {
    let ids = app.status.resources.iter().map(|resource| &resource.id);
    let (likely, unlikely): (Vec<_>, Vec<_>) =
        ids.partition(|id| id.is_custom() || id.kind == "Namespace" || lookup.is_checked(id));
    let mut blockers = Vec::new();
    for ids in [likely, unlikely] {
        if blockers.is_empty() {
            blockers.extend(ids.into_iter().filter_map(|id| remaining(lookup, app, id)));
        }
    }
    blockers
}

/// The object, if it is seen to be in the middle of its deletion.
pub fn remaining(lookup: &mut Lookup, app: &LiveApp, id: &ObjectKey) -> Option<Blocker> {
    if let Some(key) = AppKey::of_application(id).filter(|_| lookup.is_local(app)) {
        let child = lookup.app(&key).present()?;
        return (child.is_being_deleted() && key != *app.key()).then_some(Blocker::App(key));
    }
    if !lookup.object(app, id).present()?.is_deleting() {
        return None;
    }
    Some(inspect(lookup, app, id).problem()?.into())
}

fn own_finalizers(app: &LiveApp) -> Problem {
    let finalizers = &app.metadata.finalizers;
    let names = words::some_of(finalizers.iter(), finalizers.len());
    let is_argocds = |name: &String| name.contains("argocd.argoproj.io");
    if finalizers.is_empty() || finalizers.iter().any(is_argocds) {
        let own = finalizers.iter().find(|name| is_argocds(name));
        let own = own.map_or("its finalizer", String::as_str);
        let message = format!("Argo CD has yet to delete its objects, or to remove {own}");
        return Problem::delay(Reason::Deleting, message);
    }
    let message = format!("Argo CD is done with it, and it has the finalizers {names}");
    Problem::delay(Reason::Reported("Terminating".to_owned()), message)
}
