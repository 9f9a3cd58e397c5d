//! Where Applications and sets are written, and the edits there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::proposal::{Dependency, on_loop};
use super::units::{Summary, Units};
use crate::argocd::application::Source;
use crate::declare::key::Key;
use crate::diff::ChangedPaths;
use crate::migrate::edit::shared::{self, Users};
use crate::migrate::edit::{
    self, Addition, Annotations, Choice, Draft, EditedCopy, FileChange, Finder, Place,
    SettingsFile, Sources,
};
use crate::migrate::summary::{Basis, Declaration, Refusal};
use crate::render::{AppSource, RenderRequest, kustomization};
use crate::repo::{AllApps, AppId, RepoApp, Tree};

const WARN: Choice = Choice {
    key: "missing-refs",
    value: "warn",
    comment: "Some Applications depend on others that are not in this app.",
};

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub root: &'a RenderRequest,
    /// All the roots, which need not be the one of the request.
    pub roots: &'a [AppSource],
    /// The real paths of the repositories that are on this machine.
    pub checkouts: &'a [PathBuf],
    /// Walks all the apps again, in a copy. Those that read no edited file keep their renders.
    pub load_copy: &'a dyn Fn(&EditedCopy, &Tree, &ChangedPaths) -> AllApps,
}

impl Job<'_> {
    /// The real paths that are the user's, unlike what was fetched.
    pub(super) fn local_paths(self) -> Vec<PathBuf> {
        let mut given: Vec<&Path> = Vec::new();
        for source in self.roots {
            given.extend(source.paths.iter().map(PathBuf::as_path));
            given.extend(source.application_file());
        }
        let given = given.into_iter().map(|path| self.root.checkout.real(path));
        given.chain(self.checkouts.iter().cloned()).collect()
    }
}

/// Where each unit is written, by the unit's position.
pub struct Places {
    /// The places of the units that can be edited.
    pub editable: BTreeMap<usize, Place>,
    /// What messages call the file of each.
    pub files: Vec<String>,
}

pub fn find_places(job: Job, all: &AllApps, units: &Units) -> Places {
    let mut finders: BTreeMap<Option<AppId>, Finder> = BTreeMap::new();
    let mut users = BTreeMap::new();
    let (mut places, mut files) = (Vec::new(), Vec::new());
    for (position, unit) in units.all.iter().enumerate() {
        let holder = holder(all, unit.members[0]);
        let finder = finders.entry(holder);
        let holder = holder.map(|it| &all.tree.apps[it]);
        let finder = finder.or_insert_with(|| finder_in(job, holder, &mut users));
        let object = unit.spec.written();
        let span = finder.written(&object.span());
        files.push(span.template().unwrap_or(span.file()).to_owned());
        places.extend(finder.definition(object).map(|place| (position, place)));
    }
    Places {
        editable: edit::unshared(places.into_iter()),
        files,
    }
}

/// The app whose render has an app's manifest.
fn holder(all: &AllApps, app: AppId) -> Option<AppId> {
    all.tree.apps[app].parent_id()
}

/// Finds the editable files of a parent app. A base that another cluster's overlay shares is left
/// alone, since that cluster may lack the apps that it would name. `users` keeps what each
/// repository was found to have.
fn finder_in<'a>(
    job: Job<'a>,
    holder: Option<&'a RepoApp>,
    users: &mut BTreeMap<PathBuf, Users>,
) -> Finder<'a> {
    let checkout = &job.root.checkout;
    let render = holder.map(|app| &*app.render);
    let shared = render.and_then(|render| {
        let directory = checkout.real(render.directory.as_ref()?);
        kustomization::find(&directory, checkout)?;
        let top = shared::repository(checkout, &directory);
        let users = users.entry(top.to_owned());
        let users = users.or_insert_with(|| Users::list(checkout, top));
        Some(users.by_kustomizations(&render.touched))
    });
    Finder {
        checkout,
        source_maps: render.map_or(&[], |render| &render.source_maps),
        roots: job.local_paths(),
        shared: shared.unwrap_or_default(),
        sources: Sources::default(),
    }
}

pub fn declaration<'a>(dependencies: impl Iterator<Item = &'a Dependency>) -> Declaration {
    Declaration {
        key: Key::DependsOn,
        items: dependencies.map(|it| it.item.clone()).collect(),
    }
}

pub fn hold_changes() -> Declaration {
    Declaration::of_one(Key::Hold, "changes", Basis::Plain)
}

pub fn hold_updates() -> Declaration {
    let why = "it is on a loop of needs, so holding its first sync would hang an install";
    Declaration::of_one(Key::Hold, "updates", Basis::Evidence(why.to_owned()))
}

/// Whether an app gets [`hold_changes`] with its dependencies. One that has some is held as it was.
pub fn takes_hold(all: &AllApps, app: AppId) -> bool {
    all.terms[app].hold.is_none() && !all.terms[app].is_ordered
}

/// Writes the dependencies into the units' manifests. The error is the unit whose manifest takes no
/// such edit.
pub fn annotate(
    all: &AllApps,
    units: &Units,
    places: &Places,
    dependencies: &[Dependency],
) -> Result<Vec<FileChange>, usize> {
    let mut draft = Draft::default();
    for of_unit in dependencies.chunk_by(|one, other| one.unit == other.unit) {
        let unit = of_unit[0].unit;
        let place = &places.editable[&unit];
        let mut declarations = vec![declaration(of_unit.iter())];
        if of_unit.iter().any(|it| on_loop(all, it).next().is_some()) {
            declarations.push(hold_updates());
        } else if units.all[unit]
            .members
            .iter()
            .all(|&app| takes_hold(all, app))
        {
            declarations.push(hold_changes());
        }
        let annotations = Annotations {
            object: &place.path,
            map: if units.all[unit].is_set() {
                edit::TEMPLATE
            } else {
                edit::OBJECT
            },
            declarations: &declarations,
        };
        let result = draft.edit(place, |text| edit::annotate(text, &[annotations]));
        result.map_err(|_| unit)?;
    }
    Ok(draft.into_changes())
}

/// Sets `missing-refs: warn` for each parent whose children now depend on apps outside it. The
/// plugin reads those dependencies too, and would fail on them.
pub fn allow_outside_references(
    job: Job,
    all: &AllApps,
    units: &Units,
    dependencies: &[Dependency],
    summary: &mut Summary,
) -> Result<Vec<FileChange>, Refusal> {
    let mut parents = BTreeSet::new();
    for dependency in dependencies {
        let unit = &units.all[dependency.unit];
        let Some(&(on, app)) = dependency.pairs.first() else {
            continue;
        };
        let is_sibling = holder(all, on) == holder(all, app)
            && units
                .of(on)
                .is_some_and(|it| it.title() == dependency.item.text);
        if unit.spec.through_plugin && !is_sibling {
            parents.extend(holder(all, app));
        }
    }
    let mut changes = Vec::new();
    for parent in parents.into_iter().map(|id| &all.tree.apps[id]) {
        let chosen = job.root.source.overrides.settings_file.as_deref();
        let chosen = chosen.filter(|_| parent.parent.is_none());
        let paths = Vec::from_iter(parent.render.directory.clone());
        let file = SettingsFile::of(&job.root.checkout, chosen, &paths);
        // Of a root that is given as a path, only a settings file shows that.
        if !uses_plugin(parent).unwrap_or(file.exists()) {
            summary.may_need_warn |= parent.spec.is_none();
            continue;
        }
        let addition = Addition {
            choice: Some(WARN),
            objects: Vec::new(),
        };
        changes.extend(file.add(&addition, &mut Sources::default())?);
    }
    changes.dedup();
    Ok(changes)
}

fn uses_plugin(app: &RepoApp) -> Option<bool> {
    Some(
        app.application()?
            .spec
            .rendered_sources()
            .iter()
            .any(Source::uses_plugin),
    )
}
