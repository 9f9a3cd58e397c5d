//! Whether the dependencies of an app let it sync.

use super::view::View;
use crate::app_deps::Member;
use crate::argocd::application::{Parent, Parents};
use crate::cluster::store::{Record, Store, Tick};

#[derive(Default)]
pub struct Verdict<'a> {
    /// The message about the nearest app that is in the way.
    pub obstacle: Option<String>,
    /// The apps whose status may be older than the dependent's revision.
    pub stale: Vec<&'a Record>,
    /// When the last of the dependencies became ready.
    pub ready_since: Tick,
}

pub fn judge<'a>(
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
