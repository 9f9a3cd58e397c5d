//! A temporary directory for what a renderer writes, so that the user's files stay as they are.

use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use super::context::Context;
use crate::finding::{Fallible, Finding};
use crate::system::cleanup::{self, TempDir};
use crate::system::mirror::{Mirror, failed};

pub struct Scratch {
    directory: TempDir,
}

impl Scratch {
    pub fn new(context: Context) -> Fallible<Self> {
        let temp_dir = &context.operator.temp_dir;
        // The sidecar has its temporary directory to itself, and nothing else empties it.
        if context.checkout.is_upload() {
            cleanup::remove_abandoned(temp_dir);
        }
        let directory = TempDir::locked_in(temp_dir).map_err(failed)?;
        Ok(Self { directory })
    }

    /// A file to be read from its start, which is gone once it is closed.
    pub fn nameless_file(&self, content: &str) -> Fallible<File> {
        let mut file = tempfile::tempfile_in(self.directory.path()).map_err(failed)?;
        file.write_all(content.as_bytes()).map_err(failed)?;
        file.rewind().map_err(failed)?;
        Ok(file)
    }

    pub fn directory(&self) -> &Path {
        self.directory.path()
    }

    /// An empty mirror in this directory. All the mirrors of one scratch directory share their files.
    pub fn mirror(&self) -> Mirror {
        Mirror::new(self.directory())
    }

    /// Where the mirror has a real path.
    pub fn copy_of(&self, path: &Path) -> PathBuf {
        self.mirror().copy_of(path)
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

    /// Makes a renderer's message name the user's files, not the copies.
    pub fn restore_paths(&self, mut finding: Box<Finding>) -> Box<Finding> {
        let mirror = self.copy_of(Path::new("/")).display().to_string();
        for note in &mut finding.notes {
            *note = note.replace(&mirror, "");
        }
        finding
    }
}
