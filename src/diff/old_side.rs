//! The old side of a comparison: the files of a git revision, and the request that renders them.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::render::{AppSource, Checkout, Definition, Overrides, RenderRequest};
use crate::system::cache::digest;
use crate::system::git::{Export, GitError, Repository};

#[derive(Debug, thiserror::Error)]
pub enum RevisionError {
    #[error("standard input has no history")]
    Stdin,
    #[error("{} is outside the repository", path.display())]
    OutsideRepository { path: PathBuf },
    #[error("can't copy {}: {source}", path.display())]
    Copy { path: PathBuf, source: io::Error },
    #[error(transparent)]
    Git(#[from] GitError),
}

/// A revision, exported to a temporary directory that lasts as long as this does.
pub struct OldSide<'a> {
    pub commit: String,
    new: &'a RenderRequest,
    repository: Repository,
    export: Export,
}

impl<'a> OldSide<'a> {
    /// `new` is what the user asked to render. It says which repository is meant.
    pub fn export(revision: &OsStr, new: &'a RenderRequest) -> Result<Self, RevisionError> {
        if new.source.reads_stdin() {
            return Err(RevisionError::Stdin);
        }
        let repository = find_repository(new)?;
        let commit = repository.resolve_commit(revision)?;
        let export = repository.export(&commit, &new.operator.temp_dir)?;
        Ok(Self {
            commit,
            new,
            repository,
            export,
        })
    }

    /// The absolute paths of the working files that differ from the revision's, and of the
    /// directories that only one side has.
    pub fn changed_paths(&self) -> Result<Vec<PathBuf>, RevisionError> {
        let mut changed = BTreeSet::new();
        for file in self.repository.changed_since(&self.commit)? {
            let is_in_both = |directory: &Path| {
                let below = directory.strip_prefix(&self.repository.root);
                directory.is_dir() && below.map_or(true, |it| self.export.root.join(it).is_dir())
            };
            let directories = file.ancestors().skip(1).take_while(|it| !is_in_both(it));
            changed.extend(directories.map(Path::to_owned));
            changed.insert(file);
        }
        Ok(Vec::from_iter(changed))
    }

    /// The same request for the revision's files. `None` if it has none of the paths to render.
    pub fn request(&self) -> Result<Option<RenderRequest>, RevisionError> {
        let source = self.source(&self.new.source)?;
        Ok(source.map(|source| RenderRequest {
            checkout: self.checkout(),
            source,
            operator: self.new.operator.clone(),
        }))
    }

    /// The top of the repository, and that of the revision's files.
    pub fn tops(&self) -> (&Path, &Path) {
        (&self.repository.root, &self.export.root)
    }

    /// An Application's path counts from the checkout, and messages name files from there too.
    pub fn checkout(&self) -> Checkout {
        Checkout::local(&self.export.root)
    }

    /// The same source in the revision. `None` if that has none of the paths to render.
    pub fn source(&self, new: &AppSource) -> Result<Option<AppSource>, RevisionError> {
        let mut source = new.clone();
        if !source.paths.is_empty() {
            source.paths = self.old_paths(&source.paths)?;
            if source.paths.is_empty() {
                return Ok(None);
            }
        }
        if let Definition::ApplicationFile { path, .. } = &mut source.definition {
            *path = self.old_application(path)?;
        }
        source.overrides = self.overrides(&source.overrides);
        Ok(Some(source))
    }

    /// The same flags, with the revision's version of each file that they name.
    pub fn overrides(&self, new: &Overrides) -> Overrides {
        let mut overrides = new.clone();
        let flag_files = overrides.flag_files.iter_mut().map(|(_, path)| path);
        for path in flag_files.chain(&mut overrides.settings_file) {
            *path = self.old_or_current(path);
        }
        overrides
    }

    /// Whether the Application's file was added to the repository after the revision.
    pub fn lacks_application(&self, new: &AppSource) -> bool {
        let file = new.application_file();
        file.is_some_and(|file| {
            self.relative_to_root(file).is_some() && self.in_revision(file).is_none()
        })
    }

    /// The revision's version of a file that a flag names. If it has none, the current file serves
    /// both sides.
    pub fn old_or_current(&self, file: &Path) -> PathBuf {
        self.in_revision(file)
            .unwrap_or_else(|| self.new.checkout.real(file))
    }

    /// The absolute path of a directory in the revision. One outside the repository serves both
    /// sides.
    pub fn old_directory(&self, directory: &Path) -> PathBuf {
        match self.relative_to_root(directory) {
            Some(relative) => self.export.root.join(relative),
            None => self.new.checkout.real(directory),
        }
    }

    /// A path as it counts from the root of either side. `None` if it lies outside the repository.
    fn relative_to_root(&self, path: &Path) -> Option<PathBuf> {
        let real = self.new.checkout.real(path);
        let relative = real.strip_prefix(&self.repository.root).ok()?;
        Some(Path::new(".").join(relative))
    }

    /// Like `relative_to_root`, but `None` also if the revision lacks the path.
    fn in_revision(&self, path: &Path) -> Option<PathBuf> {
        self.relative_to_root(path)
            .filter(|relative| self.export.root.join(relative).exists())
    }

    /// Those of the paths to render that the revision has.
    fn old_paths(&self, paths: &[PathBuf]) -> Result<Vec<PathBuf>, RevisionError> {
        let mut old_paths = Vec::new();
        for path in paths {
            let Some(relative) = self.relative_to_root(path) else {
                return Err(RevisionError::OutsideRepository { path: path.clone() });
            };
            if self.export.root.join(&relative).exists() {
                old_paths.push(relative);
            }
        }
        Ok(old_paths)
    }

    /// An Application that the revision lacks is copied into it. From its own place, its path would
    /// lead to the new files.
    fn old_application(&self, file: &Path) -> Result<PathBuf, RevisionError> {
        if let Some(old) = self.in_revision(file) {
            return Ok(old);
        }
        let name = digest(&[file.as_os_str().as_encoded_bytes()]);
        let copy = self.export.root.join(format!(".git/{name}.yaml"));
        match fs::copy(self.new.checkout.absolute(file), &copy) {
            Ok(_) => Ok(copy),
            Err(source) => Err(RevisionError::Copy {
                path: file.to_owned(),
                source,
            }),
        }
    }
}

/// The repository of the first path. Without one, that in which an Application's path is sought.
fn find_repository(request: &RenderRequest) -> Result<Repository, GitError> {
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
