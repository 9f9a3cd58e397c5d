//! The sync that the controller starts in place of Argo CD's own.

use serde_json::{Value, json};

use crate::argocd::application::Application;

/// The policy lets an operation with a username through.
pub const USERNAME: &str = "argocd-dag";
/// Argo CD's default for an automated sync.
const RETRIES: u32 = 5;

/// An operation inherits nothing from the spec, so this repeats all that auto-sync would write.
pub fn automated(app: &Application) -> Value {
    let (spec, policy) = (&app.spec, &app.spec.sync_policy);
    let mut sync = json!({
        "prune": policy.prunes(),
        "syncOptions": Some(&policy.sync_options).filter(|options| !options.is_empty()),
    });
    // Unless these are pinned, the sync takes whatever is newest when it starts.
    let mut sources: Vec<Value> = spec
        .synced_sources()
        .iter()
        .map(|source| source.verbatim.to_json())
        .collect();
    let revisions = app.status.sync.revisions.of(spec);
    if spec.has_source_list() {
        sync["sources"] = sources.into();
        sync["revisions"] = json!(Some(revisions).filter(|all| !all.is_empty()));
    } else {
        sync["source"] = sources.pop().into();
        sync["revision"] = json!(revisions.first().filter(|one| !one.is_empty()));
    }
    let mut retry = match &policy.retry {
        Some(retry) => retry.verbatim.to_json(),
        None => json!({"limit": RETRIES}),
    };
    // `refresh` would unpin them again. See `is_superseded`.
    if let Some(retry) = retry.as_object_mut() {
        retry.remove("refresh");
    }
    json!({"sync": sync, "retry": retry, "initiatedBy": {"automated": true, "username": USERNAME}})
}

/// Whether a sync that the controller started is about to retry an old revision, although
/// `retry.refresh` asks for the newest. It is then ended, and the new revision waits its turn like
/// any other.
pub fn is_superseded(app: &Application) -> bool {
    let (Some(operation), Some(state)) = (&app.operation, app.status.operation()) else {
        return false;
    };
    let (spec, sync) = (&app.spec, &app.status.sync);
    state.awaits_retry()
        && operation.initiated_by.username == USERNAME
        && spec
            .sync_policy
            .retry
            .as_ref()
            .is_some_and(|retry| retry.refresh)
        && sync.status != "Unknown"
        && operation.sync.revisions.of(spec) != sync.revisions.of(spec)
}
