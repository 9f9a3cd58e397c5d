//! The Application as a whole: its metadata, whether it can be held, and whether it is ready.
//!
//! The health check in `deploy/` decides readiness for a parent's waves, in Lua.
//! `health_check_tests` holds the two against each other.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::spec::Spec;
use super::status::{Operation, Status, Timestamp};
use crate::argocd::kinds::{APPLICATION, APPLICATION_SET};
use crate::finding::ObjectKey;
use crate::yaml::{Data, read_leniently};

pub const REFRESH: &str = "argocd.argoproj.io/refresh";
pub const DELETION_APPROVED: &str = "argocd.argoproj.io/deletion-approved";
/// It may be followed by `/background` or `/foreground`.
pub const RESOURCES_FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";
const SKIP_RECONCILE: &str = "argocd.argoproj.io/skip-reconcile";
const HOLD: &str = "argocd-dag/hold";
const TRACKING_ID: &str = "argocd.argoproj.io/tracking-id";
const GENERATE_PATHS: &str = "argocd.argoproj.io/manifest-generate-paths";
/// The label that Argo CD tracks objects by if it comes from its Helm chart. Nothing else sets it.
const TRACKING_LABEL: &str = "argocd.argoproj.io/instance";
/// How the other labels end that it may be set to track by, such as `app.kubernetes.io/instance`.
const TRACKING_LABEL_END: &str = "instance";

/// An Argo CD Application. A field that is absent or has another type reads as empty, and an empty
/// status is never ready.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Application {
    pub metadata: Metadata,
    pub spec: Spec,
    pub status: Status,
    /// The sync that was asked for and has not ended.
    pub operation: Option<Operation>,
    /// Whether its ApplicationSet has the `RollingSync` strategy. Only a reader of the set knows.
    #[serde(skip)]
    pub is_in_rolling_sync: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    #[serde(rename = "$self")]
    pub key: AppKey,
    pub uid: String,
    pub resource_version: String,
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
    pub owner_references: Vec<OwnerReference>,
    pub finalizers: Vec<String>,
    pub creation_timestamp: Timestamp,
    pub deletion_timestamp: Timestamp,
    managed_fields: Vec<ManagedFields>,
}

/// The API server's record of the fields that one writer was the last to change.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct ManagedFields {
    manager: String,
    #[serde(rename = "fieldsV1")]
    fields: FieldSet,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct FieldSet {
    #[serde(rename = "f:metadata")]
    metadata: MetadataFieldSet,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct MetadataFieldSet {
    #[serde(rename = "f:annotations")]
    annotations: BTreeMap<String, IgnoredAny>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct OwnerReference {
    kind: String,
    name: String,
}

/// The namespace and name of an Application or an ApplicationSet.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
#[serde(default)]
pub struct AppKey {
    pub namespace: String,
    pub name: String,
}

/// Why the controller can't hold an app's syncs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NotHeld {
    /// It has `argocd-dag/hold: "false"`.
    OptedOut,
    /// Its ApplicationSet starts its syncs.
    RollingSync,
    /// It has no automated sync policy.
    Manual,
}

/// The marks that name an app's owner, each as `name` or `namespace_name`.
pub(super) enum Tracking<'a> {
    Certain(&'a str),
    /// Labels that Argo CD may have set, or a chart.
    Labels(Vec<&'a str>),
}

impl Application {
    pub fn read<'a>(manifest: impl Data<'a>) -> Self {
        read_leniently(manifest)
    }

    pub fn key(&self) -> &AppKey {
        &self.metadata.key
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.metadata.annotations.get(key).map(String::as_str)
    }

    /// Once `managedFields` has been cleared, the API server no longer records who writes what.
    pub fn has_managed_fields(&self) -> bool {
        !self.metadata.managed_fields.is_empty()
    }

    /// Whether an annotation has its value from this field manager, and no other lays claim to it.
    pub fn is_annotation_managed_by(&self, key: &str, manager: &str) -> bool {
        let field = format!("f:{key}");
        let entries = self.metadata.managed_fields.iter();
        let owners = entries.filter(|it| it.fields.metadata.annotations.contains_key(&field));
        owners.map(|it| it.manager.as_str()).eq([manager])
    }

    /// Its resource version as a number. A later state of the app has a higher one.
    pub fn version(&self) -> u64 {
        self.metadata.resource_version.parse().unwrap_or_default()
    }

    /// The namespace of the Argo CD that runs it, which is also that of its AppProject.
    pub fn argocd_namespace(&self) -> &str {
        match self.status.controller_namespace.as_str() {
            "" => &self.key().namespace,
            namespace => namespace,
        }
    }

    /// Its name for the `argocd` command and for Argo CD's RBAC. Those take a bare name only for an
    /// app in Argo CD's own namespace.
    pub fn qualified_name(&self) -> String {
        match self.argocd_namespace() == self.key().namespace {
            true => self.key().name.clone(),
            false => self.key().to_string(),
        }
    }

    /// The name of the ApplicationSet that generates it, which is in the same namespace.
    pub fn set_name(&self) -> Option<&str> {
        let mut owners = self.metadata.owner_references.iter();
        let set = owners.find(|owner| owner.kind == APPLICATION_SET.kind())?;
        Some(&set.name)
    }

    /// Records what the ApplicationSet controller would: the set that generates the app.
    pub fn set_generator(&mut self, set_name: &str, has_rolling_sync: bool) {
        let owner = OwnerReference {
            kind: APPLICATION_SET.kind().to_owned(),
            name: set_name.to_owned(),
        };
        self.metadata.owner_references = vec![owner];
        self.is_in_rolling_sync = has_rolling_sync;
    }

    /// `None` if the controller can hold the app. This follows `deploy/controller/policy.yaml`.
    pub fn why_not_held(&self) -> Option<NotHeld> {
        let hold = self.annotation(HOLD).unwrap_or_default();
        if hold.trim().eq_ignore_ascii_case("false") {
            Some(NotHeld::OptedOut)
        } else if self.is_in_rolling_sync {
            Some(NotHeld::RollingSync)
        } else if !self.spec.sync_policy.is_automated() {
            Some(NotHeld::Manual)
        } else {
            None
        }
    }

    pub fn can_be_held(&self) -> bool {
        self.why_not_held().is_none()
    }

    /// The revision of each source, as the last comparison found it.
    pub fn revisions(&self) -> &[String] {
        self.status.sync.revisions.of(&self.spec)
    }

    /// The user's commit from which the source hydrator made the app's revision.
    pub fn dry_revision(&self) -> Option<&str> {
        let last = &self
            .status
            .source_hydrator
            .as_ref()?
            .last_successful_operation;
        self.revisions()
            .contains(&last.hydrated)
            .then_some(&last.dry)
    }

    /// Whether a person has taken it back to an earlier revision, or is doing so. To sync its newest
    /// revision would undo that.
    pub fn is_rolled_back(&self) -> bool {
        let Some(last) = self.status.operation().filter(|it| it.is_of_everything()) else {
            return false;
        };
        let (synced, newest) = (last.revisions().of(&self.spec), self.revisions());
        if last.operation.initiated_by.automated || synced == newest || self.status.is_synced() {
            return false;
        }
        // `argocd app rollback` takes the source of that time, and runs no hooks. With any other sync,
        // a source that differs from the spec's has been changed in the spec since.
        let is_rollback = last.operation.sync.skips_hooks();
        if !is_rollback && !last.has_sources_of(&self.spec) {
            return false;
        }
        let history = self.status.history.iter();
        let history = history.map(|past| past.revisions.of(&self.spec));
        let mut since_synced = history.skip_while(|past| *past != synced);
        // After a further commit, the newest revision is not in the history.
        since_synced.any(|past| past == newest || (is_rollback && past != synced))
    }

    /// Whether Argo CD looks only at commits that touch some paths.
    pub fn has_generate_paths(&self) -> bool {
        self.annotation(GENERATE_PATHS)
            .is_some_and(|paths| !paths.is_empty())
    }

    pub fn is_refreshing(&self) -> bool {
        self.annotation(REFRESH).is_some()
    }

    pub fn skips_reconcile(&self) -> bool {
        let value = self.annotation(SKIP_RECONCILE).unwrap_or_default();
        ["true", "t", "1"]
            .iter()
            .any(|on| value.eq_ignore_ascii_case(on))
    }

    pub fn is_being_deleted(&self) -> bool {
        self.metadata.deletion_timestamp.is_set()
    }

    /// Whether its objects are deleted with it. Without the finalizer they stay in the cluster.
    pub fn deletes_its_objects(&self) -> bool {
        let mut finalizers = self.metadata.finalizers.iter();
        finalizers.any(|name| name.starts_with(RESOURCES_FINALIZER))
    }

    /// Argo CD ignores an approval that is older than the deletion.
    pub fn is_deletion_approved(&self) -> bool {
        let approval = self.annotation(DELETION_APPROVED).unwrap_or_default();
        let approval = humantime::parse_rfc3339(approval).ok();
        approval.is_some() && approval >= self.metadata.deletion_timestamp.time()
    }

    pub(super) fn tracking(&self) -> Tracking<'_> {
        let id = self.annotation(TRACKING_ID).unwrap_or_default();
        if let Some((app, _)) = id.split_once(':') {
            return Tracking::Certain(app);
        }
        let labels = &self.metadata.labels;
        if let Some(app) = labels.get(TRACKING_LABEL) {
            return Tracking::Certain(app);
        }
        let marks = labels
            .iter()
            .filter(|(key, _)| key.ends_with(TRACKING_LABEL_END));
        Tracking::Labels(marks.map(|(_, app)| app.as_str()).collect())
    }

    /// Whether it may be among another app's objects, and so have a wave. A set's apps have none.
    pub fn may_have_parent(&self) -> bool {
        let is_unmarked = matches!(self.tracking(), Tracking::Labels(marks) if marks.is_empty());
        self.set_name().is_none() && !is_unmarked
    }

    /// Frees the long lists, for a reader that keeps thousands of apps. Every method of this type
    /// but `is_rolled_back` and those on managed fields answers as before, and so does
    /// [`Parents`](super::Parents).
    pub fn shrink(&mut self) {
        let kept = [
            REFRESH,
            DELETION_APPROVED,
            SKIP_RECONCILE,
            HOLD,
            TRACKING_ID,
            GENERATE_PATHS,
        ];
        retain_keys(&mut self.metadata.annotations, |key| kept.contains(&key));
        retain_keys(&mut self.metadata.labels, |key| {
            key.ends_with(TRACKING_LABEL_END)
        });
        self.metadata.managed_fields = Vec::new();
        self.status.shrink();
    }
}

/// Builds a new map, since one that `retain` has emptied keeps a node of some 500 bytes.
fn retain_keys(map: &mut BTreeMap<String, String>, is_kept: impl Fn(&str) -> bool) {
    let entries = std::mem::take(map).into_iter();
    *map = entries.filter(|(key, _)| is_kept(key)).collect();
}

impl AppKey {
    pub fn new(namespace: &str, name: &str) -> Self {
        Self {
            namespace: namespace.to_owned(),
            name: name.to_owned(),
        }
    }

    /// Reads `namespace/name`, as a key is displayed.
    pub fn parse(text: &str) -> Option<Self> {
        let (namespace, name) = text.split_once('/')?;
        Some(Self::new(namespace, name))
    }

    /// `None` if the object is no Application.
    pub fn of_application(object: &ObjectKey) -> Option<Self> {
        object
            .is(&APPLICATION)
            .then(|| Self::new(object.scope(), &object.name))
    }

    pub fn to_object_key(&self) -> ObjectKey {
        let group = APPLICATION.group().unwrap_or_default();
        ObjectKey::new(group, APPLICATION.kind(), &self.namespace, &self.name)
    }

    /// The key of the ApplicationSet with this namespace and name.
    pub fn to_set_key(&self) -> ObjectKey {
        ObjectKey {
            kind: APPLICATION_SET.kind().to_owned(),
            ..self.to_object_key()
        }
    }

    /// How a message on the app `reader` names this one.
    pub fn seen_from(&self, reader: &Self) -> String {
        if self.namespace == reader.namespace {
            self.name.clone()
        } else {
            self.to_string()
        }
    }
}

impl fmt::Display for AppKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.namespace, self.name)
    }
}

/// Why an app is not ready. Each message ends the sentence "Waits for db, which …".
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
    #[error("Argo CD has not yet compared since its sync")]
    NotComparedSinceSync,
    #[error("failed its last sync; fix it or sync it again")]
    Failed,
    #[error("has an unknown sync status; see its conditions")]
    Unknown,
    #[error("is {0}")]
    Status(&'a str),
}

impl Application {
    /// `None` if the app is ready, which it is when all of these hold:
    ///
    /// - it is not being deleted, and no sync is asked for or running;
    /// - its status is up to date with its spec;
    /// - its last sync has left no failure behind;
    /// - it is Synced and Healthy, and has been compared since its last sync.
    pub fn why_not_ready(&self) -> Option<Unready<'_>> {
        if self.is_being_deleted() {
            return Some(Unready::Deleting);
        }
        if self.is_syncing() {
            return Some(Unready::Syncing);
        }
        if let Some(reason) = self.why_status_is_stale() {
            return Some(reason);
        }
        if self.has_failed() {
            return Some(Unready::Failed);
        }
        if !self.status.is_synced() {
            return Some(Unready::Status(&self.status.sync.status));
        }
        match self.status.health.status.as_str() {
            "Healthy" if self.status.predates_last_sync() => Some(Unready::NotComparedSinceSync),
            "Healthy" => None,
            "" | "Unknown" => Some(Unready::Status("of unknown health")),
            health => Some(Unready::Status(health)),
        }
    }

    /// Whether a sync has been asked for, or is running.
    pub fn is_syncing(&self) -> bool {
        self.operation.is_some() || self.status.running_operation().is_some()
    }

    pub fn is_ready(&self) -> bool {
        self.why_not_ready().is_none()
    }

    /// `None` if the status describes the app as it is now.
    pub fn why_status_is_stale(&self) -> Option<Unready<'_>> {
        if self.skips_reconcile() {
            return Some(Unready::Skipped);
        }
        match self.status.sync.status.as_str() {
            "Unknown" => Some(Unready::Unknown),
            status if status.is_empty() || !self.is_compared() => Some(Unready::NotCompared),
            _ => None,
        }
    }

    /// Whether Argo CD has compared the cluster with the present spec.
    pub fn is_compared(&self) -> bool {
        let compared = self.status.sync.compared_to.as_ref();
        compared.is_some_and(|compared| compared.fingerprint() == self.spec.fingerprint())
    }

    /// Whether the last sync failed, and that failure still stands.
    ///
    /// The failure of an older revision stands only if the app is still Synced and a PostSync hook
    /// ran and failed. Then all of that revision was applied, and no commit has changed it since.
    pub fn has_failed(&self) -> bool {
        let Some(last) = self.status.operation().filter(|it| it.has_failed()) else {
            return false;
        };
        if last.revisions().of(&self.spec) == self.revisions() {
            return true;
        }
        self.status.is_synced()
            && last.tasks().iter().any(|task| {
                let ran = task.is_hook() && task.sync_phase == "PostSync" && !task.was_refused();
                ran && task.has_failed()
            })
    }
}
