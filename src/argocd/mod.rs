//! What Argo CD and Kubernetes do, as far as order depends on it.

pub mod environment;
pub mod health;
pub mod kinds;
pub mod phase;

pub const SYNC_WAVE: &str = "argocd.argoproj.io/sync-wave";
pub const SYNC_OPTIONS: &str = "argocd.argoproj.io/sync-options";
pub const PRUNE_LAST: &str = "PruneLast=true";
pub const HOOK: &str = "argocd.argoproj.io/hook";
pub const HELM_HOOK: &str = "helm.sh/hook";
pub const HELM_WEIGHT: &str = "helm.sh/hook-weight";

/// Seconds that Argo CD pauses after each wave but the last.
pub const WAVE_PAUSE: u64 = 2;

use crate::k8s::manifest::Object;
use crate::yaml::Entry;

/// The wave that Argo CD reads on an object, and where. Go's `Atoi` takes what Rust's `parse` does.
pub fn written_wave(object: &Object) -> Option<(i64, Entry<'_>)> {
    [SYNC_WAVE, HELM_WEIGHT].into_iter().find_map(|key| {
        let entry = object.annotation_entry(key)?;
        Some((entry.value.text()?.parse().ok()?, entry))
    })
}

/// The items of an annotation that is a comma list.
pub fn comma_list<'a>(object: &'a Object, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    object
        .annotation(key)
        .unwrap_or_default()
        .split(',')
        .map(str::trim)
        .filter(|item| !item.is_empty())
}

pub fn has_sync_option(object: &Object, option: &str) -> bool {
    comma_list(object, SYNC_OPTIONS).any(|one| one == option)
}

/// Whether Argo CD creates or replaces the object instead of applying it, which also works without a name.
pub fn is_replaced(object: &Object) -> bool {
    has_sync_option(object, "Replace=true")
}
