//! The old side of `plan --against`: another path, or the same paths at a git revision.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::load::{Request, load};
use crate::app::Loaded;
use crate::finding::{Code, Fallible, Finding};
use crate::settings::Setting;
use crate::settings::shape::SettingValue;
use crate::source::{Checkout, Definition};
use crate::system::git::{GitError, Repository};

#[derive(Debug, thiserror::Error)]
enum RevisionError {
    #[error("standard input has no history")]
    Stdin,
    #[error("{} is outside the repository", path.display())]
    OutsideRepository { path: PathBuf },
    #[error("can't copy {}: {source}", path.display())]
    Copy { path: PathBuf, source: io::Error },
    #[error(transparent)]
    Git(#[from] GitError),
}

/// Loads the old side with the flags of the new. `None` if the app was not there yet.
///
/// A path that exists beats a revision of the same name. If the new side `has_revision`, an old
/// commit gets its own.
pub fn load_old(old: &OsStr, new: &Request, has_revision: bool) -> Fallible<Option<Loaded>> {
    let _span = tracing::info_span!("against", old = %old.display()).entered();
    let mut request = new.clone();
    // Its warnings are history.
    let flags = &mut request.source.overrides.flags;
    flags.insert(Setting::Strict, SettingValue::Switch(false), None);
    if Path::new(old).exists() {
        request.source.paths = vec![old.into()];
        return Ok(Some(load(&request)));
    }
    load_revision(old, request, has_revision).map_err(|error| {
        let message = format!(
            "`{}` is no path, and can't be read as a git revision: {error}",
            old.display()
        );
        let help = "give a file, a directory, or a revision such as `origin/main`";
        Finding::error(Code::Unreadable, message).help(help).into()
    })
}

fn load_revision(
    revision: &OsStr,
    mut request: Request,
    has_revision: bool,
) -> Result<Option<Loaded>, RevisionError> {
    if request.source.reads_stdin() {
        return Err(RevisionError::Stdin);
    }
    let repository = find_repository(&request)?;
    let commit = repository.resolve_commit(revision)?;
    let export = repository.export(&commit, &request.operator.temp_dir)?;
    let trees = Trees {
        checkout: &request.checkout,
        new_root: &repository.root,
        old_root: &export.root,
    };

    let source = &mut request.source;
    if has_revision {
        source
            .overrides
            .flags
            .insert(Setting::Revision, SettingValue::Text(commit), None);
    }
    if !source.paths.is_empty() {
        source.paths = trees.old_paths(&source.paths)?;
        if source.paths.is_empty() {
            return Ok(None);
        }
    }
    let mut has_new_application = false;
    if let Definition::ApplicationFile { path, .. } = &mut source.definition {
        has_new_application =
            trees.relative_to_root(path).is_some() && trees.in_revision(path).is_none();
        *path = trees.old_application(path)?;
    }
    if let Some(path) = &mut source.overrides.settings_file {
        *path = trees.old_or_current(path);
    }
    for (_, path) in &mut source.overrides.flag_files {
        *path = trees.old_or_current(path);
    }

    // An Application's path counts from the checkout, and messages name files from there too.
    request.checkout = Checkout::local(&export.root);
    let mut loaded = load(&request);
    // A new Application may share an old chart, and bring value files of its own.
    if lacks_files(&loaded) && (loaded.paths.is_empty() || has_new_application) {
        return Ok(None);
    }
    // A revision's files don't change, and are about to go.
    loaded.touched.clear();
    Ok(Some(loaded))
}

/// Whether a render failed, and only because files are not there.
fn lacks_files(loaded: &Loaded) -> bool {
    let findings = &loaded.outcome.findings;
    let mut errors = findings.iter().filter(|finding| finding.is_error());
    loaded.outcome.failed() && errors.all(|error| error.code == Code::Unreadable)
}

/// The repository of the first path. Without one, that in which an Application's path is sought.
fn find_repository(request: &Request) -> Result<Repository, GitError> {
    let checkout = &request.checkout;
    if let Some(path) = request.source.paths.first() {
        return Repository::containing(&checkout.real(path));
    }
    let current = Repository::containing(checkout.directory());
    if current.is_err()
        && let Definition::ApplicationFile { path, .. } = &request.source.definition
    {
        return Repository::containing(&checkout.real(path));
    }
    current
}

/// Turns the paths that the user gave into those of the same files in an exported revision.
struct Trees<'a> {
    checkout: &'a Checkout,
    new_root: &'a Path,
    old_root: &'a Path,
}

impl Trees<'_> {
    /// A path as it counts from either root. `None` if it lies outside the repository.
    fn relative_to_root(&self, path: &Path) -> Option<PathBuf> {
        let real = self.checkout.real(path);
        let relative = real.strip_prefix(self.new_root).ok()?;
        Some(Path::new(".").join(relative))
    }

    /// The same, if the revision has it.
    fn in_revision(&self, path: &Path) -> Option<PathBuf> {
        self.relative_to_root(path)
            .filter(|relative| self.old_root.join(relative).exists())
    }

    /// Those of the paths to render that the revision has.
    fn old_paths(&self, paths: &[PathBuf]) -> Result<Vec<PathBuf>, RevisionError> {
        let mut old_paths = Vec::new();
        for path in paths {
            let Some(relative) = self.relative_to_root(path) else {
                return Err(RevisionError::OutsideRepository { path: path.clone() });
            };
            if self.old_root.join(&relative).exists() {
                old_paths.push(relative);
            }
        }
        Ok(old_paths)
    }

    /// A file that a flag names serves both sides if the revision doesn't have it.
    fn old_or_current(&self, file: &Path) -> PathBuf {
        self.in_revision(file)
            .unwrap_or_else(|| self.checkout.real(file))
    }

    /// So does an Application, but as a copy: from its own place, its path would lead to the new
    /// files.
    fn old_application(&self, file: &Path) -> Result<PathBuf, RevisionError> {
        if let Some(old) = self.in_revision(file) {
            return Ok(old);
        }
        let copy = self.old_root.join(".git/application.yaml");
        match fs::copy(self.checkout.absolute(file), &copy) {
            Ok(_) => Ok(copy),
            Err(source) => Err(RevisionError::Copy {
                path: file.to_owned(),
                source,
            }),
        }
    }
}
