//! The annotations by which Argo CD orders and applies an object: its wave, its sync options, its
//! hooks, and the phases that follow from those.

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
    NoDelete,
    NoPrune,
    NoServerSideApply,
    PruneLast,
    /// Argo CD creates or replaces the object instead of applying it, which works without a name.
    Replace,
    ServerSideApply,
    SkipDryRun,
}

impl SyncOption {
    pub fn text(self) -> &'static str {
        match self {
            Self::Force => "Force=true",
            Self::NoDelete => "Delete=false",
            Self::NoPrune => "Prune=false",
            Self::NoServerSideApply => "ServerSideApply=false",
            Self::PruneLast => "PruneLast=true",
            Self::Replace => "Replace=true",
            Self::ServerSideApply => "ServerSideApply=true",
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Phase {
    PreSync,
    Sync,
    PostSync,
}

impl Phase {
    pub const ALL: [Self; 3] = [Self::PreSync, Self::Sync, Self::PostSync];

    pub fn name(self) -> &'static str {
        match self {
            Self::PreSync => "PreSync",
            Self::Sync => "Sync",
            Self::PostSync => "PostSync",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|phase| phase.name() == name)
    }

    fn of_helm_hook(name: &str) -> Option<Self> {
        match name {
            "pre-install" | "pre-upgrade" => Some(Self::PreSync),
            "post-install" | "post-upgrade" => Some(Self::PostSync),
            _ => None,
        }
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
        let mut bits = 0;
        for phase in phases {
            bits |= Self::from(phase).0;
        }
        Self(bits)
    }
}

/// One value for each phase.
#[derive(Clone, Copy, Default)]
pub struct PerPhase<T>(pub [T; 3]);

impl<T> std::ops::Index<Phase> for PerPhase<T> {
    type Output = T;

    fn index(&self, phase: Phase) -> &T {
        &self.0[phase as usize]
    }
}

impl<T> std::ops::IndexMut<Phase> for PerPhase<T> {
    fn index_mut(&mut self, phase: Phase) -> &mut T {
        &mut self.0[phase as usize]
    }
}

/// The hook types that decide an object's phases. Only without one of them does a Helm hook count.
const SYNC_TYPES: [&str; 5] = ["PreSync", "Sync", "PostSync", "SyncFail", "Skip"];

pub fn hook_types() -> impl Iterator<Item = &'static str> {
    SYNC_TYPES.into_iter().chain(["PreDelete", "PostDelete"])
}

/// How a sync treats an object.
pub struct Timing {
    pub is_hook: bool,
    pub phases: Phases,
}

impl Timing {
    pub fn of(object: &Object) -> Self {
        let types: Vec<&str> = comma_list(object, HOOK)
            .filter(|name| SYNC_TYPES.contains(name))
            .collect();
        if !types.is_empty() {
            return Self {
                is_hook: types.iter().any(|&name| name != "Skip"),
                phases: types.into_iter().filter_map(Phase::named).collect(),
            };
        }
        let has_helm_hook = object
            .annotation(HELM_HOOK)
            .is_some_and(|hook| hook != "crd-install");
        if object.annotation(HOOK).is_none() && !has_helm_hook {
            return Self {
                is_hook: false,
                phases: Phase::Sync.into(),
            };
        }
        Self {
            is_hook: true,
            phases: helm_phases(object),
        }
    }
}

/// The phases that its Helm hook stands for, whether that counts or not.
pub fn helm_phases(object: &Object) -> Phases {
    comma_list(object, HELM_HOOK)
        .filter_map(Phase::of_helm_hook)
        .collect()
}

/// When a successful sync deletes a hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deletion {
    BeforeCreation,
    AfterSuccess,
    Never,
}

impl Deletion {
    pub fn of(hook: &Object) -> Self {
        let policies: Vec<&str> = comma_list(hook, HOOK_DELETE_POLICY)
            .chain(comma_list(hook, HELM_DELETE_POLICY))
            .collect();
        let has = |own: &str, helm: &str| policies.contains(&own) || policies.contains(&helm);
        if has("HookSucceeded", "hook-succeeded") {
            return Self::AfterSuccess;
        }
        // `BeforeHookCreation` is the default, but only where there is no other policy.
        if has("HookFailed", "hook-failed") && !has("BeforeHookCreation", "before-hook-creation") {
            return Self::Never;
        }
        Self::BeforeCreation
    }
}

/// An object's hook annotation, for a message.
pub fn written_hook(object: &Object) -> String {
    for key in [HOOK, HELM_HOOK] {
        if let Some(value) = object.annotation(key) {
            return format!("{key}: {value}");
        }
    }
    String::new()
}
