//! `--all-apps --against`: the same roots at a git revision, and what the change does to the apps.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

use super::listed;
use super::run::{Run, WalkOptions};
use crate::cli::against::old_side_errors;
use crate::diff::{
    self, AppChange, ChangedPaths, NewFindings, OldSide, Removals, RevisionError, Sides,
};
use crate::finding::{Code, Finding, words};
use crate::render::{self, AppSource, Definition};
use crate::repo::{
    self, AllApps, AppId, Candidates, Compared, Environment, Query, Render, RepoApp, Reuse, Roots,
    Tree,
};
use crate::settings::Setting;
use crate::system::paths;

pub struct Comparison {
    pub new: AllApps,
    pub changes: Vec<AppChange>,
    pub findings: NewFindings,
    /// `None` if the root was not there yet.
    pub old_seconds: Option<u64>,
}

/// Fails with the errors that keep the two sides from being compared.
pub fn compare(run: &Run, revision: &OsStr) -> Result<Comparison, Vec<Finding>> {
    let unreadable = |error: RevisionError| {
        let name = revision.display();
        let message = format!("`{name}` can't be read as a git revision: {error}");
        let help = "with `--all-apps`, give a revision such as `origin/main`";
        vec![Finding::error(Code::Unreadable, message).help(help)]
    };
    let side = OldSide::export(revision, &run.request).map_err(unreadable)?;
    let changed = side.changed_paths().map_err(unreadable)?;
    let changed = ChangedPaths::new(&changed);

    let run = with_lenient_roots(run);
    // The manifests of thousands of apps would not fit in memory.
    let new = run.walk(WalkOptions {
        keep: Some(&|touched| match changed.reach(touched) {
            true => Compared::Manifests,
            false => Compared::Nothing,
        }),
        ..WalkOptions::default()
    });
    if new.apps.is_empty() && new.findings.iter().any(|(_, it)| it.is_error()) {
        return Err(new.findings.into_iter().map(|(_, it)| it).collect());
    }
    let (old_run, mut old) = walk_old_side(&run, &side, &new, &changed).map_err(unreadable)?;
    if is_unreadable(&old, &new) {
        return Err(old_side_errors(revision, &old.unreadable));
    }
    if new.apps.is_empty() && !old.apps.is_empty() {
        let count = words::count(old.apps.len(), "app");
        let message = format!(
            "the roots lead to no app, where `{}` has {count}",
            revision.display()
        );
        let help =
            "check the generators of the sets, since Argo CD deletes what they no longer generate";
        return Err(vec![Finding::error(Code::NoManifests, message).help(help)]);
    }
    diff::align_clusters(&mut old, &new);

    let (old_ids, new_ids): (Vec<_>, Vec<_>) =
        Sides::new(&old, &new, &changed).rendered_twice().unzip();
    let mut old = with_manifests(&old_run, &old, &old_ids, Some(side.tops())).unwrap_or(old);
    diff::align_clusters(&mut old, &new);
    let old = repo::load(old);
    let new = repo::load(with_manifests(&run, &new, &new_ids, None).unwrap_or(new));
    let sides = Sides::new(&old.tree, &new.tree, &changed);
    let removals = Removals::new(&sides);
    let changes = diff::app_changes(&sides, &removals, &new);
    let mut findings = diff::of_all_apps(&old, &new, &sides, &removals);

    let places = findings.findings.iter().filter_map(|it| it.parts.first());
    let users = Vec::from_iter(places.filter(|it| it.object.is_some()).map(|it| it.app));
    let with_users = with_manifests(&run, &new.tree, &users, None);
    diff::point_at_objects(
        with_users.as_ref().unwrap_or(&new.tree),
        &mut findings.findings,
    );
    Ok(Comparison {
        old_seconds: (!old.tree.apps.is_empty()).then_some(old.schedule.as_it_is.seconds),
        new,
        changes,
        findings,
    })
}

/// What was only found need not be in use. So there an environment that is unreadable on both sides is
/// an old finding, as long as another is not.
fn is_unreadable(old: &Tree, new: &Tree) -> bool {
    let count = old.unreadable.len();
    let is_old_finding =
        old.search.is_some() && count <= new.unreadable.len() && count < old.environments.len();
    count > 0 && !is_old_finding
}

/// `strict` is to apply to the new findings alone, so an old warning must not break a root.
fn with_lenient_roots(run: &Run) -> Run {
    let mut run = run.clone();
    let sources: Vec<&mut AppSource> = match &mut run.roots {
        Roots::Given(environments) => environments
            .iter_mut()
            .flat_map(|it| &mut it.roots)
            .collect(),
        Roots::Unknown(query) => vec![&mut query.given],
    };
    for source in sources {
        source.overrides.flags.remove(Setting::Strict);
    }
    run
}

/// The same tree with the manifests of these apps. `None` if it has them already.
fn with_manifests(
    run: &Run,
    tree: &Tree,
    apps: &[AppId],
    tops: Option<(&Path, &Path)>,
) -> Option<Tree> {
    let renders = apps.iter().map(|&app| &tree.apps[app].render);
    let lacking = renders.filter(|render| render.contents.revision.is_none());
    let lacking: HashSet<usize> = lacking.map(|render| Arc::as_ptr(render).addr()).collect();
    if lacking.is_empty() {
        return None;
    }
    let again = run.walk(WalkOptions {
        keep: Some(&|_| Compared::Manifests),
        reuse: Some(Reuse {
            earlier: tree,
            holds: &|render: &Render| !lacking.contains(&std::ptr::from_ref(render).addr()),
            tops,
        }),
        ..WalkOptions::default()
    });
    // A file may have been saved in between.
    let is_alike = |(one, other): (&RepoApp, &RepoApp)| {
        one.key == other.key && one.contents().objects.len() == other.contents().objects.len()
    };
    let is_same =
        again.apps.len() == tree.apps.len() && again.apps.iter().zip(&tree.apps).all(is_alike);
    is_same.then_some(again)
}

/// Only the apps that may differ are rendered again.
fn walk_old_side(
    run: &Run,
    side: &OldSide,
    new: &Tree,
    changed: &ChangedPaths,
) -> Result<(Run, Tree), RevisionError> {
    // A plugin of Kustomize may read any file, so no app is sure to be the same.
    let may_skip = !render::runs_plugins(&run.request.operator.kustomize_build_options);
    let walk = |run: &Run| {
        run.walk(WalkOptions {
            keep: Some(&|_| Compared::Manifests),
            reuse: Some(Reuse {
                earlier: new,
                holds: &|render| may_skip && !changed.reach(&render.touched),
                tops: Some(side.tops()),
            }),
            ..WalkOptions::default()
        })
    };
    // An Application that the revision lacks may only have moved, and is tried on the old files.
    let mut old_run = in_revision(run, side, |_| true)?;
    let mut old = walk(&old_run);
    let mut sources = new.environments.iter().flat_map(|it| &it.roots);
    let is_broken_root = |app: &RepoApp| app.parent.is_none() && app.render.error.is_some();
    if matches!(run.roots, Roots::Given(_))
        && sources.any(|source| side.lacks_application(source))
        && (!old.unreadable.is_empty() || old.apps.iter().any(is_broken_root))
    {
        old_run = in_revision(run, side, |source| !side.lacks_application(source))?;
        old = walk(&old_run);
    }
    Ok((old_run, old))
}

/// The same run on the revision's files, with those of its roots that `is_taken` picks.
fn in_revision(
    new: &Run,
    side: &OldSide,
    is_taken: impl Fn(&AppSource) -> bool,
) -> Result<Run, RevisionError> {
    let mut old = new.clone();
    old.needs_an_app = false;
    old.request.checkout = side.checkout();
    old.request.source.overrides = side.overrides(&new.request.source.overrides);
    old.declarations = new
        .declarations
        .as_deref()
        .map(|it| side.old_or_current(it));
    for (_, directory) in &mut old.checkouts {
        *directory = side.old_directory(directory);
    }
    match &mut old.roots {
        Roots::Unknown(query) => {
            let directory = side.old_directory(new.request.checkout.directory());
            **query = Query {
                candidates: Candidates::below(&paths::real(&directory), &old.request.checkout),
                cluster_files: query
                    .cluster_files
                    .iter()
                    .map(|it| side.old_or_current(it))
                    .collect(),
                ..(**query).clone()
            };
            query.given.overrides = side.overrides(&query.given.overrides);
        }
        Roots::Given(environments) => {
            let mut listed = listed_before(new, side, environments);
            for (environment, listed) in environments.iter_mut().zip(&mut listed) {
                for file in &mut environment.cluster_files {
                    *file = side.old_or_current(file);
                }
                let taken = environment.roots.iter().filter(|it| is_taken(it));
                let sources = taken.filter_map(|it| side.source(it).transpose());
                environment.roots = match listed.take() {
                    Some(roots) => roots,
                    None => sources.collect::<Result<_, _>>()?,
                };
            }
        }
    }
    // The repository may have had another URL.
    old.add_own_checkouts();
    Ok(old)
}

/// For each environment, the roots that the revision's own settings file lists for it, which may have
/// had other paths. If just one name has gone and one has come, that is a rename.
fn listed_before(
    new: &Run,
    side: &OldSide,
    environments: &[Environment],
) -> Vec<Option<Vec<AppSource>>> {
    let read = || {
        let file = new
            .settings_file
            .as_deref()
            .filter(|_| new.has_listed_roots)?;
        let checkout = side.checkout();
        let now = listed::read_settings(file, &new.request.checkout).ok()?;
        let before = listed::read_settings(&side.old_directory(file), &checkout).ok()?;
        let mut given = AppSource {
            definition: Definition::PathsOnly,
            ..environments.first()?.roots.first()?.clone()
        };
        given.overrides = side.overrides(&given.overrides);
        given.overrides.flags.remove(Setting::HelmValueFiles);
        let mut all =
            listed::environments(&before, checkout.directory(), &checkout, &given, &[]).ok()?;

        let added = now
            .roots
            .iter()
            .filter(|root| before.roots.iter().all(|it| it.name != root.name));
        let gone = all
            .iter_mut()
            .filter(|old| now.roots.iter().all(|it| it.name != old.name));
        if let ([added], [gone]) = (&Vec::from_iter(added)[..], &mut Vec::from_iter(gone)[..]) {
            gone.name.clone_from(&added.name);
        }
        Some(all)
    };
    let all = read().unwrap_or_default();
    let roots_of =
        |new: &Environment| Some(all.iter().find(|it| it.name == new.name)?.roots.clone());
    environments.iter().map(roots_of).collect()
}
