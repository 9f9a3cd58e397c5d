//! What a sync does to each object in a cluster that holds an older revision of the app, and which
//! of those updates the API server will refuse.

use std::collections::{HashMap, HashSet};

use crate::argocd::SyncOption;
use crate::argocd::kinds::apply_rank;
use crate::argocd::phase::Phase;
use crate::finding::{Code, Finding, ObjectKey};
use crate::k8s::kind::JOB;
use crate::waves::revision::{Revision, Version};
use crate::waves::{App, Resource};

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

fn applied<'a>(old: &Revision, new: &'a Revision) -> Vec<Change<'a>> {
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
        let wave = if object.is_pruned_last {
            prune_last_wave
        } else {
            mirror(object.wave, &waves)
        };
        let action = if object.is_never_pruned {
            Action::Keep
        } else {
            Action::Prune
        };
        changes.push(Change {
            action,
            object,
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

const IMMUTABLE_FIELDS: [&str; 3] = ["spec.template", "spec.selector", "spec.completionMode"];

/// A warning for each Job whose change will fail the sync. `app` is the new side, as written.
pub fn immutable_jobs(app: &App, changes: &[Change]) -> Vec<Finding> {
    let mut changed_jobs = Vec::new();
    for change in changes {
        if change.action == Action::Update
            && change.object.key.is(&JOB)
            && let Some(field) = change.fields.iter().find(|field| is_immutable(field))
        {
            changed_jobs.push((&change.object.key, field));
        }
    }
    if changed_jobs.is_empty() {
        return Vec::new();
    }

    let ids = app.ids_by_live_key();
    let mut findings = Vec::new();
    for (key, field) in changed_jobs {
        if let Some(job) = ids.get(key).map(|&id| &app[id])
            && is_patched(app, job)
        {
            findings.push(refused(job, field));
        }
    }
    findings
}

fn is_immutable(field: &str) -> bool {
    IMMUTABLE_FIELDS
        .iter()
        .filter_map(|prefix| field.strip_prefix(prefix))
        .any(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// `Force=true` deletes the Job if it must, and `Replace=true` without it has its own warning.
/// Parts of a suspended Job's template may change.
fn is_patched(app: &App, job: &Resource) -> bool {
    let suspend = job.object.root().at("spec.suspend");
    suspend.and_then(|value| value.as_bool()) != Some(true)
        && !app.has_sync_option(job, SyncOption::Force)
        && !app.has_sync_option(job, SyncOption::Replace)
}

fn refused(job: &Resource, field: &str) -> Finding {
    let message = format!(
        "{} changes in `{field}`, so the sync fails while the old Job exists",
        job.label
    );
    Finding::warning(Code::ImmutableJob, message)
        .at(job.object.span())
        .note("the API server refuses to change what a Job runs")
        .help("give it `argocd-dag/rerun-on: change`, which names it anew for each change")
        .help("or write `Force=true,Replace=true` in its sync options to run it on every sync")
        .about(job.key(), None)
}
