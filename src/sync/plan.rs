//! What a run is going to do, and what keeps it from starting.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::entry::{Entry, Fault, Outcome, Role};
use super::files::{Files, has_applied_file};
use super::run::Run;
use super::world::World;
use super::{parents, turn};
use crate::app_deps::{AppsFile, Visit};
use crate::argocd::application::AppKey;
use crate::cluster::live_app::LiveApp;
use crate::finding::{Code, Finding, Severity, words};
use crate::status::takes::of_last_sync;

const NAMES_SHOWN: usize = 5;

pub struct Plan {
    /// The apps that are not ready, by step and then by name.
    pub rows: Vec<Row>,
    pub ready: Vec<AppKey>,
    /// What the user should know before they agree. Each is a sentence.
    pub notes: Vec<String>,
    /// What is wrong with the declarations. An error keeps the run from starting.
    pub findings: Vec<Finding>,
}

pub struct Row {
    pub key: AppKey,
    /// From 1. It is only for reading, since an app starts as soon as its own dependencies are ready.
    pub step: usize,
    pub work: Work,
    /// The revisions of its last sync, and those that it is to have. Empty where not known.
    pub from: Vec<String>,
    pub to: Vec<String>,
    /// How long its last sync took.
    pub seconds: Option<u64>,
    /// The nearest apps of the plan that it waits for.
    pub after: Vec<AppKey>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Work {
    Sync,
    /// Whether it needs a sync is known only later, for this reason.
    Maybe(&'static str),
    /// It needs no sync, and is not ready for this reason.
    Await(String),
    /// It won't be synced, and what depends on it is skipped.
    Refused(Fault),
}

impl Plan {
    pub(super) fn new(run: &Run, world: &World, files: &Files) -> Self {
        let (mut rows, mut ready, mut pending) = (Vec::new(), Vec::new(), Vec::new());
        for (key, entry) in &run.entries {
            match world.app(key) {
                Some(_) if entry.is_ready() => ready.push(key.clone()),
                Some(app) => {
                    rows.push(Row::new(run, world, app, entry));
                    pending.push(app);
                }
                None => {}
            }
        }
        number_steps(&mut rows);
        Self {
            notes: notes(run, world, files, &pending, &rows),
            findings: findings(world, files, &pending),
            rows,
            ready,
        }
    }

    /// The apps for which the run may start a sync.
    pub fn to_sync(&self) -> impl Iterator<Item = &Row> {
        self.rows
            .iter()
            .filter(|row| matches!(row.work, Work::Sync | Work::Maybe(_)))
    }
}

impl Row {
    fn new(run: &Run, world: &World, app: &LiveApp, entry: &Entry) -> Self {
        let parent = parents::unapplied_by(&run.entries, world, app);
        let mut after = Vec::from_iter(parent.cloned());
        world.walk_dependencies(app, |other| {
            if run.entries.get(other.key()).is_some_and(Entry::is_ready) {
                return Visit::Through;
            }
            after.extend(Some(other.key().clone()).filter(|it| Some(it) != parent));
            Visit::NoFurther
        });
        let to = entry
            .pin
            .clone()
            .map(|pin| pin.revisions)
            .unwrap_or_default();
        let running = app.status.running_operation();
        let is_at_it =
            running.is_some_and(|it| it.is_of_everything() && it.revisions().of(&app.spec) == to);
        let refusal = match entry.outcome() {
            Some(Outcome::Failed(fault)) => Some(fault.clone()),
            _ if app.is_being_deleted() => Some(Fault::Refused("it is being deleted".to_owned())),
            _ => turn::refusal(app, entry, &run.request),
        };
        let work = if let Some(fault) = refusal {
            Work::Refused(fault)
        } else if entry.pin.is_none() {
            Work::Maybe("only if Argo CD can compare it by then")
        } else if entry.is_due() && !is_at_it {
            Work::Sync
        } else if parent.is_some() {
            Work::Maybe("if its new spec calls for it")
        } else {
            Work::Await(
                app.why_not_ready()
                    .map(|it| it.to_string())
                    .unwrap_or_default(),
            )
        };
        let last = app.status.history.last();
        Self {
            key: app.key().clone(),
            step: 0,
            from: last
                .map(|it| it.revisions.of(&app.spec).to_vec())
                .unwrap_or_default(),
            seconds: of_last_sync(app).ok().map(|it| it.seconds),
            work,
            to,
            after,
        }
    }
}

/// Each row comes a step after the last that it waits for. Those on a loop share the last step.
fn number_steps(rows: &mut [Row]) {
    let mut open: HashSet<AppKey> = rows.iter().map(|row| row.key.clone()).collect();
    for step in 1.. {
        let is_free = |row: &Row| !row.after.iter().any(|other| open.contains(other));
        let is_loop = !rows.iter().any(|row| row.step == 0 && is_free(row));
        for row in rows
            .iter_mut()
            .filter(|row| row.step == 0 && (is_loop || is_free(row)))
        {
            row.step = step;
        }
        if is_loop {
            break;
        }
        for row in rows.iter().filter(|row| row.step == step) {
            open.remove(&row.key);
        }
    }
    rows.sort_by_key(|row| row.step);
}

/// While a parent has apps to make, a reference that names none may yet come true.
fn findings(world: &World, files: &Files, pending: &[&LiveApp]) -> Vec<Finding> {
    let may_grow = pending.iter().any(|app| parents::has_apps_to_apply(app));
    let mut findings: BTreeMap<&str, Finding> = BTreeMap::new();
    for app in pending.iter().filter(|app| world.member(app).waits(app)) {
        for original in &world.member(app).findings {
            let mut finding = original.clone();
            match finding.code {
                // It is about what the controller holds.
                Code::Unenforced => continue,
                Code::MissingReference if may_grow => {
                    finding.severity = Severity::Warning;
                    finding = finding.note("it waits, in case a parent of this run makes that app");
                }
                Code::MissingReference if world.snapshot.is_by_app => {
                    finding = finding.note("Argo CD shows only the apps that RBAC lets you get");
                }
                _ => {}
            }
            findings.insert(&original.message, finding);
        }
    }
    // A slip in the user's own file would drop an order in silence.
    let strays = world.graphs.all().flat_map(|graph| &graph.stray_entries);
    for stray in strays.filter(|_| !files.given.is_empty() && !may_grow) {
        let severity = Severity::Warning;
        findings.insert(
            &stray.message,
            Finding {
                severity,
                ..stray.clone()
            },
        );
    }
    findings.into_values().collect()
}

/// Each way in which the order may not be what the user expects.
fn notes(
    run: &Run,
    world: &World,
    files: &Files,
    pending: &[&LiveApp],
    rows: &[Row],
) -> Vec<String> {
    let mut notes = Vec::new();
    let mut note = |is_so: &dyn Fn(&LiveApp) -> bool, sentence: &str| {
        let apps: Vec<&str> = pending
            .iter()
            .filter(|app| is_so(app))
            .map(|app| app.key().name.as_str())
            .collect();
        if !apps.is_empty() {
            notes.push(sentence.replace("{}", &words::some_of(apps.iter(), NAMES_SHOWN)));
        }
    };
    let waiting: HashSet<&AppKey> = rows
        .iter()
        .filter(|it| !it.after.is_empty())
        .map(|it| &it.key)
        .collect();
    note(
        &|app| app.spec.sync_policy.is_automated() && !app.is_held() && waiting.contains(app.key()),
        "Argo CD may sync {} by itself and out of order, since the controller doesn't hold that",
    );
    note(
        &|app| has_dependencies(world, app) && !world.member(app).waits(app),
        "The dependencies of {} are not waited for, as `hold` says",
    );
    note(
        &|app| app.is_rolled_back() && run.entries[app.key()].role == Role::Named,
        "This undoes the rollback of {}",
    );
    note(
        &|app| {
            !run.request.prune
                && app.status.is_out_of_sync()
                && app.status.resources.iter().any(|it| it.requires_pruning)
        },
        "Nothing is pruned in {} without `--prune`",
    );
    note(
        &|app| {
            run.request.with_children
                && run.entries[app.key()].role >= Role::Chosen
                && parents::has_apps_to_apply(app)
        },
        "Any further apps created by {} join the run",
    );
    note(
        &|app| !run.request.with_children && parents::has_apps_to_apply(app),
        "New apps created by {} are not synced without `--children`",
    );
    note(
        &|app| {
            let parent = world.parents.nearest(app.key());
            parent.is_some_and(|it| !it.has_applied && !run.entries.contains_key(it.app.key()))
        },
        "The parent of {} has a new spec for it, which this run doesn't apply",
    );

    if files.given.is_empty() {
        let namespaces: BTreeSet<&str> = pending
            .iter()
            .map(|app| app.key().namespace.as_str())
            .collect();
        let about_files = namespaces
            .into_iter()
            .filter_map(|it| note_on_file(world, files, pending, it));
        notes.extend(about_files.collect::<BTreeSet<_>>());
    }
    notes
}

/// Why the ConfigMap of a namespace's apps may not give the order that the user expects.
fn note_on_file(
    world: &World,
    files: &Files,
    pending: &[&LiveApp],
    namespace: &str,
) -> Option<String> {
    let title = AppsFile::TITLE;
    if let Some(writer) = world.snapshot.writer_of_apps_file(namespace) {
        let has_others = pending.iter().any(|app| app.key() != writer.key());
        let name = &writer.key().name;
        return (has_others && !has_applied_file(writer)).then(|| {
            format!(
                "{name} has yet to apply {title}, and until then the order is what the cluster has"
            )
        });
    }
    let mut apps = world
        .snapshot
        .apps
        .values()
        .filter(|app| app.key().namespace == namespace);
    let is_any_ordered = apps.any(|app| world.member(app).is_ordered);
    if files.is_hidden(namespace) || (world.snapshot.is_by_app && !is_any_ordered) {
        return Some(format!(
            "{title} can't be seen from here; if there is one, give a copy with `--declarations`"
        ));
    }
    (pending.len() > 1 && !is_any_ordered).then(|| {
        "No app declares a dependency; `--declarations` and `--infer-apps` add some".to_owned()
    })
}

fn has_dependencies(world: &World, app: &LiveApp) -> bool {
    let mut has_any = false;
    world.graph(app).walk_dependencies(world.member(app), |_| {
        has_any = true;
        Visit::Stop
    });
    has_any
}
