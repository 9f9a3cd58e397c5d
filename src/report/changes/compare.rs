//! Compares two renders, object by object.

use std::collections::HashMap;

use super::change::{Action, Change};
use super::fields::changed_fields;
use super::key::Key;
use super::prune::pruned;
use crate::app::{App, Resource};
use crate::report::view::steps_as_written;

/// The changes, in the order in which Argo CD makes them. Without an old render, all is new.
pub fn between<'a>(old: Option<&'a App>, new: &'a App) -> Vec<Change<'a>> {
    let mut changes = Vec::new();
    let mut live = HashMap::new();
    if let Some(old) = old {
        // Within a wave Argo CD prunes first, and the sort below is stable.
        changes = pruned(old, new);
        live = live_objects(old);
    }
    changes.extend(applied(&live, new));
    changes.sort_by_key(|change| (change.phase, change.wave));
    changes
}

/// The objects that the old render left in the cluster.
fn live_objects(old: &App) -> HashMap<Key<'_>, &Resource> {
    let mut live = HashMap::with_capacity(old.item_count());
    for (_, resource) in old.items() {
        if resource.is_applied() {
            live.insert(Key::of(resource), resource);
        } else {
            // Nameless objects may share a key, and then the last one counts.
            live.remove(&Key::of(resource));
        }
    }
    live
}

fn applied<'a>(live: &HashMap<Key, &Resource>, new: &'a App) -> Vec<Change<'a>> {
    let mut changes = Vec::new();
    for step in steps_as_written(new) {
        for task in &step.tasks {
            let resource = &new[task.id];
            let before = live.get(&Key::of(resource));
            let mut fields = Vec::new();
            let mut old_wave = None;
            if let Some(before) = before {
                fields = changed_fields(before.object.root(), resource.object.root());
                if before.wave != resource.wave {
                    old_wave = Some(before.wave);
                }
            }
            let action = if resource.is_hook {
                Action::Run
            } else if before.is_none() {
                Action::Create
            } else if !fields.is_empty() {
                Action::Update
            } else if old_wave.is_some() {
                Action::Move
            } else {
                continue;
            };
            changes.push(Change {
                action,
                resource,
                runs_gate: new.gate(task.id).is_some(),
                phase: step.phase,
                wave: step.wave,
                old_wave,
                fields,
            });
        }
    }
    changes
}
