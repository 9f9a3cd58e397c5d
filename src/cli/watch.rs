//! `--watch`: prints a view again whenever a file that fed it changes.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches};
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use super::Status;
use super::output::Output;
use super::screen::Screen;
use crate::source::real_path;
use crate::source::{Request, STDIN};

/// A save or a checkout is many events. They are one change once none has come for this long.
const QUIET: Duration = Duration::from_millis(60);
/// So many such spells on, the view is made even though events keep coming.
const LONGEST_BURST: usize = 50;

/// A view, and the files that fed it.
pub type Shown = (Output, BTreeSet<PathBuf>);

pub fn argument() -> Arg {
    let watch = Arg::new("watch")
        .long("watch")
        .action(ArgAction::SetTrue)
        .overrides_with("watch");
    watch.help("Print again whenever a file of the app changes; a file on stdout is rewritten")
}

/// Prints a view once, or with `--watch` until the process is ended.
pub fn show(
    matches: &ArgMatches,
    request: &Request,
    view: impl Fn() -> io::Result<Shown>,
) -> io::Result<Status> {
    if !matches.get_flag("watch") {
        return view()?.0.print();
    }
    if request.paths.iter().any(|path| path == Path::new(STDIN)) {
        clap::Error::raw(
            ErrorKind::ArgumentConflict,
            "--watch can't watch standard input; give a path\n",
        )
        .exit();
    }
    let (mut files, mut screen) = (Files::new()?, Screen::new());
    loop {
        files.subscribe()?;
        let (output, touched) = view()?;
        // A file that was not yet watched may have changed since it was read, so it is read again.
        if !files.add(touched) {
            screen.show(output)?;
            files.wait()?;
        }
    }
}

/// Directories are watched and not files, since editors save by replacing a file.
struct Files {
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    /// All that ever fed the view, since a render that fails stops before it has read everything.
    paths: BTreeSet<PathBuf>,
}

impl Files {
    fn new() -> io::Result<Self> {
        let (sender, events) = mpsc::channel();
        Ok(Self {
            watcher: notify::recommended_watcher(sender).map_err(failure)?,
            events,
            paths: BTreeSet::new(),
        })
    }

    /// Whether any is new.
    fn add(&mut self, touched: BTreeSet<PathBuf>) -> bool {
        let known = self.paths.len();
        for path in touched {
            // A link may be replaced, and so may its target.
            self.paths.extend(
                path.parent()
                    .zip(path.file_name())
                    .map(|(parent, name)| real_path(parent).join(name)),
            );
            self.paths.insert(real_path(&path));
        }
        self.paths.len() > known
    }

    /// Each time anew, because a directory that is made again has lost its watch.
    fn subscribe(&mut self) -> io::Result<()> {
        let nearest = self
            .paths
            .iter()
            .flat_map(|path| path.ancestors().filter(|path| path.is_dir()).take(2));
        for directory in nearest.collect::<BTreeSet<_>>() {
            match self.watcher.watch(directory, RecursiveMode::NonRecursive) {
                Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => {
                    return Err(failure(error));
                }
                // It is gone or can't be read. If the render needs it, the render says so.
                Err(error) => tracing::info!("can't watch {}: {error}", directory.display()),
                Ok(()) => {}
            }
        }
        Ok(())
    }

    /// Whether a path is one of ours, is an entry of one, or is a directory on the way to one.
    fn concerns(&self, path: &Path) -> bool {
        let next = self.paths.range(path.to_owned()..).next();
        next.is_some_and(|next| next.starts_with(path))
            || path
                .parent()
                .is_some_and(|parent| self.paths.contains(parent))
    }

    fn wait(&self) -> io::Result<()> {
        let is_change = |event: &notify::Result<Event>| match event {
            Ok(event) if event.kind.is_access() => false,
            Ok(event) if !event.need_rescan() => event.paths.iter().any(|path| self.concerns(path)),
            // Events were lost, and any of them may have been a change.
            _ => true,
        };
        self.events
            .iter()
            .find(is_change)
            .ok_or_else(|| failure("the system sends no more events"))?
            .ok();
        for _ in 0..LONGEST_BURST {
            std::thread::sleep(QUIET);
            if self.events.try_iter().filter(is_change).count() == 0 {
                break;
            }
        }
        Ok(())
    }
}

fn failure(error: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("can't watch the files: {error}"))
}
