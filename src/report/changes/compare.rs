//! Compares two renders, object by object.

use std::collections::HashMap;

use serde_json::Value as Json;

use super::change::{Action, Change};
use super::fields::{changed_fields, comparable_contents};
use super::key::Key;
use super::prune::pruned;
use crate::app::App;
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

/// An object as the old render left it in the cluster.
struct LiveObject {
    wave: i64,
    content: Json,
}

fn live_objects(old: &App) -> HashMap<Key<'_>, LiveObject> {
    let mut contents = comparable_contents(old);
    let mut live = HashMap::new();
    for (id, resource) in old.items() {
        if resource.is_applied()
            && let Some(content) = contents.remove(&id)
        {
            let wave = resource.wave;
            live.insert(Key::of(resource), LiveObject { wave, content });
        } else {
            // Nameless objects may share a key, and then the last one counts.
            live.remove(&Key::of(resource));
        }
    }
    live
}

fn applied<'a>(live: &HashMap<Key, LiveObject>, new: &'a App) -> Vec<Change<'a>> {
    let contents = comparable_contents(new);
    let mut changes = Vec::new();
    for step in steps_as_written(new) {
        for task in &step.tasks {
            let resource = &new[task.id];
            let before = live.get(&Key::of(resource));
            let mut fields = Vec::new();
            let mut old_wave = None;
            if let Some(before) = before {
                fields = changed_fields(&before.content, &contents[&task.id]);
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
