//! The Application as a whole: its metadata, whether it can be held, whether it is ready, and who
//! its parent is.
//!
//! The health check in `deploy/` decides readiness for a parent's waves, in Lua.
//! `health_check_tests` holds the two against each other.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use serde::Deserialize;

use super::spec::Spec;
use super::status::{Operation, Status, Timestamp};
use crate::argocd::kinds::{APPLICATION, APPLICATION_SET};
use crate::finding::ObjectKey;
use crate::yaml::{Data, read_leniently};

pub const REFRESH: &str = "argocd.argoproj.io/refresh";
pub const DELETION_APPROVED: &str = "argocd.argoproj.io/deletion-approved";
const SKIP_RECONCILE: &str = "argocd.argoproj.io/skip-reconcile";
const HOLD: &str = "argocd-dag/hold";
const TRACKING_ID: &str = "argocd.argoproj.io/tracking-id";
/// The labels that Argo CD tracks objects by: the default of its Helm chart, and its own default.
const TRACKING_LABELS: [&str; 2] = ["argocd.argoproj.io/instance", "app.kubernetes.io/instance"];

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
    pub creation_timestamp: Timestamp,
    pub deletion_timestamp: Timestamp,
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

    /// Argo CD ignores an approval that is older than the deletion.
    pub fn is_deletion_approved(&self) -> bool {
        let approval = self.annotation(DELETION_APPROVED).unwrap_or_default();
        let approval = humantime::parse_rfc3339(approval).ok();
        approval.is_some() && approval >= self.metadata.deletion_timestamp.time()
    }

    /// The app that Argo CD has marked as this one's owner, as `name` or `namespace_name`.
    pub(super) fn tracked_by(&self) -> Option<&str> {
        if let Some((app, _)) = self
            .annotation(TRACKING_ID)
            .and_then(|id| id.split_once(':'))
        {
            return Some(app);
        }
        let labels = &self.metadata.labels;
        TRACKING_LABELS
            .iter()
            .find_map(|&key| labels.get(key))
            .map(String::as_str)
    }

    /// Frees the long lists, for a reader that keeps thousands of apps. Every method of this type
    /// answers as before, and so does [`Parents`](super::Parents).
    pub fn shrink(&mut self) {
        let kept = [
            REFRESH,
            DELETION_APPROVED,
            SKIP_RECONCILE,
            HOLD,
            TRACKING_ID,
        ];
        retain_keys(&mut self.metadata.annotations, &kept);
        retain_keys(&mut self.metadata.labels, &TRACKING_LABELS);
        self.status.shrink();
    }
}

/// Builds a new map, since one that `retain` has emptied keeps a node of some 500 bytes.
fn retain_keys(map: &mut BTreeMap<String, String>, keys: &[&str]) {
    let entries = std::mem::take(map).into_iter();
    *map = entries
        .filter(|(key, _)| keys.contains(&key.as_str()))
        .collect();
}

impl AppKey {
    pub fn new(namespace: &str, name: &str) -> Self {
        Self {
            namespace: namespace.to_owned(),
            name: name.to_owned(),
        }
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
    #[error("failed its last sync; mend it or sync it again")]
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
    /// - it is Synced and Healthy.
    pub fn why_not_ready(&self) -> Option<Unready<'_>> {
        if self.is_being_deleted() {
            return Some(Unready::Deleting);
        }
        if self.operation.is_some() || self.status.running_operation().is_some() {
            return Some(Unready::Syncing);
        }
        if let Some(reason) = self.why_status_is_stale() {
            return Some(reason);
        }
        if self.has_failed() {
            return Some(Unready::Failed);
        }
        if self.status.sync.status != "Synced" {
            return Some(Unready::Status(&self.status.sync.status));
        }
        match self.status.health.status.as_str() {
            "Healthy" => None,
            "" | "Unknown" => Some(Unready::Status("of unknown health")),
            health => Some(Unready::Status(health)),
        }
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
        let attempted = match &last.sync_result {
            Some(result) => &result.revisions,
            None => &last.operation.sync.revisions,
        };
        if attempted.of(&self.spec) == self.status.sync.revisions.of(&self.spec) {
            return true;
        }
        self.status.sync.status == "Synced"
            && last.tasks().iter().any(|task| {
                let ran = task.is_hook() && task.sync_phase == "PostSync" && !task.was_refused();
                ran && task.has_failed()
            })
    }
}

#[derive(Clone, Copy)]
pub struct Parent<'a> {
    pub app: &'a Application,
    /// Whether it applies the child's ApplicationSet, and not the child itself.
    pub is_through_set: bool,
    /// Whether it lists the child, or the child's set, as Synced.
    pub has_applied: bool,
}

/// The parent of each app that has one.
pub struct Parents<'a>(HashMap<&'a AppKey, Parent<'a>>);

impl<'a> Parents<'a> {
    pub fn new(apps: impl Iterator<Item = &'a Application> + Clone) -> Self {
        // By the namespace and name of each Application or set: the apps that list it.
        let mut listing: HashMap<(&str, &str, bool), Vec<Parent>> = HashMap::new();
        for app in apps.clone() {
            for resource in app.status.wanted_resources() {
                let (id, is_set) = (&resource.id, resource.id.is(&APPLICATION_SET));
                if is_set || id.is(&APPLICATION) {
                    listing
                        .entry((id.scope(), &id.name, is_set))
                        .or_default()
                        .push(Parent {
                            app,
                            is_through_set: is_set,
                            // A hook has no sync status.
                            has_applied: resource.status == "Synced" || resource.is_hook,
                        });
                }
            }
        }
        let mut parents = HashMap::new();
        for child in apps {
            let key = child.key();
            let find = |name: &'a str, is_set: bool| {
                let mut candidates = listing.get(&(key.namespace.as_str(), name, is_set))?.iter();
                candidates
                    .rfind(|parent| parent.is_confirmed_for(child))
                    .copied()
            };
            let through_set = child.set_name().and_then(|set| find(set, true));
            if let Some(parent) = through_set.or_else(|| find(&key.name, false)) {
                parents.insert(key, parent);
            }
        }
        Self(parents)
    }

    /// The app whose own objects include this Application.
    pub fn direct(&self, child: &AppKey) -> Option<&'a AppKey> {
        let parent = self.0.get(child).filter(|parent| !parent.is_through_set)?;
        Some(parent.app.key())
    }

    /// An app's parent, that one's parent, and so on. It stops at an app that manages itself.
    pub fn ancestors(&self, app: &AppKey) -> Vec<Parent<'a>> {
        let mut ancestors: Vec<Parent> = Vec::new();
        let mut key = app;
        while let Some(&parent) = self.0.get(key) {
            key = parent.app.key();
            if key == app || ancestors.iter().any(|known| known.app.key() == key) {
                break;
            }
            ancestors.push(parent);
        }
        ancestors
    }
}

impl Parent<'_> {
    /// Whether this app really is the child's parent. What it lists may be a namesake in another
    /// cluster, or belong to another tenant, and the child's tracking mark settles that. Sets are
    /// not read, so they have no mark to go by.
    fn is_confirmed_for(&self, child: &Application) -> bool {
        let AppKey { namespace, name } = self.app.key();
        match child.tracked_by().filter(|_| !self.is_through_set) {
            Some(mark) => mark == name || mark.split_once('_') == Some((namespace, name)),
            None => {
                *namespace == child.key().namespace && self.app.spec.destination.is_in_cluster()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::*;

    /// Whether `root`, which deploys to a cluster and lists `web`, is the parent of this `web`.
    fn is_parent(cluster: &str, mut child_metadata: Json) -> bool {
        let listed = json!({"group": "argoproj.io", "kind": "Application", "namespace": "argocd", "name": "web"});
        let root = json!({
            "metadata": {"namespace": "argocd", "name": "root"},
            "spec": {"destination": {"name": cluster}},
            "status": {"resources": [listed]},
        });
        child_metadata["namespace"] = "argocd".into();
        child_metadata["name"] = "web".into();
        let apps = [&root, &json!({"metadata": child_metadata})].map(Application::read);
        Parents::new(apps.iter()).direct(apps[1].key()) == Some(apps[0].key())
    }

    #[test]
    fn each_way_of_tracking_names_the_parent() {
        for (owner, expected) in [("root", true), ("argocd_root", true), ("other", false)] {
            let id = format!("{owner}:argoproj.io/Application:argocd/web");
            for metadata in [
                json!({"annotations": {"argocd.argoproj.io/tracking-id": id}}),
                json!({"labels": {"argocd.argoproj.io/instance": owner}}),
                json!({"labels": {"app.kubernetes.io/instance": owner}}),
            ] {
                assert_eq!(is_parent("main", metadata.clone()), expected, "{metadata}");
            }
        }
    }

    #[test]
    fn an_untracked_app_has_a_parent_only_in_argo_cds_own_cluster() {
        assert!(is_parent("in-cluster", json!({})));
        assert!(!is_parent("edge", json!({})));
    }
}
