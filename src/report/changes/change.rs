//! What a sync does to one object.

use crate::app::Resource;
use crate::argocd::phase::Phase;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    Create,
    Update,
    /// Only its wave changes.
    Move,
    Prune,
    /// It leaves the app, but `Prune=false` keeps it in the cluster.
    Keep,
    /// A hook, which every full sync runs.
    Run,
}

impl Action {
    pub fn name(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::Update => "update",
            Self::Move => "move",
            Self::Prune => "prune",
            Self::Keep => "keep",
            Self::Run => "run",
        }
    }
}

pub struct Change<'a> {
    pub action: Action,
    pub resource: &'a Resource,
    /// Whether the hook that runs is a gate.
    pub runs_gate: bool,
    pub phase: Phase,
    pub wave: i64,
    /// Its wave in the old render, if that is another.
    pub old_wave: Option<i64>,
    /// The paths of the fields that differ. Never their values, which may be secret in an object
    /// of any kind.
    pub fields: Vec<String>,
}
