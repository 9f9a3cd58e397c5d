//! The sync that the controller starts in place of Argo CD's own.

use serde_json::{Value, json};

use super::source;

/// The policy lets an operation with a username through.
pub const USERNAME: &str = "argocd-dag";
/// Argo CD's default for an automated sync.
const RETRIES: u32 = 5;

/// An operation inherits nothing from the spec, so this repeats all that auto-sync would write.
pub fn automated(spec: &Value, status: &Value) -> Value {
    let policy = &spec["syncPolicy"];
    let mut sync = json!({
        "prune": policy["automated"]["prune"] == true,
        "syncOptions": policy["syncOptions"],
    });
    // Unless these are pinned, the sync takes whatever is newest when it starts.
    let mut sources = source::written(spec);
    if source::is_list(spec) {
        sync["sources"] = sources.into();
        sync["revisions"] = status["sync"]["revisions"].clone();
    } else {
        sync["source"] = sources.pop().into();
        sync["revision"] = status["sync"]["revision"].clone();
    }
    let mut retry = policy["retry"].clone();
    match retry.as_object_mut() {
        // It would unpin them again. See `is_superseded`.
        Some(retry) => _ = retry.remove("refresh"),
        None => retry = json!({"limit": RETRIES}),
    }
    json!({"sync": sync, "retry": retry, "initiatedBy": {"automated": true, "username": USERNAME}})
}

/// Whether such a sync is about to retry an old revision, although `retry.refresh` asks for the
/// newest. It is then ended, and the new revision waits its turn like any other.
pub fn is_superseded(app: &Value) -> bool {
    let (spec, operation, status) = (&app["spec"], &app["operation"], &app["status"]);
    let state = &status["operationState"];
    let awaits_retry = state["phase"] == "Running" && state["finishedAt"].is_string();
    awaits_retry
        && operation["initiatedBy"]["username"] == USERNAME
        && spec["syncPolicy"]["retry"]["refresh"] == true
        && status["sync"]["status"] != "Unknown"
        && source::revisions(spec, &operation["sync"]) != source::revisions(spec, &status["sync"])
}
