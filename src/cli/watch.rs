//! `--watch`: prints a view again whenever a file that fed it changes.
//!
//! Each view replaces the last on a terminal and in a file, and follows it in a pipe.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, IsTerminal, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use clap::Args;
use clap::error::ErrorKind;
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use super::output::{Output, Status};
use crate::render::RenderRequest;
use crate::system::paths;

/// One printing of a view, and the files that fed it.
pub struct Frame {
    pub output: Output,
    pub touched: BTreeSet<PathBuf>,
}

#[derive(Args)]
pub struct WatchArgs {
    /// Print again whenever a file of the app changes; a file on stdout is rewritten
    #[arg(long, overrides_with = "watch")]
    watch: bool,
}

impl WatchArgs {
    /// Prints a view once, or with `--watch` until the process is ended.
    pub fn show(
        &self,
        request: &RenderRequest,
        make_frame: impl Fn() -> io::Result<Frame>,
    ) -> io::Result<Status> {
        if !self.watch {
            return make_frame()?.output.print();
        }
        if request.source.reads_stdin() {
            let message = "--watch can't watch standard input; give a path\n";
            clap::Error::raw(ErrorKind::ArgumentConflict, message).exit();
        }
        let mut watcher = FileWatcher::new()?;
        let mut screen = Screen::new();
        loop {
            watcher.subscribe()?;
            let frame = make_frame()?;
            let has_new_paths = watcher.add(frame.touched);
            // A file that was not yet watched may have changed since it was read, so it is read again.
            if has_new_paths {
                continue;
            }
            screen.show(frame.output)?;
            watcher.wait_for_change()?;
        }
    }
}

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
struct FileWatcher {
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

/// Moves the cursor home, and clears the terminal.
const CLEAR: &[u8] = b"\x1b[H\x1b[2J";

pub struct Screen {
    /// Stdout, if it is a file.
    file: Option<OutputFile>,
    last: Option<Output>,
}

struct OutputFile {
    file: File,
    /// The file's length at the start. What `>>` found there stays.
    start: u64,
}

impl OutputFile {
    fn of_stdout() -> Option<Self> {
        let file = stdout_as_file()?;
        let metadata = file.metadata().ok()?;
        if !metadata.is_file() {
            return None;
        }
        Some(Self {
            file,
            start: metadata.len(),
        })
    }
}

impl Screen {
    pub fn new() -> Self {
        Self {
            file: OutputFile::of_stdout(),
            last: None,
        }
    }

    /// Whether a view takes the place of the last, which it can't in a pipe.
    pub fn replaces(&self) -> bool {
        self.file.is_some() || io::stdout().is_terminal()
    }

    /// An unchanged view is not printed, so that output into the watched directory can't feed
    /// itself.
    pub fn show(&mut self, output: Output) -> io::Result<()> {
        if self.last.as_ref() == Some(&output) {
            return Ok(());
        }
        if let Some(OutputFile { file, start }) = &mut self.file {
            file.set_len(*start)?;
            file.seek(SeekFrom::Start(*start))?;
        } else if io::stdout().is_terminal() {
            io::stdout().write_all(CLEAR)?;
        }
        output.print()?;
        self.last = Some(output);
        writeln!(io::stderr(), "Watching for changes; Ctrl-C stops.").ok();
        Ok(())
    }
}

#[cfg(unix)]
fn stdout_as_file() -> Option<File> {
    std::os::fd::AsFd::as_fd(&io::stdout())
        .try_clone_to_owned()
        .ok()
        .map(File::from)
}

#[cfg(not(unix))]
fn stdout_as_file() -> Option<File> {
    None
}
