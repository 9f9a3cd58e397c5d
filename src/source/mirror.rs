//! A stand-in for a tree of files, in which some may be replaced. All the rest are links, so its
//! cost doesn't depend on the size of the tree.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::scratch::{Scratch, failed, symlink};
use super::{cleanup, paths};
use crate::finding::Fallible;

/// Its methods take the real paths of the originals. [`Scratch::copy_of`] gives their stand-ins.
pub struct Mirror<'a> {
    scratch: &'a Scratch,
    /// Of the directories above these, only the way down is mirrored.
    tops: BTreeSet<PathBuf>,
    /// The directories that are no links, and have a link for each entry.
    opened: BTreeSet<PathBuf>,
}

impl<'a> Mirror<'a> {
    pub fn new(scratch: &'a Scratch) -> Self {
        Self {
            scratch,
            tops: BTreeSet::new(),
            opened: BTreeSet::new(),
        }
    }

    /// Call it before anything in that tree is opened.
    pub fn add_tree(&mut self, top: &Path) {
        self.tops.insert(top.to_owned());
    }

    /// Makes a directory safe to write to. The original need not exist.
    pub fn open(&mut self, directory: &Path) -> Fallible<()> {
        let way: Vec<&Path> = directory.ancestors().collect();
        for step in way.into_iter().rev() {
            if self.opened.contains(step) {
                continue;
            }
            cleanup::stop_if_cleaning_up();
            let copy = self.scratch.copy_of(step);
            if copy.is_symlink() {
                fs::remove_file(&copy).map_err(failed)?;
            }
            fs::create_dir_all(&copy).map_err(failed)?;
            if self.holds(step) {
                self.link_entries(step, step).map_err(failed)?;
                self.opened.insert(step.to_owned());
            }
        }
        Ok(())
    }

    /// Shows the entries of another directory at a place.
    pub fn graft(&mut self, place: &Path, directory: &Path) -> Fallible<()> {
        self.open(place)?;
        self.link_entries(directory, place).map_err(failed)
    }

    pub fn write(&mut self, file: &Path, content: impl AsRef<[u8]>) -> Fallible<()> {
        self.open(file.parent().unwrap_or(file))?;
        self.scratch.write(self.scratch.copy_of(file), content)?;
        Ok(())
    }

    /// Puts a copy of a file in place of a link, for a program that refuses to follow one.
    pub fn copy(&mut self, place: &Path, file: &Path) -> Fallible<()> {
        self.open(place.parent().unwrap_or(place))?;
        let copy = self.scratch.copy_of(place);
        if copy.is_symlink() {
            fs::remove_file(&copy).map_err(failed)?;
        }
        if !copy.exists() {
            fs::copy(file, copy).map_err(failed)?;
        }
        Ok(())
    }

    fn holds(&self, path: &Path) -> bool {
        self.tops.iter().any(|top| path.starts_with(top))
    }

    fn link_entries(&self, directory: &Path, place: &Path) -> io::Result<()> {
        if !directory.is_dir() {
            return Ok(());
        }
        for entry in fs::read_dir(directory)? {
            let entry = entry?;
            let link = self.scratch.copy_of(&place.join(entry.file_name()));
            let mut target = entry.path();
            // A link of the user's must not lead around what is replaced.
            if entry.file_type()?.is_symlink() {
                target = paths::real(&target);
                if self.holds(&target) {
                    target = self.scratch.copy_of(&target);
                }
            }
            match symlink(&target, &link) {
                Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }
}
