//! A rule that got no edge, or a weaker one than it asked for.

use std::sync::Arc;

use crate::finding::Severity;
use crate::graph::{ItemId, NodeId};
use crate::rules::Rule;

pub struct Conflict {
    pub kind: ConflictKind,
    pub severity: Severity,
    pub rule: Arc<Rule>,
    pub needer: ItemId,
    pub provider: NodeId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ConflictKind {
    /// The provider ends up in a later wave, as hand-written waves may have it.
    LaterWave,
    /// The provider is in a later phase.
    LaterPhase,
    /// To wait for the provider would close a cycle, so the two share a wave.
    Weakened,
    /// Even "not before" would close one.
    Dropped,
}
