//! The directory that keeps what was fetched.
//!
//! An entry gets its name in one step and never changes, so several runs may share the cache.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::{fs, io};

use sha2::{Digest, Sha256};

use super::cleanup::{self, TempDir};
use super::paths;

/// Holds a file for each branch, range or URL, with the name of the entry that it last meant.
const NAMES: &str = "names";
const ENTRIES: &str = "entries";

pub struct Cache {
    /// A real path. Without one, nothing outlasts the run.
    directory: Option<PathBuf>,
    /// Where this run writes, which is made when it first does.
    writable: OnceLock<io::Result<Writable>>,
}

struct Writable {
    directory: PathBuf,
    /// A temporary directory on the same file system, so that what is made in it can be renamed.
    work: TempDir,
}

/// A text that is the same only for the same parts.
pub fn digest<T: AsRef<[u8]>>(parts: &[T]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hexadecimal(&hasher.finalize()[..16])
}

/// The digest of some content, as a registry and a `Chart.lock` write it.
pub fn content_digest(bytes: &[u8]) -> String {
    format!("sha256:{}", hexadecimal(&Sha256::digest(bytes)))
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Cache {
    /// Opens the cache, and removes what killed runs were fetching.
    pub fn new(directory: Option<&Path>) -> Self {
        if let Some(directory) = directory {
            cleanup::remove_abandoned(directory);
        }
        Self {
            directory: directory.map(paths::real),
            writable: OnceLock::new(),
        }
    }

    pub fn entry(&self, id: &str) -> Option<PathBuf> {
        self.directories()
            .map(|directory| directory.join(ENTRIES).join(id))
            .find(|entry| entry.exists())
    }

    /// The entry that a name last stood for.
    pub fn recall(&self, name: &str) -> Option<PathBuf> {
        let id = fs::read_to_string(self.directory.as_ref()?.join(NAMES).join(name)).ok()?;
        let is_id = !id.is_empty() && id.chars().all(|c| c.is_ascii_hexdigit());
        if is_id { self.entry(&id) } else { None }
    }

    pub fn remember(&self, name: &str, entry: &Path) -> io::Result<()> {
        let work = self.work_directory()?;
        let file = work.path().join(name);
        let id = entry.file_name().unwrap_or_default();
        fs::write(&file, id.as_encoded_bytes())?;
        let names = self.writable()?.directory.join(NAMES);
        fs::create_dir_all(&names)?;
        fs::rename(file, names.join(name))
    }

    /// A place in which to make an entry.
    pub fn work_directory(&self) -> io::Result<TempDir> {
        TempDir::new_in(self.writable()?.work.path())
    }

    /// Moves a file or directory from a work directory into the cache.
    pub fn keep(&self, id: &str, made: &Path) -> io::Result<PathBuf> {
        let entries = self.writable()?.directory.join(ENTRIES);
        fs::create_dir_all(&entries)?;
        let entry = entries.join(id);
        match fs::rename(made, &entry) {
            // Another run may have been quicker.
            Err(error) if !entry.exists() => Err(error),
            _ => Ok(entry),
        }
    }

    fn directories(&self) -> impl Iterator<Item = &PathBuf> {
        let writable = self.writable.get().and_then(|made| made.as_ref().ok());
        let writable = writable.map(|writable| &writable.directory);
        self.directory.iter().chain(writable)
    }

    fn writable(&self) -> io::Result<&Writable> {
        match self.writable.get_or_init(|| self.make_writable()) {
            Ok(writable) => Ok(writable),
            Err(error) => Err(io::Error::new(error.kind(), error.to_string())),
        }
    }

    fn make_writable(&self) -> io::Result<Writable> {
        if let Some(directory) = &self.directory {
            match create_private(directory).and_then(|()| TempDir::locked_in(directory)) {
                Ok(work) => {
                    let directory = directory.clone();
                    return Ok(Writable { directory, work });
                }
                Err(error) => tracing::warn!("can't write to {}: {error}", directory.display()),
            }
        }
        let work = TempDir::new_in(&tempfile::env::temp_dir())?;
        let directory = work.path().to_owned();
        Ok(Writable { directory, work })
    }
}

/// Creates a directory that only this user can enter, since it may come to hold private
/// repositories.
fn create_private(directory: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(directory)
}

/// Results that are worked out once a run. A second thread that asks waits for the first.
pub struct Memo<T> {
    results: Mutex<HashMap<String, Arc<OnceLock<T>>>>,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self {
            results: Mutex::default(),
        }
    }
}

impl<T: Clone> Memo<T> {
    pub fn get(&self, key: &str, work_out: impl FnOnce() -> T) -> T {
        let mut results = self.results.lock().unwrap_or_else(PoisonError::into_inner);
        let result = Arc::clone(results.entry(key.to_owned()).or_default());
        drop(results);
        result.get_or_init(work_out).clone()
    }
}
