//! The walks of `migrate --all-apps`: of the files as they are, and of a copy with the edits.

use std::path::PathBuf;

use super::run::{Run, WalkOptions};
use crate::diff::ChangedPaths;
use crate::finding::Finding;
use crate::limits;
use crate::migrate::apps::{Job, Migration};
use crate::migrate::{self, ChildNeed, EditedCopy};
use crate::render::RenderRequest;
use crate::repo::{self, Compared, Render, Reuse, Roots, Tree};
use crate::system::environment;

pub fn migrate(run: &Run) -> Result<Migration, Vec<Finding>> {
    let file = run.declarations.as_deref();
    let mut run = run.clone();
    run.declarations
        .take_if(|it| !run.request.checkout.real(it).exists());
    let run = &run;
    let load = |run: &Run, reuse: Option<Reuse>| {
        repo::load(run.walk(WalkOptions {
            keep: Some(&|_| Compared::Digests),
            most_apps: Some(limits::MIGRATED_OBJECTS),
            reuse,
            ..WalkOptions::default()
        }))
    };
    let load_copy = |mirror: &EditedCopy, earlier: &Tree, edited: &ChangedPaths| {
        let holds = &|render: &Render| !edited.reach(&render.touched);
        load(
            &in_mirror(run, earlier, mirror),
            Some(Reuse {
                earlier,
                holds,
                tops: None,
            }),
        )
    };
    let all = load(run, None);
    all.tree
        .need_one_environment("`migrate`")
        .map_err(|error| vec![*error])?;
    let checkouts: Vec<PathBuf> = run.checkouts.iter().map(|(_, top)| top.clone()).collect();
    let roots = all.tree.environments.iter().flat_map(|it| it.roots.clone());
    let job = Job {
        root: &run.request,
        roots: &Vec::from_iter(roots),
        checkouts: &checkouts,
        load_copy: &load_copy,
    };
    migrate::apps::migrate(job, all, file)
}

/// The needs between the children of a root. Nothing is fetched for them.
pub fn between_children(root: &RenderRequest) -> Vec<ChildNeed> {
    let mut run = Run::new(root.clone(), true);
    run.add_own_checkouts();
    let all = run.load();
    environment::lift_restriction();
    migrate::apps::between_children(&all)
}

/// `tree` is of a walk of the files as they are, and has the roots.
fn in_mirror(run: &Run, tree: &Tree, mirror: &EditedCopy) -> Run {
    let mut copy = run.clone();
    copy.request = migrate::in_copy(&run.request, mirror);
    let mut environments = tree.environments.clone();
    for environment in &mut environments {
        for file in &mut environment.cluster_files {
            *file = run.request.checkout.real(file);
        }
        for source in &mut environment.roots {
            *source = mirror.source(source);
        }
    }
    copy.roots = Roots::Given(environments);
    copy.settings_file = None;
    for (_, top) in &mut copy.checkouts {
        // A checkout that no app reads has no copy.
        if mirror.copy_of(top).exists() {
            *top = mirror.copy_of(top);
        }
    }
    copy
}
