//! Where `--watch` prints. Each view replaces the last on a terminal and in a file, and follows
//! it in a pipe.

use std::fs::File;
use std::io::{self, IsTerminal, Seek, SeekFrom, Write};

use super::output::Output;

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
