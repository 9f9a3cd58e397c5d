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
use std::time::{Duration, Instant};
use std::{io, thread};

use super::paths;

const DIRECTORY_PREFIX: &str = "argocd-dag-";

struct Registry {
    /// By process id.
    programs: BTreeMap<u32, Process>,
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
    registry.programs.values_mut().for_each(Process::kill);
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

/// Does work that must not be left half done. A signal takes effect when it is over.
pub fn without_interruption<T>(work: impl FnOnce() -> T) -> T {
    let _registry = registry();
    work()
}

/// A directory that only this user can enter. It is removed when it is dropped.
pub struct TempDir {
    path: PathBuf,
    /// Tells other runs that the directory is in use.
    lock: Option<File>,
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
        Ok(Self { path, lock: None })
    }

    /// One that [`remove_abandoned`] removes if this process is killed outright.
    pub fn locked_in(parent: &Path) -> io::Result<Self> {
        let mut directory = Self::new_in(parent)?;
        directory.lock = lock(&directory.path).ok();
        Ok(directory)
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

struct Process {
    child: Child,
    has_own_group: bool,
}

impl Process {
    fn kill(&mut self) {
        #[cfg(unix)]
        if self.has_own_group {
            use rustix::process::{Pid, Signal, kill_process_group};
            kill_process_group(Pid::from_child(&self.child), Signal::KILL).ok();
        }
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// A program that is killed if it is dropped before it has ended.
pub struct RunningProgram {
    id: u32,
    has_ended: bool,
}

impl RunningProgram {
    /// In a process group of its own, it is killed with all its children. Otherwise it stays in
    /// ours, which is what Argo CD and a terminal signal.
    pub fn spawn(
        command: &mut Command,
        has_own_group: bool,
    ) -> io::Result<(Self, ChildStdout, ChildStderr)> {
        #[cfg(unix)]
        if has_own_group {
            std::os::unix::process::CommandExt::process_group(command, 0);
        }
        let mut registry = registry();
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let stdout = child.stdout.take().expect("stdout is piped");
        let stderr = child.stderr.take().expect("stderr is piped");
        let id = child.id();
        let process = Process {
            child,
            has_own_group,
        };
        registry.programs.insert(id, process);
        let has_ended = false;
        Ok((Self { id, has_ended }, stdout, stderr))
    }

    pub fn id(&self) -> u32 {
        self.id
    }

    /// Waits a while for the program, once its output has ended. It polls, since a blocking wait
    /// would hold the registry.
    pub fn wait(&mut self, patience: Duration) -> io::Result<Option<ExitStatus>> {
        let start = Instant::now();
        let mut pause = Duration::from_micros(100);
        while start.elapsed() < patience {
            let mut registry = registry();
            let process = registry
                .programs
                .get_mut(&self.id)
                .expect("it is listed until it ends");
            if let Some(status) = process.child.try_wait()? {
                registry.programs.remove(&self.id);
                self.has_ended = true;
                return Ok(Some(status));
            }
            drop(registry);
            thread::sleep(pause);
            pause = (pause * 2).min(Duration::from_millis(20));
        }
        Ok(None)
    }
}

impl Drop for RunningProgram {
    fn drop(&mut self) {
        // The id of one that has ended is free, and may be another program's by now.
        if self.has_ended {
            return;
        }
        let mut registry = registry();
        if let Some(mut process) = registry.programs.remove(&self.id) {
            process.kill();
        }
    }
}

const LOCK_FILE: &str = "in-use";

/// Marks a directory as in use, for as long as the file is open.
fn lock(directory: &Path) -> io::Result<File> {
    // The lock file gets its name only once it is locked, or another render could find it free.
    let unnamed = directory.join("locking");
    let file = File::create(&unnamed)?;
    file.lock()?;
    fs::rename(unnamed, directory.join(LOCK_FILE))?;
    Ok(file)
}

/// Removes the temporary directories of runs that were killed.
pub fn remove_abandoned(temp_dir: &Path) {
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
