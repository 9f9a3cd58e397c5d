//! A temporary directory for what a renderer writes, so that the user's files stay as they are.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use super::cleanup::{self, TempDir};
use super::context::Context;
use super::{abandoned, paths};
use crate::finding::{Code, Fallible, Finding};

/// The directory that stands for `/` in the copy.
const MIRROR: &str = "mirror";

pub struct Scratch {
    directory: TempDir,
    /// Tells other renders that the directory is in use.
    _lock: Option<File>,
}

/// What a copy makes of a symbolic link.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Links {
    Follow,
    Keep,
}

impl Scratch {
    pub fn new(context: Context) -> Fallible<Self> {
        let temp_dir = &context.operator.temp_dir;
        let directory = TempDir::new_in(temp_dir).map_err(failed)?;
        let mut lock = None;
        // The sidecar has its temporary directory to itself, and nothing else empties it.
        if context.checkout.is_confined() {
            lock = abandoned::lock(directory.path()).ok();
            abandoned::remove_all(temp_dir);
        }
        Ok(Self {
            directory,
            _lock: lock,
        })
    }

    /// A file to be read from its start, which is gone once it is closed.
    pub fn nameless_file(&self, content: &str) -> Fallible<File> {
        let mut file = tempfile::tempfile_in(self.directory.path()).map_err(failed)?;
        file.write_all(content.as_bytes()).map_err(failed)?;
        file.rewind().map_err(failed)?;
        Ok(file)
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.directory.path().join(name)
    }

    /// Makes a new file, rather than write through a link that was copied there.
    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Fallible<PathBuf> {
        let path = self.path(name);
        fs::remove_file(&path).ok();
        fs::write(&path, content).map_err(failed)?;
        Ok(path)
    }

    /// Where the copy of a real path is.
    pub fn copy_of(&self, path: &Path) -> PathBuf {
        let mut copy = self.path(MIRROR);
        for component in path.components() {
            if let Component::Normal(name) = component {
                copy.push(name);
            }
        }
        copy
    }

    /// Copies real directories. All else from the repository's root down is linked, so that `..`
    /// still finds it.
    pub fn copy(&self, directories: &BTreeSet<PathBuf>, root: &Path, links: Links) -> Fallible<()> {
        let mut top = root;
        let mut ancestors = BTreeSet::new();
        for directory in directories {
            top = paths::common_ancestor(top, directory);
            let above: Vec<&Path> = directory.ancestors().skip(1).collect();
            // It is copied along with the directory that holds it.
            if above.iter().any(|ancestor| directories.contains(*ancestor)) {
                continue;
            }
            self.copy_tree(directory, links).map_err(failed)?;
            ancestors.extend(above);
        }
        for ancestor in ancestors {
            if ancestor.starts_with(top) {
                self.link_entries(ancestor).map_err(failed)?;
            }
        }
        Ok(())
    }

    fn copy_tree(&self, directory: &Path, links: Links) -> io::Result<()> {
        // The scratch directory may itself lie in the tree.
        let entries = WalkDir::new(directory)
            .follow_links(links == Links::Follow)
            .into_iter()
            .filter_entry(|entry| {
                entry.file_name() != ".git" && entry.path() != self.directory.path()
            });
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

    /// Links each entry of a directory that has no copy.
    fn link_entries(&self, directory: &Path) -> io::Result<()> {
        for entry in fs::read_dir(directory)? {
            let original = entry?.path();
            let link = self.copy_of(&original);
            if !link.exists() {
                let target = fs::read_link(&original).unwrap_or(original);
                symlink(&target, &link)?;
            }
        }
        Ok(())
    }

    /// Makes a renderer's message name the user's files, not the copies.
    pub fn restore_paths(&self, mut finding: Box<Finding>) -> Box<Finding> {
        let mirror = self.path(MIRROR).display().to_string();
        for note in &mut finding.notes {
            *note = note.replace(&mirror, "");
        }
        finding
    }
}

pub fn failed(error: io::Error) -> Box<Finding> {
    let message = format!("can't prepare temporary files for the renderer: {error}");
    Finding::error(Code::Renderer, message)
        .help("check that TMPDIR, or /tmp, is writable and has room")
        .into()
}

#[cfg(unix)]
pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if link.with_file_name(target).is_dir() {
        symlink_dir(target, link)
    } else {
        symlink_file(target, link)
    }
}
