//! What every view calls an object and a wave.

use crate::argocd::phase::Phase;

/// `Sync wave 2`
pub fn wave_title(phase: Phase, wave: i64) -> String {
    format!("{} wave {wave}", phase.name())
}
