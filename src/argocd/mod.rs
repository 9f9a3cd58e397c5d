//! What Argo CD does, as far as order depends on it.

mod annotations;
pub mod application;
pub mod environment;
pub mod health;
pub mod kinds;
pub mod phase;
pub mod version;

pub use annotations::{
    HELM_HOOK, HELM_WEIGHT, HOOK, IGNORE_HEALTH, SYNC_OPTIONS, SYNC_WAVE, SyncOption, comma_list,
    has_sync_option, written_wave,
};

/// Seconds that Argo CD pauses after each wave but the last.
pub const WAVE_PAUSE: u64 = 2;

/// The name and the address of the cluster that Argo CD runs in.
pub const IN_CLUSTER: &str = "in-cluster";
pub const OWN_SERVER: &str = "https://kubernetes.default.svc";
/// Where Argo CD is unless it was installed otherwise.
pub const USUAL_NAMESPACE: &str = "argocd";
