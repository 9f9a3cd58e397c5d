//! The old side of `plan --all-apps --against`: the same roots at a git revision.

use std::ffi::OsStr;
use std::path::Path;

use super::run::{Run, WalkOptions};
use crate::apps::changes::{AppChange, NewSide};
use crate::apps::{self, AllApps, Tree};
use crate::finding::{Code, Fallible, Finding};
use crate::source::{Checkout, Definition};
use crate::system::git::{GitError, Repository};

pub struct Comparison {
    pub new: AllApps,
    pub changes: Vec<AppChange>,
    /// `None` if the root was not there yet.
    pub old_seconds: Option<u64>,
}

pub fn compare(run: &Run, revision: &OsStr) -> Fallible<Comparison> {
    if run.request.source.reads_stdin() {
        let finding = Finding::error(Code::Unreadable, "standard input has no history");
        return Err(finding.help("give the root as a path").into());
    }
    compare_with_commit(run, revision).map_err(|error| {
        let message = format!(
            "`{}` can't be read as a git revision: {error}",
            revision.display()
        );
        let help = "with `--all-apps`, give a revision such as `origin/main`";
        Finding::error(Code::Unreadable, message).help(help).into()
    })
}

fn compare_with_commit(run: &Run, revision: &OsStr) -> Result<Comparison, GitError> {
    let repository = find_repository(run)?;
    let commit = repository.resolve_commit(revision)?;
    let changed_files = repository.changed_since(&commit)?;
    let new = apps::load(run.walk(WalkOptions {
        with_digests: true,
        ..WalkOptions::default()
    }));

    let export = repository.export(&commit, &run.request.operator.temp_dir)?;
    let new_side = NewSide::new(&new.tree, &changed_files);
    let old_tree = match old_run(run, &repository.root, &export.root) {
        Some(old) => old.walk(WalkOptions {
            with_digests: true,
            new_side: Some(&new_side),
            inspect: None,
        }),
        None => Tree::default(),
    };
    let changes = new_side.changes_since(&old_tree, &new);
    let has_old = !old_tree.apps.is_empty();
    let old_seconds = has_old.then(|| apps::load(old_tree).schedule.as_it_is.seconds);
    Ok(Comparison {
        new,
        changes,
        old_seconds,
    })
}

/// That of the root's path or of the working directory, or else that of the root's file.
fn find_repository(run: &Run) -> Result<Repository, GitError> {
    let (checkout, source) = (&run.request.checkout, &run.request.source);
    let first = source.paths.first().map_or(Path::new("."), |path| path);
    let found = Repository::containing(&checkout.real(first));
    match (&found, &source.definition) {
        (Err(_), Definition::ApplicationFile { path, .. }) => {
            Repository::containing(&checkout.real(path))
        }
        _ => found,
    }
}

/// The same run on the exported files. `None` if the revision lacks the root.
fn old_run(new: &Run, new_top: &Path, old_top: &Path) -> Option<Run> {
    // What lies outside the repository serves both sides.
    let old_path = |path: &Path| {
        let real = new.request.checkout.real(path);
        match real.strip_prefix(new_top) {
            Ok(relative) => old_top.join(relative),
            Err(_) => real,
        }
    };
    // So does a file for a flag that the revision doesn't have.
    let old_or_new = |path: &Path| {
        let old = old_path(path);
        if old.exists() {
            old
        } else {
            new.request.checkout.real(path)
        }
    };

    let mut old = new.clone();
    old.request.checkout = Checkout::local(old_top);
    let source = &mut old.request.source;
    if !source.paths.is_empty() {
        source.paths = source.paths.iter().map(|path| old_path(path)).collect();
        source.paths.retain(|path| path.exists());
        if source.paths.is_empty() {
            return None;
        }
    }
    if let Definition::ApplicationFile { path, .. } = &mut source.definition {
        *path = old_or_new(path);
    }
    let flag_files = source.overrides.flag_files.iter_mut().map(|(_, path)| path);
    let files = flag_files.chain(&mut source.overrides.settings_file);
    for path in files.chain(&mut old.cluster_files) {
        *path = old_or_new(path);
    }
    for (_, path) in &mut old.checkouts {
        *path = old_path(path);
    }
    Some(old)
}
