//! What a sync removes from the cluster, and in which wave.

use super::change::{Action, Change};
use super::key::{Key, ids_by_key};
use crate::app::{App, Resource};
use crate::argocd::kinds::apply_rank;
use crate::argocd::phase::Phase;
use crate::argocd::{SyncOption, has_sync_option};
use crate::report::names::title;

/// Argo CD mirrors the waves of pruned objects among themselves, and puts those with `PruneLast`
/// after all else.
pub fn pruned<'a>(old: &'a App, new: &App) -> Vec<Change<'a>> {
    let removed = removed_resources(old, new);
    let mut waves: Vec<i64> = removed.iter().map(|resource| resource.wave).collect();
    waves.sort_unstable();
    waves.dedup();
    let prune_last_wave = last_sync_wave(new, &waves).saturating_add(1);

    let mut changes = Vec::new();
    for resource in removed {
        let wave = if has_sync_option(&resource.object, SyncOption::PruneLast) {
            prune_last_wave
        } else {
            mirror(resource.wave, &waves)
        };
        let action = if has_sync_option(&resource.object, SyncOption::NoPrune) {
            Action::Keep
        } else {
            Action::Prune
        };
        changes.push(Change {
            action,
            resource,
            runs_gate: false,
            phase: Phase::Sync,
            wave,
            old_wave: (resource.wave != wave).then_some(resource.wave),
            fields: Vec::new(),
        });
    }
    changes
}

/// What the old render applied and the new one lacks, but for hooks.
fn removed_resources<'a>(old: &'a App, new: &App) -> Vec<&'a Resource> {
    let remaining = ids_by_key(new);
    let mut removed = Vec::new();
    for (_, resource) in old.items() {
        let remains = remaining.contains_key(&Key::of(resource));
        if resource.is_applied() && !resource.is_hook && !remains {
            removed.push(resource);
        }
    }
    removed.sort_by_cached_key(|resource| (apply_rank(&resource.kind), title(resource)));
    removed
}

/// The last wave in which the Sync phase applies or prunes anything, and at least 0.
fn last_sync_wave(new: &App, pruned_waves: &[i64]) -> i64 {
    let mut last = pruned_waves.iter().copied().fold(0, i64::max);
    for (_, resource) in new.items() {
        if resource.phases.contains(Phase::Sync) {
            last = last.max(resource.wave);
        }
    }
    last
}

/// The first of some sorted waves becomes the last, the second the last but one, and so on.
fn mirror(wave: i64, waves: &[i64]) -> i64 {
    let position = waves.partition_point(|&other| other < wave);
    waves[waves.len() - 1 - position]
}
