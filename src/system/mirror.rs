//! A temporary stand-in for trees of files, in which some files may be copied or replaced.
//!
//! Everything else is a symbolic link to the original. So `..` still finds it, and the cost doesn't
//! depend on the size of the tree.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use walkdir::WalkDir;

use super::{cleanup, paths};
use crate::finding::{Code, Fallible, Finding};

/// The subdirectory of the temporary directory that stands for `/`.
const ROOT: &str = "mirror";

/// Its methods take the real paths of the originals. [`Mirror::copy_of`] gives their stand-ins.
pub struct Mirror {
    temp_dir: PathBuf,
    /// The trees that are mirrored whole. Of a directory above them, only the way down is there.
    tops: BTreeSet<PathBuf>,
    /// The directories that are real in the mirror, with a link or a copy for each entry.
    opened: BTreeSet<PathBuf>,
}

/// What [`Mirror::copy_trees`] makes of a symbolic link.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Links {
    Follow,
    Keep,
}

impl Mirror {
    /// The caller owns the temporary directory, and removes it.
    pub fn new(temp_dir: &Path) -> Self {
        Self {
            temp_dir: temp_dir.to_owned(),
            tops: BTreeSet::new(),
            opened: BTreeSet::new(),
        }
    }

    /// Where the stand-in for a real path is.
    pub fn copy_of(&self, path: &Path) -> PathBuf {
        let mut copy = self.temp_dir.join(ROOT);
        for component in path.components() {
            if let Component::Normal(name) = component {
                copy.push(name);
            }
        }
        copy
    }

    /// Mirrors all that is below `top`. Call it before anything in that tree is opened.
    pub fn add_tree(&mut self, top: &Path) {
        self.tops.insert(top.to_owned());
    }

    /// Makes a directory safe to write to. The original need not exist.
    pub fn open(&mut self, directory: &Path) -> Fallible<()> {
        if self.opened.contains(directory) {
            return Ok(());
        }
        if let Some(parent) = directory.parent() {
            self.open(parent)?;
        }
        cleanup::stop_if_cleaning_up();
        fs::create_dir_all(self.unlinked(directory)?).map_err(failed)?;
        if self.holds(directory) {
            self.link_entries(directory, directory).map_err(failed)?;
            self.opened.insert(directory.to_owned());
        }
        Ok(())
    }

    /// Shows the entries of another directory at a place.
    pub fn graft(&mut self, place: &Path, directory: &Path) -> Fallible<()> {
        self.open(place)?;
        self.link_entries(directory, place).map_err(failed)
    }

    /// Makes a new file, so that it never writes through a link or into a read-only copy.
    pub fn write(&mut self, file: &Path, content: impl AsRef<[u8]>) -> Fallible<()> {
        self.open(file.parent().unwrap_or(file))?;
        let copy = self.copy_of(file);
        fs::remove_file(&copy).ok();
        let mut copy = fs::File::create_new(copy).map_err(failed)?;
        io::Write::write_all(&mut copy, content.as_ref()).map_err(failed)
    }

    /// Puts a copy of a file in place of a link, for a program that refuses to follow one.
    pub fn copy(&mut self, place: &Path, file: &Path) -> Fallible<()> {
        self.open(place.parent().unwrap_or(place))?;
        let copy = self.unlinked(place)?;
        if !copy.exists() {
            fs::copy(file, copy).map_err(failed)?;
        }
        Ok(())
    }

    /// Copies directories whole, for a program that may write anywhere in them. The rest of their
    /// repository is linked.
    pub fn copy_trees(
        &mut self,
        directories: &BTreeSet<PathBuf>,
        repository: &Path,
        links: Links,
    ) -> Fallible<()> {
        let mut top = repository;
        for directory in directories {
            top = paths::common_ancestor(top, directory);
        }
        self.add_tree(top);
        for directory in directories {
            // A nested one is copied along with the directory that holds it.
            if directory
                .ancestors()
                .skip(1)
                .any(|above| directories.contains(above))
            {
                continue;
            }
            if let Some(parent) = directory.parent() {
                self.open(parent)?;
            }
            self.unlinked(directory)?;
            self.copy_tree(directory, links).map_err(failed)?;
        }
        Ok(())
    }

    fn copy_tree(&self, directory: &Path, links: Links) -> io::Result<()> {
        // The temporary directory may itself lie in the tree.
        let entries = WalkDir::new(directory)
            .follow_links(links == Links::Follow)
            .into_iter()
            .filter_entry(|entry| entry.file_name() != ".git" && entry.path() != self.temp_dir);
        for entry in entries {
            cleanup::stop_if_cleaning_up();
            let entry = entry?;
            let copy = self.copy_of(entry.path());
            if entry.file_type().is_dir() {
                fs::create_dir_all(copy)?;
            } else if entry.file_type().is_symlink() {
                symlink(&fs::read_link(entry.path())?, &copy)?;
            } else if entry.file_type().is_file() {
                fs::copy(entry.path(), copy)?;
            }
        }
        Ok(())
    }

    fn holds(&self, path: &Path) -> bool {
        self.tops.iter().any(|top| path.starts_with(top))
    }

    /// The stand-in for a path, with any link that was there removed.
    fn unlinked(&self, path: &Path) -> Fallible<PathBuf> {
        let copy = self.copy_of(path);
        if copy.is_symlink() {
            fs::remove_file(&copy).map_err(failed)?;
        }
        Ok(copy)
    }

    fn link_entries(&self, directory: &Path, place: &Path) -> io::Result<()> {
        // A directory that can't be listed may still lead to what is read.
        for entry in fs::read_dir(directory).into_iter().flatten() {
            let entry = entry?;
            let mut target = entry.path();
            if entry.file_type()?.is_symlink() {
                target = self.target_of_users_link(&target)?;
            }
            match symlink(&target, &self.copy_of(&place.join(entry.file_name()))) {
                Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }

    /// A link into a mirrored tree must stay in the mirror, or it would bypass what is replaced.
    fn target_of_users_link(&self, link: &Path) -> io::Result<PathBuf> {
        match link.canonicalize() {
            Ok(real) if self.holds(&real) => Ok(self.copy_of(&real)),
            Ok(real) => Ok(real),
            // A dangling link is copied as it is.
            Err(_) => fs::read_link(link),
        }
    }
}

pub fn failed(error: io::Error) -> Box<Finding> {
    let message = format!("can't prepare temporary files for the renderer: {error}");
    Finding::error(Code::Renderer, message)
        .help("check that TMPDIR, or /tmp, is writable and has room")
        .into()
}

#[cfg(unix)]
fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if link.with_file_name(target).is_dir() {
        symlink_dir(target, link)
    } else {
        symlink_file(target, link)
    }
}
