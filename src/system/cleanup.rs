//! The programs and temporary directories that must not outlive the process.
//!
//! Each is normally ended by its owner. A signal runs no destructor, so they are also listed here.
//! At a timeout Argo CD sends SIGKILL, which leaves even that undone. So each scratch directory
//! holds a lock that the system frees, and a later render removes those that are unlocked.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStderr, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{io, thread};

use super::paths;

const DIRECTORY_PREFIX: &str = "argocd-dag-";

struct Registry {
    /// By process id.
    programs: BTreeMap<u32, Child>,
    directories: BTreeSet<PathBuf>,
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
    programs: BTreeMap::new(),
    directories: BTreeSet::new(),
});

fn registry() -> MutexGuard<'static, Registry> {
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Kills every program and removes every directory, and then calls `exit`. Meanwhile no other
/// thread can start one, or learn that its program has died.
#[cfg(unix)]
pub fn clean_up_and(exit: impl FnOnce()) {
    let mut registry = registry();
    for child in registry.programs.values_mut() {
        child.kill().ok();
        child.wait().ok();
    }
    for directory in &registry.directories {
        // A file that was being written may spoil the first try.
        fs::remove_dir_all(directory)
            .or_else(|_| fs::remove_dir_all(directory))
            .ok();
    }
    exit();
}

/// For a thread that fills a directory: it goes no further once that is being removed.
pub fn stop_if_cleaning_up() {
    drop(registry());
}

/// A directory that only this user can enter. It is removed when it is dropped.
pub struct TempDir {
    path: PathBuf,
}

impl TempDir {
    pub fn new_in(parent: &Path) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(DIRECTORY_PREFIX);
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let mut registry = registry();
        let path = paths::real(&builder.tempdir_in(parent)?.keep());
        registry.directories.insert(path.clone());
        Ok(Self { path })
    }

    /// A real path.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for TempDir {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.path).ok();
        registry().directories.remove(&self.path);
    }
}

/// A program that is killed if it is dropped before it has ended.
///
/// It stays in our process group, which is what Argo CD and a terminal signal.
pub struct RunningProgram {
    id: u32,
}

impl RunningProgram {
    pub fn spawn(command: &mut Command) -> io::Result<(Self, ChildStdout, ChildStderr)> {
        let mut registry = registry();
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let stdout = child.stdout.take().expect("stdout is piped");
        let stderr = child.stderr.take().expect("stderr is piped");
        let id = child.id();
        registry.programs.insert(id, child);
        Ok((Self { id }, stdout, stderr))
    }

    /// Waits for the program, once its output has ended. It polls, since a blocking wait would hold
    /// the registry.
    pub fn wait(self) -> io::Result<ExitStatus> {
        let mut pause = Duration::from_micros(100);
        loop {
            let mut registry = registry();
            let child = registry
                .programs
                .get_mut(&self.id)
                .expect("it is listed until it ends");
            if let Some(status) = child.try_wait()? {
                registry.programs.remove(&self.id);
                // Its id is free now, and may soon be another program's.
                std::mem::forget(self);
                return Ok(status);
            }
            drop(registry);
            thread::sleep(pause);
            pause = (pause * 2).min(Duration::from_millis(20));
        }
    }
}

impl Drop for RunningProgram {
    fn drop(&mut self) {
        let mut registry = registry();
        if let Some(mut child) = registry.programs.remove(&self.id) {
            child.kill().ok();
            child.wait().ok();
        }
    }
}

const LOCK_FILE: &str = "in-use";

/// Marks a directory as in use, for as long as the file is open.
pub fn lock(directory: &Path) -> io::Result<File> {
    // The lock file gets its name only once it is locked, or another render could find it free.
    let unnamed = directory.join("locking");
    let file = File::create(&unnamed)?;
    file.lock()?;
    fs::rename(unnamed, directory.join(LOCK_FILE))?;
    Ok(file)
}

pub fn remove_all(temp_dir: &Path) {
    for entry in fs::read_dir(temp_dir).into_iter().flatten().flatten() {
        let is_scratch = entry
            .file_name()
            .to_string_lossy()
            .starts_with(DIRECTORY_PREFIX);
        if is_scratch && is_abandoned(&entry.path()) {
            fs::remove_dir_all(entry.path()).ok();
        }
    }
}

fn is_abandoned(directory: &Path) -> bool {
    let path = directory.join(LOCK_FILE);
    path.is_file() && File::open(path).is_ok_and(|file| file.try_lock().is_ok())
}
