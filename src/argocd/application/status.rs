//! What Argo CD reports on an Application: its `status`, and the sync that is under way.

use std::collections::HashSet;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::spec::{ComparedTo, Fingerprint, Spec};
use crate::argocd::kinds::{APPLICATION, APPLICATION_SET};
use crate::finding::ObjectKey;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    pub sync: SyncStatus,
    pub health: Health,
    pub conditions: Vec<Condition>,
    pub resources: Vec<ResourceStatus>,
    /// The present sync, or else the last.
    pub operation_state: Option<Box<OperationState>>,
    pub history: Vec<PastSync>,
    /// When the last comparison began that asked for the newest revision.
    pub reconciled_at: Timestamp,
    /// The namespace of the Argo CD that runs the app.
    pub controller_namespace: String,
    pub(super) source_hydrator: Option<Box<Hydrator>>,
    /// What rendered the source, such as `Helm`. An app with a list of sources has `source_types`.
    source_type: String,
    source_types: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SyncStatus {
    /// `Synced`, `OutOfSync` or `Unknown`. Empty until Argo CD first looks at the app.
    pub status: String,
    pub compared_to: Option<ComparedTo>,
    #[serde(rename = "$self")]
    pub revisions: Revisions,
}

/// An app with a list of sources has `revisions`, and any other has `revision`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Revisions {
    revision: String,
    revisions: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Health {
    pub status: String,
    pub message: String,
    pub last_transition_time: Timestamp,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Condition {
    #[serde(rename = "type")]
    pub kind: String,
    pub message: String,
    #[serde(
        rename = "lastTransitionTime",
        skip_serializing_if = "Timestamp::is_absent"
    )]
    pub since: Timestamp,
}

/// An object of the app, as the last comparison found it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResourceStatus {
    #[serde(rename = "$self")]
    pub id: ObjectKey,
    /// Its sync status. Empty for a hook.
    pub status: String,
    #[serde(rename = "syncWave")]
    pub wave: i64,
    #[serde(rename = "hook")]
    pub is_hook: bool,
    pub requires_pruning: bool,
    /// Argo CD deletes none of the app's objects without an approval while one has this.
    pub requires_deletion_confirmation: bool,
    /// Its health. Argo CD 3 keeps this in Redis instead, unless it is told otherwise.
    pub health: Option<Box<Health>>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PastSync {
    #[serde(rename = "$self")]
    pub revisions: Revisions,
    pub deploy_started_at: Timestamp,
    pub deployed_at: Timestamp,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Hydrator {
    pub last_successful_operation: Hydration,
}

/// A commit of the user, and the commit that the source hydrator made of it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Hydration {
    #[serde(rename = "drySHA")]
    pub dry: String,
    #[serde(rename = "hydratedSHA")]
    pub hydrated: String,
}

/// A request for a sync.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Operation {
    pub sync: SyncOperation,
    pub initiated_by: Initiator,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Initiator {
    pub automated: bool,
    pub username: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SyncOperation {
    /// The requested revisions. They may name branches, whereas the result has the commits.
    #[serde(rename = "$self")]
    pub revisions: Revisions,
    /// The objects of a selective sync. Empty for a full one.
    pub resources: Vec<ObjectKey>,
    pub dry_run: bool,
    pub prune: bool,
    sync_strategy: SyncStrategy,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct SyncStrategy {
    apply: Option<ApplyStrategy>,
}

#[derive(Clone, Debug, Default, Deserialize)]
struct ApplyStrategy {}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OperationState {
    pub operation: Operation,
    pub phase: String,
    pub message: String,
    pub started_at: Timestamp,
    /// When the sync ended. One that is still running also has this while it waits to retry.
    pub finished_at: Timestamp,
    pub retry_count: i64,
    pub sync_result: Option<SyncResult>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct SyncResult {
    #[serde(rename = "$self")]
    pub revisions: Revisions,
    source: Fingerprint,
    sources: Vec<Fingerprint>,
    resources: Vec<ResourceResult>,
}

/// What a sync did with one object.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResourceResult {
    #[serde(rename = "$self")]
    pub id: ObjectKey,
    /// `PreSync`, `Sync` and so on.
    pub sync_phase: String,
    pub message: String,
    pub images: Vec<String>,
    status: String,
    hook_type: String,
    hook_phase: String,
}

/// A time in RFC 3339, or nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(transparent)]
pub struct Timestamp(pub String);

impl Status {
    pub fn is_rendered_by_plugin(&self) -> bool {
        let mut types = self.source_types.iter().chain([&self.source_type]);
        types.any(|it| it == "Plugin")
    }

    pub fn condition(&self, kind: &str) -> Option<&Condition> {
        self.conditions.iter().find(|it| it.kind == kind)
    }

    pub fn resource(&self, id: &ObjectKey) -> Option<&ResourceStatus> {
        self.resources.iter().find(|resource| resource.id == *id)
    }

    /// Whether the full comparison that follows each sync but a dry run is yet to come.
    ///
    /// Until then a busy Argo CD can show Synced beside the health of an earlier wave, since it
    /// writes only the fields that differ from its cached copy of the app.
    pub fn predates_last_sync(&self) -> bool {
        let last = self.operation().filter(|it| !it.operation.sync.dry_run);
        let end = last.and_then(|it| it.finished_at.time());
        let compared = self.reconciled_at.time();
        compared.is_some() && compared < end
    }

    /// Whether the last comparison failed.
    pub fn is_unknown(&self) -> bool {
        self.sync.status == "Unknown"
    }

    pub fn is_synced(&self) -> bool {
        self.sync.status == "Synced"
    }

    pub fn is_out_of_sync(&self) -> bool {
        self.sync.status == "OutOfSync"
    }

    /// The resources that are in the app's manifests, unlike those that are left to prune. After a
    /// failed render Argo CD marks them all for pruning, so then the mark means nothing.
    pub fn wanted_resources(&self) -> impl Iterator<Item = &ResourceStatus> {
        let resources = self.resources.iter();
        resources.filter(|it| !it.requires_pruning || self.is_unknown())
    }

    pub fn operation(&self) -> Option<&OperationState> {
        self.operation_state
            .as_deref()
            .filter(|it| !it.phase.is_empty())
    }

    pub fn running_operation(&self) -> Option<&OperationState> {
        self.operation().filter(|it| it.is_running())
    }

    /// A sync's result gives the destination's namespace even to a cluster-scoped object. This
    /// takes it away, so that the result names each object as `resources` does.
    pub fn clear_false_namespaces(&mut self) {
        let ids = self.resources.iter().map(|resource| &resource.id);
        let cluster_scoped: HashSet<_> = ids
            .filter(|id| id.namespace.is_none())
            .map(|id| (id.group.as_str(), id.kind.as_str()))
            .collect();
        let state = self.operation_state.as_mut();
        let result = state.and_then(|state| state.sync_result.as_mut());
        for task in result.into_iter().flat_map(|result| &mut result.resources) {
            if cluster_scoped.contains(&(task.id.group.as_str(), task.id.kind.as_str())) {
                task.id.namespace = None;
            }
        }
    }

    /// Whether a sync has ever succeeded.
    pub fn has_synced(&self) -> bool {
        let last = self.operation().filter(|it| it.is_of_everything());
        !self.history.is_empty() || last.is_some_and(OperationState::has_succeeded)
    }

    /// When the last sync ended that was no self-heal, if there was one.
    pub fn last_sync_end(&self) -> Option<SystemTime> {
        let last = self.operation().filter(|it| !it.is_self_heal());
        let finished = last.and_then(|it| it.finished_at.time());
        finished.or_else(|| self.history.last()?.deployed_at.time())
    }

    /// Keeps only the entries that bear on other apps: the last sync, children, failed hooks and
    /// gates.
    pub(super) fn shrink(&mut self) {
        self.history = Vec::from_iter(self.history.pop());
        self.resources
            .retain(|it| it.id.is(&APPLICATION) || it.id.is(&APPLICATION_SET));
        self.resources.shrink_to_fit();
        let state = self.operation_state.as_mut();
        if let Some(result) = state.and_then(|state| state.sync_result.as_mut()) {
            result.resources.retain(|task| {
                let may_be_gate = task.id.name.starts_with("wait-");
                task.id.kind == APPLICATION.kind()
                    || may_be_gate
                    || (task.is_hook() && task.has_failed())
            });
            result.resources.shrink_to_fit();
        }
    }
}

impl Revisions {
    /// The revision of each source of the spec.
    pub fn of(&self, spec: &Spec) -> &[String] {
        if spec.has_source_list() {
            &self.revisions
        } else {
            std::slice::from_ref(&self.revision)
        }
    }
}

impl ResourceStatus {
    pub fn is_out_of_sync(&self) -> bool {
        self.status == "OutOfSync"
    }

    /// Empty unless Argo CD keeps the health of each object in the Application.
    pub fn health(&self) -> &str {
        self.health.as_ref().map_or("", |health| &health.status)
    }

    pub fn health_message(&self) -> &str {
        self.health.as_ref().map_or("", |health| &health.message)
    }
}

impl SyncOperation {
    pub fn skips_hooks(&self) -> bool {
        self.sync_strategy.apply.is_some()
    }
}

impl OperationState {
    pub fn is_running(&self) -> bool {
        self.phase == "Running" || self.phase == "Terminating"
    }

    pub fn has_failed(&self) -> bool {
        is_failure(&self.phase)
    }

    pub fn has_succeeded(&self) -> bool {
        self.phase == "Succeeded"
    }

    /// Whether it leaves nothing of its revisions unapplied. A dry run does, and so does a sync of
    /// objects that a person chose. Self-heal chooses all that differ.
    pub fn is_of_everything(&self) -> bool {
        let sync = &self.operation.sync;
        !sync.dry_run && (sync.resources.is_empty() || self.is_self_heal())
    }

    /// Of the automated syncs, only a self-heal names its objects.
    fn is_self_heal(&self) -> bool {
        self.operation.initiated_by.automated && !self.operation.sync.resources.is_empty()
    }

    /// Whether it has rendered the sources that the spec has now.
    pub fn has_sources_of(&self, spec: &Spec) -> bool {
        self.sync_result
            .as_ref()
            .is_some_and(|result| match spec.has_source_list() {
                true => spec.has_sources(&result.sources),
                false => spec.has_sources(&[result.source]),
            })
    }

    /// The revisions that the sync has tried to apply.
    pub fn revisions(&self) -> &Revisions {
        match &self.sync_result {
            Some(result) => &result.revisions,
            None => &self.operation.sync.revisions,
        }
    }

    /// Whether it has begun, and a sync window keeps it from going on.
    pub fn is_blocked_by_window(&self) -> bool {
        self.is_running() && self.message.contains("blocked by sync window")
    }

    pub fn awaits_retry(&self) -> bool {
        self.phase == "Running" && self.finished_at.is_set()
    }

    /// The objects that the sync has come to so far.
    pub fn tasks(&self) -> &[ResourceResult] {
        self.sync_result
            .as_ref()
            .map_or(&[], |result| &result.resources)
    }
}

impl ResourceResult {
    pub fn is_hook(&self) -> bool {
        !self.hook_type.is_empty()
    }

    /// Whether the task is marked as running. In the last wave it stays so after the sync has
    /// ended.
    pub fn is_running(&self) -> bool {
        self.hook_phase == "Running" && !self.was_refused()
    }

    pub fn has_failed(&self) -> bool {
        self.was_refused() || is_failure(&self.hook_phase)
    }

    /// Whether the API server did not take the object.
    pub fn was_refused(&self) -> bool {
        self.status == "SyncFailed"
    }
}

fn is_failure(phase: &str) -> bool {
    phase == "Failed" || phase == "Error"
}

impl Timestamp {
    pub fn is_set(&self) -> bool {
        !self.is_absent()
    }

    fn is_absent(&self) -> bool {
        self.0.is_empty()
    }

    pub fn time(&self) -> Option<SystemTime> {
        humantime::parse_rfc3339(&self.0).ok()
    }
}
