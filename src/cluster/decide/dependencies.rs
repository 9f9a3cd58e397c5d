//! Whether the dependencies of an app let it sync.

use super::parents::{Parent, Parents};
use super::view::View;
use crate::cluster::store::{Record, Tick};
use crate::graph::ItemId;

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
    parents: &Parents<'a>,
    id: ItemId,
    dependent: &Record,
) -> Verdict<'a> {
    let name = |other: &Record| other.app.key.seen_from(&dependent.app.key);
    let mut verdict = Verdict::default();
    for dependency in view.dependencies(id) {
        verdict.ready_since = verdict.ready_since.max(dependency.ready_since);
        // One that is not ready is refreshed too: the new commit may be what mends it.
        if !is_fresh(dependency, dependent) {
            verdict.stale.push(dependency);
        }
        if verdict.obstacle.is_none()
            && let Some(reason) = dependency.app.unready()
        {
            verdict.obstacle = Some(format!("Waits for {}, which {reason}", name(dependency)));
        }

        let mut child = dependency;
        for Parent {
            record: parent,
            has_applied,
        } in parents.ancestors(&dependency.app)
        {
            if !has_applied && verdict.obstacle.is_none() && is_stuck_on(view, parents, id, parent)
            {
                break;
            }
            if !is_fresh(parent, dependent) {
                verdict.stale.push(parent);
            }
            if verdict.obstacle.is_none() {
                let reason = match parent.app.unreliable() {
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

    // It may turn out to bring what this app needs.
    if verdict.obstacle.is_none()
        && view.scope.members[id]
            .as_ref()
            .is_some_and(|member| member.infers)
        && let Some(newcomer) = view
            .newcomers
            .get(dependent.app.profile.destination.as_str())
    {
        let name = name(newcomer);
        verdict.obstacle = Some(format!("Waits for Argo CD to list the resources of {name}"));
    }
    verdict
}

/// Whether a parent can apply nothing more until the dependent has synced, so that to wait for it
/// would hang both. It may be held itself, or be in a sync that a newer commit can't replace.
fn is_stuck_on(view: &View, parents: &Parents, dependent: ItemId, parent: &Record) -> bool {
    let parent = &parent.app;
    if !parent.wants_sync() && parent.awaited_children.is_empty() {
        return false;
    }
    let is_awaited = |record: &Record| parent.awaited_children.contains(&record.app.key);
    view.with_dependents(dependent).into_iter().any(|waiter| {
        (parent.wants_sync() && waiter.app.key == parent.key)
            || is_awaited(waiter)
            || parents
                .ancestors(&waiter.app)
                .iter()
                .any(|above| is_awaited(above.record))
    })
}

/// Whether an app's status takes in every commit up to the dependent's.
fn is_fresh(other: &Record, dependent: &Record) -> bool {
    let known = &dependent.app.sources;
    other.refreshed > dependent.target_since
        || other
            .app
            .sources
            .iter()
            .all(|it| !it.revision.is_empty() && known.contains(it))
}
