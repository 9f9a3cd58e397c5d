//! The fields of an Application that are kept in memory, and whether it is ready.

use std::time::SystemTime;

use serde_json::Value;

use super::conditions::{Condition, Notice};
use super::operation;
use super::source::{self, Source};
use crate::k8s::json::{items, text};
use crate::links::{AppKey, Profile, is_automated, wanted_resources};

pub const REFRESH: &str = "argocd.argoproj.io/refresh";
pub const DELETION_APPROVED: &str = "argocd.argoproj.io/deletion-approved";
const SKIP_RECONCILE: &str = "argocd.argoproj.io/skip-reconcile";
const TRACKING_ID: &str = "argocd.argoproj.io/tracking-id";
const TRACKING_LABEL: &str = "app.kubernetes.io/instance";

#[derive(Clone, Debug)]
pub struct Application {
    pub key: AppKey,
    pub uid: String,
    pub resource_version: String,
    pub profile: Profile,
    pub sources: Vec<Source>,
    /// Stands for the parts of the spec that a comparison depends on.
    pub spec: u64,
    /// The status describes that spec.
    pub is_compared: bool,
    /// Empty until Argo CD first looks at the app.
    pub sync: String,
    pub health: String,
    pub has_operation: bool,
    /// The last sync failed, and was of the present revisions.
    pub has_failed: bool,
    /// The controller's own sync is about to retry what is no longer the newest revision.
    pub is_superseded: bool,
    pub is_refreshing: bool,
    pub skips_reconcile: bool,
    pub deletion: Option<Deletion>,
    /// The app that applies it, as `name` or `namespace_name`.
    pub tracker: String,
    /// Those of its child apps and sets that it doesn't list as Synced.
    pub unsynced_children: Vec<AppKey>,
    /// The child apps that its own sync waits for.
    pub awaited_children: Vec<AppKey>,
    pub conditions: Vec<Condition>,
    /// The operation that Argo CD wants, if the policy refused it.
    pub refused: Option<Value>,
}

#[derive(Clone, Debug)]
pub struct Deletion {
    pub timestamp: String,
    pub is_approved: bool,
}

/// Each message ends the sentence "Waits for db, which …".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unready<'a> {
    #[error("is being deleted")]
    Deleting,
    #[error("has `{SKIP_RECONCILE}`")]
    Skipped,
    #[error("is syncing")]
    Syncing,
    #[error("Argo CD has not yet compared with its spec")]
    NotCompared,
    #[error("failed its last sync; mend it or sync it again")]
    Failed,
    #[error("has an unknown sync status; see its conditions")]
    Unknown,
    #[error("is {0}")]
    Status(&'a str),
}

impl Application {
    /// A field that is absent or of another type reads as empty, which is never ready.
    pub fn read(app: &Value) -> Self {
        let (metadata, spec, status) = (&app["metadata"], &app["spec"], &app["status"]);
        let (annotations, sync) = (&metadata["annotations"], &status["sync"]);
        let fingerprint = source::fingerprint(spec);
        let conditions: Vec<_> = items(&status["conditions"])
            .iter()
            .map(Condition::read)
            .collect();
        let is_refused = conditions.iter().any(Condition::is_refusal);
        let skip = text(&annotations[SKIP_RECONCILE]).to_lowercase();
        Self {
            key: AppKey::new(text(&metadata["namespace"]), text(&metadata["name"])),
            uid: text(&metadata["uid"]).to_owned(),
            resource_version: text(&metadata["resourceVersion"]).to_owned(),
            profile: Profile::read(app),
            sources: source::resolved(spec, sync),
            spec: fingerprint,
            is_compared: sync["comparedTo"].is_object()
                && source::fingerprint(&sync["comparedTo"]) == fingerprint,
            sync: text(&sync["status"]).to_owned(),
            health: text(&status["health"]["status"]).to_owned(),
            has_operation: app["operation"].is_object(),
            has_failed: has_failed(spec, status),
            is_superseded: operation::is_superseded(app),
            is_refreshing: annotations[REFRESH].is_string(),
            skips_reconcile: ["true", "t", "1"].contains(&skip.as_str()),
            deletion: deletion(metadata),
            tracker: tracker(metadata).to_owned(),
            unsynced_children: unsynced_children(app),
            awaited_children: awaited_children(app),
            conditions,
            refused: (is_refused && is_automated(spec)).then(|| operation::automated(spec, status)),
        }
    }

    /// Why what depends on it must wait, if it must.
    pub fn unready(&self) -> Option<Unready<'_>> {
        if self.deletion.is_some() {
            return Some(Unready::Deleting);
        }
        if self.has_operation {
            return Some(Unready::Syncing);
        }
        if let Some(reason) = self.unreliable() {
            return Some(reason);
        }
        if self.has_failed {
            return Some(Unready::Failed);
        }
        if self.sync != "Synced" {
            return Some(Unready::Status(&self.sync));
        }
        match self.health.as_str() {
            "Healthy" => None,
            "" | "Unknown" => Some(Unready::Status("of unknown health")),
            health => Some(Unready::Status(health)),
        }
    }

    /// Why its status can't be taken at its word, if it can't.
    pub fn unreliable(&self) -> Option<Unready<'_>> {
        if self.skips_reconcile {
            return Some(Unready::Skipped);
        }
        if self.sync == "Unknown" {
            return Some(Unready::Unknown);
        }
        (!self.is_compared || self.sync.is_empty()).then_some(Unready::NotCompared)
    }

    /// Whether Argo CD would be syncing it but for the policy.
    pub fn wants_sync(&self) -> bool {
        self.refused.is_some()
            && self.sync == "OutOfSync"
            && self.is_compared
            && !self.has_operation
            && self.deletion.is_none()
    }

    pub fn notice(&self, notice: Notice) -> Option<&Condition> {
        self.conditions
            .iter()
            .find(|condition| condition.kind == notice.name())
    }
}

fn has_failed(spec: &Value, status: &Value) -> bool {
    let state = &status["operationState"];
    if state["phase"] != "Failed" && state["phase"] != "Error" {
        return false;
    }
    let attempt = match &state["syncResult"] {
        Value::Null => &state["operation"]["sync"],
        result => result,
    };
    source::revisions(spec, attempt) == source::revisions(spec, &status["sync"])
}

fn deletion(metadata: &Value) -> Option<Deletion> {
    let timestamp = metadata["deletionTimestamp"].as_str()?;
    let time = |text: &str| -> Option<SystemTime> { humantime::parse_rfc3339(text).ok() };
    // Argo CD ignores an approval from before the deletion.
    let approval = time(text(&metadata["annotations"][DELETION_APPROVED]));
    let is_approved = approval.is_some() && approval >= time(timestamp);
    Some(Deletion {
        timestamp: timestamp.to_owned(),
        is_approved,
    })
}

fn tracker(metadata: &Value) -> &str {
    match text(&metadata["annotations"][TRACKING_ID]).split_once(':') {
        Some((tracker, _)) => tracker,
        None => text(&metadata["labels"][TRACKING_LABEL]),
    }
}

fn unsynced_children(app: &Value) -> Vec<AppKey> {
    let mut children = Vec::new();
    for resource in wanted_resources(app) {
        let is_child = resource["group"] == "argoproj.io"
            && (resource["kind"] == "Application" || resource["kind"] == "ApplicationSet");
        // A hook has no status.
        if is_child && resource["status"] != "Synced" && resource["hook"] != true {
            children.push(AppKey::new(
                text(&resource["namespace"]),
                text(&resource["name"]),
            ));
        }
    }
    children.sort_unstable();
    children
}

fn awaited_children(app: &Value) -> Vec<AppKey> {
    // The last wave is marked Running even after the sync has ended.
    if !app["operation"].is_object() {
        return Vec::new();
    }
    let mut children = Vec::new();
    for result in items(&app["status"]["operationState"]["syncResult"]["resources"]) {
        if result["kind"] == "Application" && result["hookPhase"] == "Running" {
            children.push(AppKey::new(
                text(&result["namespace"]),
                text(&result["name"]),
            ));
        }
    }
    children
}
