//! The annotations by which Argo CD orders and applies an object.

use crate::k8s::manifest::Object;
use crate::yaml::Entry;

pub const SYNC_WAVE: &str = "argocd.argoproj.io/sync-wave";
pub const SYNC_OPTIONS: &str = "argocd.argoproj.io/sync-options";
pub const HOOK: &str = "argocd.argoproj.io/hook";
pub const HOOK_DELETE_POLICY: &str = "argocd.argoproj.io/hook-delete-policy";
pub const IGNORE_HEALTH: &str = "argocd.argoproj.io/ignore-healthcheck";
pub const HELM_DELETE_POLICY: &str = "helm.sh/hook-delete-policy";
pub const HELM_HOOK: &str = "helm.sh/hook";
pub const HELM_WEIGHT: &str = "helm.sh/hook-weight";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyncOption {
    /// With `Replace`, Argo CD deletes the object and creates it again.
    Force,
    NoPrune,
    PruneLast,
    /// Argo CD creates or replaces the object instead of applying it, which works without a name.
    Replace,
    SkipDryRun,
}

impl SyncOption {
    pub fn text(self) -> &'static str {
        match self {
            Self::Force => "Force=true",
            Self::NoPrune => "Prune=false",
            Self::PruneLast => "PruneLast=true",
            Self::Replace => "Replace=true",
            Self::SkipDryRun => "SkipDryRunOnMissingResource=true",
        }
    }
}

/// The wave that Argo CD reads on an object, and where. Go's `Atoi` takes what Rust's `parse` does.
pub fn written_wave(object: &Object) -> Option<(i64, Entry<'_>)> {
    [SYNC_WAVE, HELM_WEIGHT].into_iter().find_map(|key| {
        let entry = object.annotation_entry(key)?;
        Some((entry.value.text()?.parse().ok()?, entry))
    })
}

/// The items of an annotation that is a comma list.
pub fn comma_list<'a>(object: &'a Object, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let list = object.annotation(key).unwrap_or_default();
    list.split(',')
        .map(str::trim)
        .filter(|item| !item.is_empty())
}

pub fn has_sync_option(object: &Object, option: SyncOption) -> bool {
    comma_list(object, SYNC_OPTIONS).any(|written| written == option.text())
}
