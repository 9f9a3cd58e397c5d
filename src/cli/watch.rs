//! `--watch`: prints a view again whenever a file that fed it changes.

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;

use clap::Args;
use clap::error::ErrorKind;

use super::output::{Output, Status};
use super::screen::Screen;
use super::watcher::FileWatcher;
use crate::source::RenderRequest;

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
