//! What Argo CD does, as far as order depends on it.

pub mod application;
pub mod environment;
pub mod handling;
pub mod kinds;
pub mod phase;
pub mod shape;
pub mod version;
#[cfg(feature = "cluster")]
pub mod windows;

pub use phase::{
    HELM_HOOK, HELM_WEIGHT, HOOK, IGNORE_HEALTH, SYNC_OPTIONS, SYNC_WAVE, SyncOption, comma_list,
    has_sync_option, written_wave,
};

/// Seconds that Argo CD pauses after each wave but the last.
pub const WAVE_PAUSE: u64 = 2;

/// Where Argo CD is unless it was installed otherwise.
pub const USUAL_NAMESPACE: &str = "argocd";
