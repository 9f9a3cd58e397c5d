//! What a sync does to a cluster that holds an older render, in the order in which Argo CD does it.

use std::collections::{BTreeSet, HashMap};
use std::io;

use serde_json::Value as Json;

use super::title;
use crate::app::{App, Id, Renames, Resource, keys};
use crate::argocd::phase::Phase;
use crate::argocd::{self, PRUNE_LAST, SYNC_WAVE};
use crate::k8s::manifest::{Input, InputKind, Manifests, Object};
use crate::pipeline::Outcome;
use crate::schedule::order;
use crate::settings::AppSettings;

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

pub struct Change<'a> {
    pub action: Action,
    pub resource: &'a Resource,
    pub phase: Phase,
    pub wave: i64,
    /// Its wave in the old render, if that is another.
    pub old_wave: Option<i64>,
    /// The paths of the fields that differ. Never their values, which may be secret in an object of any kind.
    pub fields: Vec<String>,
}

impl Action {
    pub fn name(self) -> &'static str {
        ["create", "update", "move", "prune", "keep", "run"][self as usize]
    }
}

/// The output of a render, read as Argo CD would read it: with its waves, names, gates and sync options.
pub fn rendered(outcome: &Outcome) -> io::Result<App> {
    let mut bytes = Vec::new();
    outcome.write_manifests(&mut bytes)?;
    let mut repeated = Vec::new();
    let objects = Manifests::default().read(
        vec![Input {
            name: String::new(),
            bytes,
            kind: InputKind::Stream,
        }],
        &mut repeated,
    );
    // The render has reported all else. But with its additions it may pass a limit, and must not then seem empty.
    if let Some(fault) = repeated.iter().find(|finding| finding.is_error()) {
        return Err(io::Error::other(format!(
            "can't compare the render: {}",
            fault.message
        )));
    }
    let mut settings = AppSettings::default();
    settings
        .context
        .namespace
        .clone_from(&outcome.app.settings.context.namespace);
    Ok(App::new(
        objects,
        Renames::default(),
        settings,
        &mut repeated,
    ))
}

pub type Key<'a> = (&'a str, &'a str, Option<&'a str>, &'a str);

pub fn key(one: &Resource) -> Key<'_> {
    (&one.group, &one.kind, one.namespace.as_deref(), &one.name)
}

pub fn by_key(app: &App) -> HashMap<Key<'_>, Id> {
    app.iter()
        .map(|(id, resource)| (key(resource), id))
        .collect()
}

/// Without an old render, all is new.
pub fn between<'a>(old: Option<&'a App>, new: &'a App) -> Vec<Change<'a>> {
    let (old_ids, old_contents) = old
        .map(|old| (by_key(old), contents(old)))
        .unwrap_or_default();
    let new_contents = contents(new);
    let waves: Vec<i64> = new.resources.iter().map(|resource| resource.wave).collect();
    let mut applied = Vec::new();
    for step in order::steps(new, &waves) {
        for (id, resource) in step.tasks.iter().map(|task| (task.id, &new[task.id])) {
            let before = old
                .zip(old_ids.get(&key(resource)))
                .map(|(old, &id)| (&old[id], &old_contents[id]));
            let before = before.filter(|(before, _)| before.is_applied());
            let old_wave = before
                .map(|(before, _)| before.wave)
                .filter(|&wave| wave != resource.wave);
            let mut fields = Vec::new();
            before.inspect(|(_, content)| differences("", content, &new_contents[id], &mut fields));
            let action = match before {
                _ if resource.is_hook => Action::Run,
                None => Action::Create,
                Some(_) if !fields.is_empty() => Action::Update,
                Some(_) if old_wave.is_some() => Action::Move,
                Some(_) => continue,
            };
            applied.push(Change {
                action,
                resource,
                phase: step.phase,
                wave: step.wave,
                old_wave,
                fields,
            });
        }
    }
    // Within a wave, Argo CD prunes first.
    let mut changes = old.map(|old| pruned(old, new)).unwrap_or_default();
    changes.append(&mut applied);
    changes.sort_by_key(|change| (change.phase, change.wave));
    changes
}

/// Argo CD mirrors the waves of pruned objects among themselves, and puts those with `PruneLast` after all else.
fn pruned<'a>(old: &'a App, new: &App) -> Vec<Change<'a>> {
    let remaining = by_key(new);
    let is_gone =
        |one: &&Resource| one.is_applied() && !one.is_hook && !remaining.contains_key(&key(one));
    let mut gone: Vec<&Resource> = old.resources.iter().filter(is_gone).collect();
    gone.sort_by_cached_key(|one| (argocd::kinds::apply_rank(&one.kind), title(one)));
    let waves: Vec<i64> = gone
        .iter()
        .map(|one| one.wave)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    let synced = new
        .resources
        .iter()
        .filter(|one| one.phases.contains(Phase::Sync))
        .map(|one| one.wave);
    let last = synced
        .chain(waves.iter().copied())
        .fold(0, i64::max)
        .saturating_add(1);
    let change = |resource: &'a Resource| {
        let has = |option| argocd::has_sync_option(&resource.object, option);
        let mirrored = waves[waves.len() - 1 - waves.partition_point(|&wave| wave < resource.wave)];
        let wave = if has(PRUNE_LAST) { last } else { mirrored };
        let action = if has("Prune=false") {
            Action::Keep
        } else {
            Action::Prune
        };
        let old_wave = Some(resource.wave).filter(|&old| old != wave);
        Change {
            action,
            resource,
            phase: Phase::Sync,
            wave,
            old_wave,
            fields: Vec::new(),
        }
    };
    gone.into_iter().map(change).collect()
}

/// All of each resource but for its wave, the reason for that, and a namespace that may as well be left out.
fn contents(app: &App) -> Vec<Json> {
    // In the order of the stream, so that the items of one List are read together.
    let mut ids: Vec<Id> = (0..app.resources.len()).collect();
    ids.sort_by_cached_key(|&id| app[id].object.root().span().line());
    let mut contents = vec![Json::Null; ids.len()];
    for (&id, mut content) in ids
        .iter()
        .zip(Object::contents(ids.iter().map(|&id| &app[id].object)))
    {
        if let Some(metadata) = content.get_mut("metadata").and_then(Json::as_object_mut) {
            let mut annotations = metadata
                .remove("annotations")
                .and_then(|all| all.as_object().cloned())
                .unwrap_or_default();
            annotations.retain(|key, _| ![SYNC_WAVE, keys::REASON].contains(&key.as_str()));
            metadata.insert("annotations".to_owned(), annotations.into());
            metadata.remove("namespace");
        }
        contents[id] = content;
    }
    contents
}

/// The depth of a document is bounded, and with it this recursion.
fn differences(path: &str, old: &Json, new: &Json, fields: &mut Vec<String>) {
    match (old, new) {
        _ if old == new => {}
        (Json::Object(before), Json::Object(after)) => {
            for key in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
                let path = if path.is_empty() {
                    key.clone()
                } else {
                    format!("{path}.{key}")
                };
                differences(&path, &old[key], &new[key], fields);
            }
        }
        (Json::Array(before), Json::Array(after)) if before.len() == after.len() => {
            for (at, (old, new)) in before.iter().zip(after).enumerate() {
                differences(&format!("{path}[{at}]"), old, new, fields);
            }
        }
        _ => fields.push(path.to_owned()),
    }
}
