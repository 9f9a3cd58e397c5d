//! What every view calls an object and a wave.

use crate::app::Resource;
use crate::argocd::phase::Phase;

/// An object's label, with the name that it has in the cluster, which may be a generated one.
pub fn title(resource: &Resource) -> String {
    match resource.label.strip_suffix(&resource.written_name) {
        Some(prefix) => format!("{prefix}{}", resource.name),
        None => resource.label.clone(),
    }
}

/// `Sync wave 2`
pub fn wave_title(phase: Phase, wave: i64) -> String {
    format!("{} wave {wave}", phase.name())
}
