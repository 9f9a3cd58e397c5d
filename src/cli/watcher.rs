//! Waits for a change in a set of files.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use crate::system::paths;

/// A save or a checkout is many events. They are one change once none has come for this long.
const QUIET_PERIOD: Duration = Duration::from_millis(60);
/// After this many periods the change counts as made, even though events keep coming.
const MOST_PERIODS: usize = 50;

#[derive(Debug, thiserror::Error)]
pub enum WatchError {
    #[error(transparent)]
    Notify(#[from] notify::Error),
    #[error("the system sends no more events")]
    Disconnected,
}

impl From<WatchError> for io::Error {
    fn from(error: WatchError) -> Self {
        Self::other(format!("can't watch the files: {error}"))
    }
}

/// Directories are watched and not files, since editors save by replacing a file.
pub struct FileWatcher {
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    /// Every path that has ever fed the view, since a render that fails stops before it has read
    /// everything.
    paths: BTreeSet<PathBuf>,
}

impl FileWatcher {
    pub fn new() -> Result<Self, WatchError> {
        let (sender, events) = mpsc::channel();
        Ok(Self {
            watcher: notify::recommended_watcher(sender)?,
            events,
            paths: BTreeSet::new(),
        })
    }

    /// Takes absolute paths, and returns whether any is new.
    pub fn add(&mut self, paths: BTreeSet<PathBuf>) -> bool {
        let known = self.paths.len();
        for path in paths {
            // A link may be replaced, and so may its target.
            if let (Some(parent), Some(name)) = (path.parent(), path.file_name()) {
                self.paths.insert(paths::real(parent).join(name));
            }
            self.paths.insert(paths::real(&path));
        }
        self.paths.len() > known
    }

    /// Watches the two nearest directories of each path. Each time anew, because a directory that
    /// is made again has lost its watch.
    pub fn subscribe(&mut self) -> Result<(), WatchError> {
        let mut directories = BTreeSet::new();
        for path in &self.paths {
            directories.extend(path.ancestors().filter(|path| path.is_dir()).take(2));
        }
        for directory in directories {
            let Err(error) = self.watcher.watch(directory, RecursiveMode::NonRecursive) else {
                continue;
            };
            if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) {
                return Err(error.into());
            }
            // It is gone or can't be read. If the render needs it, the render says so.
            tracing::info!("can't watch {}: {error}", directory.display());
        }
        Ok(())
    }

    pub fn wait_for_change(&self) -> Result<(), WatchError> {
        loop {
            let event = self.events.recv().map_err(|_| WatchError::Disconnected)?;
            if self.is_change(&event) {
                break;
            }
        }
        for _ in 0..MOST_PERIODS {
            std::thread::sleep(QUIET_PERIOD);
            let pending: Vec<_> = self.events.try_iter().collect();
            if !pending.iter().any(|event| self.is_change(event)) {
                break;
            }
        }
        Ok(())
    }

    fn is_change(&self, event: &notify::Result<Event>) -> bool {
        match event {
            Ok(event) if event.kind.is_access() => false,
            Ok(event) if !event.need_rescan() => event.paths.iter().any(|path| self.concerns(path)),
            // Events were lost, and any of them may have been a change.
            _ => true,
        }
    }

    /// Whether a path is one of ours, is a directory on the way to one, or is an entry of one.
    fn concerns(&self, path: &Path) -> bool {
        // What lies below a path sorts right after it.
        let next = self.paths.range(path.to_owned()..).next();
        if next.is_some_and(|next| next.starts_with(path)) {
            return true;
        }
        path.parent()
            .is_some_and(|parent| self.paths.contains(parent))
    }
}
