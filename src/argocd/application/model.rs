//! The Application as a whole, and its metadata.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;

use super::spec::Spec;
use super::status::{Operation, Status, Timestamp};
use crate::argocd::kinds::{APPLICATION, APPLICATION_SET};
use crate::finding::ObjectKey;
use crate::yaml::{Data, read_leniently};

pub const REFRESH: &str = "argocd.argoproj.io/refresh";
pub const DELETION_APPROVED: &str = "argocd.argoproj.io/deletion-approved";
pub(super) const SKIP_RECONCILE: &str = "argocd.argoproj.io/skip-reconcile";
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
