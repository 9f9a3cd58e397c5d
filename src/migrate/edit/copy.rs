//! A temporary copy of the files that a render reads, with the proposed edits in it, and the render
//! of that copy.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::files::FileChange;

use crate::finding::Fallible;
use crate::migrate::summary::Refusal;
use crate::render::{AppSource, Checkout, Definition, RenderRequest};
use crate::system::cleanup::TempDir;
use crate::system::mirror::{self, Mirror};
use crate::system::{git, paths};
use crate::waves::{Loaded, Outcome};

pub struct EditedCopy {
    mirror: Mirror,
    /// The real working directory.
    directory: PathBuf,
    _removed_on_drop: TempDir,
}

impl EditedCopy {
    pub fn new(
        checkout: &Checkout,
        touched: &BTreeSet<PathBuf>,
        changes: &[FileChange],
        temp_dir: &Path,
    ) -> Result<Self, Refusal> {
        let make = || -> Fallible<Self> {
            let temp = TempDir::locked_in(temp_dir).map_err(mirror::failed)?;
            let mut copy = Self {
                mirror: Mirror::new(temp.path()),
                directory: checkout.directory().to_owned(),
                _removed_on_drop: temp,
            };
            copy.fill(touched, changes)?;
            Ok(copy)
        };
        make().map_err(|error| Refusal::new(error.message, error.help.concat()))
    }

    pub fn checkout(&self) -> Checkout {
        Checkout::local(&self.copy_of(&self.directory))
    }

    /// The same source, with its paths leading into the copy.
    pub fn source(&self, source: &AppSource) -> AppSource {
        let mut source = source.clone();
        let mut paths: Vec<&mut PathBuf> = source.paths.iter_mut().collect();
        paths.extend(&mut source.overrides.settings_file);
        if let Definition::ApplicationFile { path, .. } = &mut source.definition {
            paths.push(path);
        }
        for path in paths {
            *path = self.relative(path);
        }
        source
    }

    /// A path that the user gave, as it counts from either working directory.
    pub fn relative(&self, path: &Path) -> PathBuf {
        match (path.is_absolute(), path.parent(), path.file_name()) {
            (false, ..) => path.to_owned(),
            (true, Some(parent), Some(name)) => {
                paths::between(&self.directory, &paths::real(parent)).join(name)
            }
            (true, ..) => paths::between(&self.directory, &paths::real(path)),
        }
    }

    /// Fails if a link led the render back to the user's own files, since it would then prove
    /// nothing.
    pub fn check_read(
        &self,
        touched: &BTreeSet<PathBuf>,
        changes: &[FileChange],
    ) -> Result<(), Refusal> {
        let read: BTreeSet<PathBuf> = touched.iter().map(|it| paths::real(it)).collect();
        for FileChange { path, .. } in changes {
            if read.contains(path) || !read.contains(&self.copy_of(path)) {
                return Err(Refusal::new(
                    format!("can't check the edit to {}", path.display()),
                    "have the app name that file by a relative path, with no link on the way",
                ));
            }
        }
        Ok(())
    }

    /// The place of a real path in the copy.
    pub fn copy_of(&self, real: &Path) -> PathBuf {
        self.mirror.copy_of(real)
    }

    fn fill(&mut self, touched: &BTreeSet<PathBuf>, changes: &[FileChange]) -> Fallible<()> {
        let mut read: BTreeSet<PathBuf> = touched.iter().map(|it| paths::real(it)).collect();
        read.extend(changes.iter().map(|change| change.path.clone()));
        read.retain(|path| path.parent().is_some_and(Path::is_dir));
        let mut top = self.directory.as_path();
        for path in read.iter().chain([&self.directory]) {
            top = paths::common_ancestor(top, git::work_tree(path).unwrap_or(path));
        }
        // The directories on the way to a link are copied too, as the link spells them.
        let mut directories = BTreeSet::new();
        let paths = read.iter().chain(touched).chain([&self.directory]);
        let ancestors: BTreeSet<&Path> = paths.flat_map(|path| path.ancestors()).collect();
        for ancestor in ancestors.into_iter().map(paths::real) {
            let within = ancestor
                .ancestors()
                .filter(|it| it.starts_with(top) && it.is_dir());
            directories.extend(within.map(Path::to_owned));
        }

        self.mirror.add_tree(top);
        for directory in &directories {
            self.mirror.open(directory)?;
        }
        for path in &read {
            if path.is_file() {
                self.mirror.copy(path, path)?;
            }
            // A directory stands for its own files, which need not be read, nor be readable.
            for entry in fs::read_dir(path).into_iter().flatten().flatten() {
                if entry.file_type().is_ok_and(|kind| kind.is_file()) {
                    self.mirror.copy(&entry.path(), &entry.path()).ok();
                }
            }
        }
        for change in changes {
            self.mirror.write(&change.path, &change.new)?;
        }
        Ok(())
    }
}

/// Renders a copy of the app with the changes applied. `touched` lists the files that the unchanged
/// app was rendered from.
pub fn render_changed(
    request: &RenderRequest,
    touched: &BTreeSet<PathBuf>,
    changes: &[FileChange],
) -> Result<Outcome, Refusal> {
    let copy = EditedCopy::new(
        &request.checkout,
        touched,
        changes,
        &request.operator.temp_dir,
    )?;
    let render = Loaded::new(&in_copy(request, &copy));
    if !render.outcome.failed() {
        copy.check_read(&render.touched, changes)?;
    }
    Ok(render.outcome)
}

/// The same request, with its paths leading into the copy.
pub fn in_copy(request: &RenderRequest, copy: &EditedCopy) -> RenderRequest {
    RenderRequest {
        checkout: copy.checkout(),
        source: copy.source(&request.source),
        operator: request.operator.clone(),
    }
}
