//! A temporary directory for what a renderer writes, so that the user's files stay as they are.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;
use walkdir::WalkDir;

use super::paths;
use crate::finding::{Code, Fallible, Finding};

/// The directory that stands for `/` in the copy.
const MIRROR: &str = "mirror";

pub struct Scratch {
    root: PathBuf,
    _removed_on_drop: TempDir,
}

/// What a copy makes of a symbolic link.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Links {
    Follow,
    Keep,
}

fn failed(error: io::Error) -> Box<Finding> {
    let finding = Finding::error(
        Code::Renderer,
        format!("can't prepare temporary files for the renderer: {error}"),
    );
    finding
        .help("check that TMPDIR, or /tmp, is writable and has room")
        .into()
}

impl Scratch {
    pub fn new() -> Fallible<Self> {
        let directory = tempfile::Builder::new()
            .prefix("argocd-dag-")
            .tempdir()
            .map_err(failed)?;
        Ok(Self {
            root: paths::real(directory.path()),
            _removed_on_drop: directory,
        })
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root.join(name)
    }

    /// Makes a new file, rather than write through a link that was copied there.
    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Fallible<PathBuf> {
        let path = self.path(name);
        fs::remove_file(&path).ok();
        fs::write(&path, content).map(|()| path).map_err(failed)
    }

    /// Where the copy of a real path is.
    pub fn copy_of(&self, path: &Path) -> PathBuf {
        let names = path
            .components()
            .filter(|part| matches!(part, Component::Normal(_)));
        self.path(MIRROR).join(names.collect::<PathBuf>())
    }

    /// Copies real directories. All else from the repository's root down is linked, so that `..` still finds it.
    pub fn copy(&self, directories: &BTreeSet<PathBuf>, root: &Path, links: Links) -> Fallible<()> {
        let top = directories
            .iter()
            .fold(root, |top, directory| paths::common(top, directory));
        let is_outermost = |directory: &&PathBuf| {
            !directory
                .ancestors()
                .skip(1)
                .any(|up| directories.contains(up))
        };
        let outermost: Vec<&PathBuf> = directories.iter().filter(is_outermost).collect();
        outermost
            .iter()
            .try_for_each(|directory| self.copy_tree(directory, links))
            .map_err(failed)?;
        let above: BTreeSet<&Path> = outermost
            .iter()
            .flat_map(|directory| directory.ancestors().skip(1))
            .collect();
        above
            .iter()
            .filter(|up| up.starts_with(top))
            .try_for_each(|up| self.link_entries(up))
            .map_err(failed)
    }

    fn copy_tree(&self, directory: &Path, links: Links) -> io::Result<()> {
        let entries = WalkDir::new(directory)
            .follow_links(links == Links::Follow)
            .into_iter();
        for entry in
            entries.filter_entry(|entry| entry.file_name() != ".git" && entry.path() != self.root)
        {
            let entry = entry?;
            let (from, to, sort) = (entry.path(), self.copy_of(entry.path()), entry.file_type());
            if sort.is_dir() {
                fs::create_dir_all(to)?;
            } else if sort.is_symlink() {
                link(&fs::read_link(from)?, &to)?;
            } else if sort.is_file() {
                fs::copy(from, to)?;
            }
        }
        Ok(())
    }

    fn link_entries(&self, directory: &Path) -> io::Result<()> {
        for entry in fs::read_dir(directory)? {
            let from = entry?.path();
            let to = self.copy_of(&from);
            if !to.exists() {
                link(&fs::read_link(&from).unwrap_or(from), &to)?;
            }
        }
        Ok(())
    }

    /// Makes a renderer's message name the user's files, not the copies.
    pub fn unmask(&self, mut finding: Box<Finding>) -> Box<Finding> {
        let mirror = self.path(MIRROR).display().to_string();
        finding
            .notes
            .iter_mut()
            .for_each(|note| *note = note.replace(&mirror, ""));
        finding
    }
}

#[cfg(unix)]
fn link(target: &Path, at: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, at)
}

#[cfg(windows)]
fn link(target: &Path, at: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if at.with_file_name(target).is_dir() {
        symlink_dir(target, at)
    } else {
        symlink_file(target, at)
    }
}
