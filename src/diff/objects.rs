//! What a sync does to each object in a cluster that holds an older revision of the app.

use std::collections::{HashMap, HashSet};

use crate::argocd::kinds::apply_rank;
use crate::argocd::phase::Phase;
use crate::finding::ObjectKey;
use crate::waves::revision::{Revision, Version};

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
    pub object: &'a Version,
    /// The version that the cluster has, for an object that is applied.
    pub before: Option<&'a Version>,
    pub phase: Phase,
    pub wave: i64,
    /// Its wave in the old revision, if that is another.
    pub old_wave: Option<i64>,
    /// What the action would be if the object were no hook. `None` for a hook that is as it was.
    pub edit: Option<Action>,
    /// The paths of the fields that differ. Never their values, which may be secret in an object
    /// of any kind.
    pub fields: Vec<String>,
}

/// The changes, in the order in which Argo CD makes them.
pub fn between<'a>(old: &'a Revision, new: &'a Revision) -> Vec<Change<'a>> {
    // Within a wave Argo CD prunes first, and the sort below is stable.
    let mut changes = pruned(old, new);
    changes.extend(applied(old, new));
    changes.sort_by_key(|change| (change.phase, change.wave));
    changes
}

/// The objects that a revision leaves in the cluster.
fn live_objects(revision: &Revision) -> HashMap<&ObjectKey, &Version> {
    let mut live = HashMap::with_capacity(revision.objects.len());
    for object in &revision.objects {
        if object.is_applied() {
            live.insert(&object.key, object);
        } else {
            // Nameless objects may share a key, and then the last one counts.
            live.remove(&object.key);
        }
    }
    live
}

fn applied<'a>(old: &'a Revision, new: &'a Revision) -> Vec<Change<'a>> {
    let live = live_objects(old);
    let mut changes = Vec::new();
    for &(phase, wave, position) in &new.tasks {
        let object = &new.objects[position];
        let before = live.get(&object.key);
        let fields = before.and_then(|before| object.changes_since(before));
        let old_wave = before
            .map(|before| before.wave)
            .filter(|&wave| wave != object.wave);
        let edit = if before.is_none() {
            Some(Action::Create)
        } else if fields.is_some() {
            Some(Action::Update)
        } else {
            old_wave.map(|_| Action::Move)
        };
        let action = if object.is_hook {
            Some(Action::Run)
        } else {
            edit
        };
        changes.extend(action.map(|action| Change {
            action,
            object,
            before: before.copied(),
            phase,
            wave,
            old_wave,
            edit,
            fields: fields.unwrap_or_default(),
        }));
    }
    changes
}

/// Argo CD mirrors the waves of pruned objects among themselves, and puts those with `PruneLast`
/// after all else.
fn pruned<'a>(old: &'a Revision, new: &Revision) -> Vec<Change<'a>> {
    let removed = removed_objects(old, new);
    let mut waves: Vec<i64> = removed.iter().map(|object| object.wave).collect();
    waves.sort_unstable();
    waves.dedup();
    let prune_last_wave = last_sync_wave(new, &waves).saturating_add(1);

    let mut changes = Vec::new();
    for object in removed {
        let wave = if object.handling.is_pruned_last {
            prune_last_wave
        } else {
            mirror(object.wave, &waves)
        };
        let action = if object.handling.is_never_pruned {
            Action::Keep
        } else {
            Action::Prune
        };
        changes.push(Change {
            action,
            object,
            before: None,
            phase: Phase::Sync,
            wave,
            old_wave: (object.wave != wave).then_some(object.wave),
            edit: Some(action),
            fields: Vec::new(),
        });
    }
    changes
}

/// What the old revision applied and the new one lacks. Argo CD never prunes a hook.
fn removed_objects<'a>(old: &'a Revision, new: &Revision) -> Vec<&'a Version> {
    let remaining: HashSet<&ObjectKey> = new.objects.iter().map(|object| &object.key).collect();
    let mut removed = Vec::new();
    for object in &old.objects {
        if object.is_applied() && !object.is_hook && !remaining.contains(&object.key) {
            removed.push(object);
        }
    }
    removed.sort_by_key(|object| (apply_rank(&object.key.kind), &object.title));
    removed
}

/// The last wave in which the Sync phase applies or prunes anything, and at least 0.
fn last_sync_wave(new: &Revision, pruned_waves: &[i64]) -> i64 {
    let applied = new
        .objects
        .iter()
        .filter(|object| object.phases.contains(Phase::Sync));
    let waves = applied
        .map(|object| object.wave)
        .chain(pruned_waves.iter().copied());
    waves.fold(0, i64::max)
}

/// The first of some sorted waves becomes the last, the second the last but one, and so on.
fn mirror(wave: i64, waves: &[i64]) -> i64 {
    let position = waves.partition_point(|&other| other < wave);
    waves[waves.len() - 1 - position]
}
