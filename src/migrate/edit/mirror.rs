//! A temporary copy of what a render reads, with changes. All that lies beside it is linked, so
//! that `..` still finds it.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use super::change::FileChange;
use crate::migrate::refusal::Refusal;
use crate::source::{self, Checkout, TempDir, symlink};

pub struct Mirror {
    temp: TempDir,
    /// The real working directory.
    directory: PathBuf,
}

impl Mirror {
    pub fn new(
        checkout: &Checkout,
        touched: &BTreeSet<PathBuf>,
        changes: &[FileChange],
        temp_dir: &Path,
    ) -> Result<Self, Refusal> {
        let make = || {
            let mirror = Self {
                temp: TempDir::new_in(temp_dir)?,
                directory: checkout.directory().to_owned(),
            };
            mirror.fill(touched, changes)?;
            Ok(mirror)
        };
        make().map_err(|error: io::Error| {
            Refusal::new(
                format!("can't make a temporary copy of the app: {error}"),
                "check that TMPDIR, or /tmp, is writable and has room",
            )
        })
    }

    pub fn checkout(&self) -> Checkout {
        Checkout::local(&self.copy_of(&self.directory))
    }

    /// A path that the user gave, as it counts from either working directory.
    pub fn relative(&self, path: &Path) -> PathBuf {
        match (path.is_absolute(), path.parent(), path.file_name()) {
            (false, ..) => path.to_owned(),
            (true, Some(parent), Some(name)) => {
                source::relative_path(&self.directory, &source::real_path(parent)).join(name)
            }
            (true, ..) => source::relative_path(&self.directory, &source::real_path(path)),
        }
    }

    /// A render that a link led back to the user's own files would prove nothing.
    pub fn check_read(
        &self,
        touched: &BTreeSet<PathBuf>,
        changes: &[FileChange],
    ) -> Result<(), Refusal> {
        let read: BTreeSet<PathBuf> = touched.iter().map(|it| source::real_path(it)).collect();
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
        let names = real
            .components()
            .filter(|it| matches!(it, Component::Normal(_)));
        self.temp.path().join(names.collect::<PathBuf>())
    }

    fn fill(&self, touched: &BTreeSet<PathBuf>, changes: &[FileChange]) -> io::Result<()> {
        let mut read: BTreeSet<PathBuf> = touched.iter().map(|it| source::real_path(it)).collect();
        read.extend(changes.iter().map(|change| change.path.clone()));
        read.retain(|path| path.parent().is_some_and(Path::is_dir));
        let mut top = self.directory.as_path();
        for path in read.iter().chain([&self.directory]) {
            top = source::common_ancestor(top, source::git_work_tree(path).unwrap_or(path));
        }
        // Those on the way to a link count too, as it is written.
        let mut directories = BTreeSet::new();
        let paths = read.iter().chain(touched).chain([&self.directory]);
        let ancestors: BTreeSet<&Path> = paths.flat_map(|path| path.ancestors()).collect();
        for ancestor in ancestors.into_iter().map(source::real_path) {
            let within = ancestor
                .ancestors()
                .filter(|it| it.starts_with(top) && it.is_dir());
            directories.extend(within.map(Path::to_owned));
        }

        for directory in &directories {
            fs::create_dir_all(self.copy_of(directory))?;
            // One that can't be listed may still lead to what is read.
            for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
                let (path, kind) = (entry.path(), entry.file_type()?);
                let copy = self.copy_of(&path);
                if kind.is_symlink() {
                    symlink(&self.link_target(&path, top)?, &copy)?;
                } else if kind.is_file() && read.contains(&path) {
                    fs::copy(&path, copy)?;
                } else if kind.is_file() && read.contains(directory) {
                    // Such a file need not be read, nor readable.
                    fs::copy(&path, copy).ok();
                } else if !directories.contains(&path) {
                    symlink(&path, &copy)?;
                }
            }
        }
        for change in changes {
            let copy = self.copy_of(&change.path);
            // Never through a link, nor into a copy that is read-only.
            fs::remove_file(&copy).ok();
            fs::File::create_new(&copy)?;
            fs::write(copy, &change.new)?;
        }
        Ok(())
    }

    fn link_target(&self, link: &Path, top: &Path) -> io::Result<PathBuf> {
        let (written, real) = (fs::read_link(link)?, source::real_path(link));
        // The first is a link that leads nowhere.
        if real == link || written.is_relative() && real.starts_with(top) {
            return Ok(written);
        }
        Ok(if real.starts_with(top) {
            self.copy_of(&real)
        } else {
            real
        })
    }
}
