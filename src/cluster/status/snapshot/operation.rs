//! An Application's present or last sync.

use std::time::SystemTime;

use serde_json::Value;

use super::awaited::Awaited;
use super::fields::{number, owned, time};
use super::id::ObjectId;
use crate::cluster::application::revisions;
use crate::k8s::json::{items, text};

#[derive(Clone, Debug)]
pub struct Operation {
    pub phase: String,
    pub message: String,
    pub started: Option<SystemTime>,
    /// A sync that is still running has this while it waits to retry.
    pub finished: Option<SystemTime>,
    pub retries: i64,
    pub revisions: Vec<String>,
    /// The kinds and names of a selective sync.
    pub only: Vec<(String, String)>,
    pub is_dry_run: bool,
    pub prunes: bool,
    pub tasks: Vec<Task>,
}

/// An entry of `syncResult.resources`.
#[derive(Clone, Debug)]
pub struct Task {
    pub id: ObjectId,
    /// `PreSync`, `Sync` and so on.
    pub phase: String,
    pub message: String,
    pub is_hook: bool,
    /// In the last wave it stays so after the sync has ended.
    pub is_running: bool,
    pub has_failed: bool,
    /// The cluster did not take it.
    pub was_refused: bool,
    /// What it waits for, if it is a hook Job with a name like a gate's.
    pub named: Option<Awaited>,
    /// The sync's result alone shows that it is a gate.
    pub is_gate: bool,
}

impl Operation {
    pub(super) fn read(app: &Value) -> Option<Self> {
        let state = &app["status"]["operationState"];
        let (request, result) = (&state["operation"]["sync"], &state["syncResult"]);
        // The request may name a branch, where the result has the commit.
        let revisions = revisions(&app["spec"], result).into_iter();
        let kind_and_name = |it: &Value| (owned(&it["kind"]), owned(&it["name"]));
        let results = items(&result["resources"]);
        Some(Self {
            phase: state["phase"].as_str()?.to_owned(),
            message: owned(&state["message"]),
            started: time(&state["startedAt"]),
            finished: time(&state["finishedAt"]),
            retries: number(&state["retryCount"]),
            revisions: revisions.map(str::to_owned).collect(),
            only: items(&request["resources"])
                .iter()
                .map(kind_and_name)
                .collect(),
            is_dry_run: request["dryRun"] == true,
            prunes: request["prune"] == true,
            tasks: results.iter().map(|it| Task::read(it, results)).collect(),
        })
    }

    pub fn is_running(&self) -> bool {
        self.phase == "Running" || self.phase == "Terminating"
    }

    pub fn awaits_retry(&self) -> bool {
        self.phase == "Running" && self.finished.is_some()
    }
}

impl Task {
    fn read(result: &Value, all: &[Value]) -> Self {
        let was_refused = result["status"] == "SyncFailed";
        let is_hook_job = result["kind"] == "Job" && result["hookType"].is_string();
        let named = is_hook_job.then(|| Awaited::named_by(text(&result["name"])));
        let named = named.flatten();
        Self {
            id: ObjectId::read(result),
            phase: owned(&result["syncPhase"]),
            message: owned(&result["message"]),
            is_hook: result["hookType"].is_string(),
            is_running: result["hookPhase"] == "Running" && !was_refused,
            has_failed: was_refused || matches!(text(&result["hookPhase"]), "Failed" | "Error"),
            was_refused,
            is_gate: named.as_ref().is_some_and(|it| is_gate(it, result, all)),
            named,
        }
    }
}

/// People write hooks with names like a gate's. Those have no known type after `wait-`, no kubectl
/// and no account of the same name.
fn is_gate(named: &Awaited, result: &Value, all: &[Value]) -> bool {
    let is_its_account =
        |it: &Value| it["kind"] == "ServiceAccount" && it["name"] == result["name"];
    named.id.kind.starts_with(char::is_uppercase)
        || text(&result["images"][0]).contains("kubectl")
        || all.iter().any(is_its_account)
}
