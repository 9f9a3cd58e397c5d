//! Hooks, and the phases of a sync in which an object is applied.

use super::{HELM_HOOK, HOOK, comma_list};
use crate::k8s::manifest::Object;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Phase {
    PreSync,
    Sync,
    PostSync,
}

impl Phase {
    pub const ALL: [Self; 3] = [Self::PreSync, Self::Sync, Self::PostSync];

    pub fn name(self) -> &'static str {
        ["PreSync", "Sync", "PostSync"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|phase| phase.name() == name)
    }
}

/// A set of phases. It is empty for an object that a successful sync never applies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Phases(u8);

impl Phases {
    pub fn contains(self, phase: Phase) -> bool {
        self.overlaps(phase.into())
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Phase> {
        Phase::ALL
            .into_iter()
            .filter(move |&phase| self.contains(phase))
    }

    pub fn first(self) -> Option<Phase> {
        self.iter().next()
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl From<Phase> for Phases {
    fn from(phase: Phase) -> Self {
        Self(1 << phase as u8)
    }
}

impl FromIterator<Phase> for Phases {
    fn from_iter<T: IntoIterator<Item = Phase>>(phases: T) -> Self {
        Self(
            phases
                .into_iter()
                .fold(0, |bits, phase| bits | Self::from(phase).0),
        )
    }
}

/// The hook types that decide an object's phases. Only without one of them does a Helm hook count.
const SYNC_TYPES: [&str; 5] = ["PreSync", "Sync", "PostSync", "SyncFail", "Skip"];

pub fn hook_types() -> impl Iterator<Item = &'static str> {
    SYNC_TYPES.into_iter().chain(["PreDelete", "PostDelete"])
}

/// Whether an object is a hook, and its phases.
pub fn classify(object: &Object) -> (bool, Phases) {
    let own: Vec<&str> = comma_list(object, HOOK)
        .filter(|name| SYNC_TYPES.contains(name))
        .collect();
    if !own.is_empty() {
        return (
            own.iter().any(|&name| name != "Skip"),
            own.into_iter().filter_map(Phase::named).collect(),
        );
    }
    if object.annotation(HOOK).is_none()
        && object
            .annotation(HELM_HOOK)
            .is_none_or(|hook| hook == "crd-install")
    {
        return (false, Phase::Sync.into());
    }
    let phase = |name| match name {
        "pre-install" | "pre-upgrade" => Some(Phase::PreSync),
        "post-install" | "post-upgrade" => Some(Phase::PostSync),
        _ => None,
    };
    (
        true,
        comma_list(object, HELM_HOOK).filter_map(phase).collect(),
    )
}

/// The hook annotation that keeps an object out of a sync, for a message.
pub fn written_hook(object: &Object) -> String {
    let written = |key| Some(format!("{key}: {}", object.annotation(key)?));
    written(HOOK)
        .or_else(|| written(HELM_HOOK))
        .unwrap_or_default()
}
