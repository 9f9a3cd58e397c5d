//! Runs another program, without a shell, and collects its output.

use std::fs;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use walkdir::WalkDir;

use super::cleanup::RunningProgram;
use super::environment::{self, Purpose};
use crate::limits;

/// How often a running program is held against its limits.
const CHECK_INTERVAL: Duration = Duration::from_millis(100);
/// How many bytes of a program's stderr are kept.
const STDERR_BYTES: u64 = 64 << 10;

#[derive(Clone, Copy)]
pub struct Limits<'a> {
    pub stdout_bytes: usize,
    pub time: Option<Duration>,
    pub download: Option<Download<'a>>,
}

/// Where a program puts what it downloads, and how much that may be.
#[derive(Clone, Copy)]
pub struct Download<'a> {
    directory: &'a Path,
    bytes: u64,
}

impl<'a> Limits<'a> {
    /// For a program that reads only local files.
    pub const LOCAL: Self = Self {
        stdout_bytes: limits::INPUT_BYTES,
        time: None,
        download: None,
    };
    /// For a program that asks a server a question with a short answer.
    pub const QUERY: Self = Self {
        time: Some(limits::QUERY_TIME),
        ..Self::LOCAL
    };

    /// For a program that downloads at most so many bytes into a directory.
    pub fn download(directory: &'a Path, bytes: u64) -> Self {
        Self {
            time: Some(limits::DOWNLOAD_TIME),
            download: Some(Download { directory, bytes }),
            ..Self::LOCAL
        }
    }

    fn check(&self, start: Instant, process_id: u32) -> Result<(), ProgramError> {
        if let Some(time) = self.time.filter(|&time| start.elapsed() >= time) {
            return Err(ProgramError::TimedOut(time));
        }
        match self.download {
            Some(download) if download.size_so_far(process_id) > download.bytes => {
                Err(ProgramError::TooLarge(download.bytes))
            }
            _ => Ok(()),
        }
    }
}

impl Download<'_> {
    /// Helm keeps a download in memory until it is whole, so on Linux what the program has read
    /// counts too.
    fn size_so_far(&self, process_id: u32) -> u64 {
        let entries = WalkDir::new(self.directory).into_iter().flatten();
        let on_disk: u64 = entries
            .flat_map(|it| it.metadata())
            .map(|it| it.len())
            .sum();
        let counters = fs::read_to_string(format!("/proc/{process_id}/io")).unwrap_or_default();
        let read = counters.lines().find_map(|it| it.strip_prefix("rchar: "));
        on_disk.max(read.and_then(|it| it.parse().ok()).unwrap_or(0))
    }
}

pub struct Output {
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Output {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }
}

/// No message quotes the command line, since the values on it may be passwords.
#[derive(Debug, thiserror::Error)]
pub enum ProgramError {
    #[error("can't run {program}: {source}")]
    CantRun { program: String, source: io::Error },
    #[error("{program} failed ({status})")]
    Failed {
        program: String,
        status: ExitStatus,
        stderr: String,
    },
    #[error("it did not end in {} s", .0.as_secs())]
    TimedOut(Duration),
    #[error("it passes the size limit")]
    TooMuchOutput,
    #[error("it is larger than the limit of {} MiB", .0 >> 20)]
    TooLarge(u64),
}

impl ProgramError {
    pub fn is_limit(&self) -> bool {
        !matches!(self, Self::CantRun { .. } | Self::Failed { .. })
    }
}

/// A command for a program on `PATH`, which can't read our standard input.
pub fn command(program: &str, purpose: Purpose) -> Command {
    let mut command = Command::new(program);
    environment::apply(&mut command, program, purpose);
    command.stdin(Stdio::null());
    command
}

/// Runs a command to its end. The program is killed if it passes a limit.
pub fn run(command: &mut Command, limits: Limits) -> Result<Output, ProgramError> {
    let program = command.get_program().to_string_lossy().into_owned();
    let _span = tracing::info_span!("program", command = program).entered();
    let cant_run = |source| ProgramError::CantRun {
        program: program.clone(),
        source,
    };
    let start = Instant::now();
    // A limit must end the program's own children too, such as those that download for git.
    let needs_own_group = limits.time.is_some() && environment::is_restricted();
    let (mut child, stdout, stderr) =
        RunningProgram::spawn(command, needs_own_group).map_err(cant_run)?;

    // Both pipes are read at once, or the program could fill one while we wait on the other.
    let length = limits.stdout_bytes as u64 + 1;
    let stdout = in_thread(move || read_start(stdout, length));
    let stderr = in_thread(move || read_start_and_drain(stderr));
    let (stdout, stderr) = (stdout.map_err(cant_run)?, stderr.map_err(cant_run)?);

    let stdout = loop {
        match stdout.recv_timeout(CHECK_INTERVAL) {
            Ok(bytes) => break bytes.map_err(cant_run)?,
            Err(RecvTimeoutError::Timeout) => limits.check(start, child.id())?,
            Err(error) => return Err(cant_run(io::Error::other(error))),
        }
    };
    if stdout.len() > limits.stdout_bytes {
        return Err(ProgramError::TooMuchOutput);
    }
    let status = loop {
        match child.wait(CHECK_INTERVAL).map_err(cant_run)? {
            Some(status) => break status,
            None => limits.check(start, child.id())?,
        }
    };

    // A child of the program, such as a shared SSH connection, may keep stderr open.
    let patience = Duration::from_millis(if status.success() { 50 } else { 2000 });
    let stderr = stderr.recv_timeout(patience).unwrap_or_default();
    if !status.success() {
        return Err(ProgramError::Failed {
            program,
            status,
            stderr,
        });
    }
    Ok(Output { stdout, stderr })
}

fn in_thread<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<Receiver<T>> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || sender.send(work()).ok())?;
    Ok(receiver)
}

fn read_start(pipe: impl Read, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Keeps the start of stderr but reads to its end, so that the program never waits for us.
fn read_start_and_drain(mut stderr: impl Read) -> String {
    let bytes = read_start(&mut stderr, STDERR_BYTES).unwrap_or_default();
    io::copy(&mut stderr, &mut io::sink()).ok();
    String::from_utf8_lossy(&bytes).trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run_with(limits: Limits, line: &str) -> Result<Output, ProgramError> {
        let mut words = line.split(' ');
        let mut command = command(words.next().unwrap(), Purpose::Render);
        run(command.args(words), limits)
    }

    #[test]
    fn a_program_that_does_not_end_is_killed() {
        let limits = Limits {
            time: Some(Duration::ZERO),
            ..Limits::LOCAL
        };
        let result = run_with(limits, "sleep 600");
        assert!(matches!(result, Err(ProgramError::TimedOut(_))));
    }

    #[test]
    fn a_program_that_never_stops_printing_is_killed() {
        let limits = Limits {
            stdout_bytes: 100,
            ..Limits::LOCAL
        };
        let result = run_with(limits, "yes");
        assert!(matches!(result, Err(ProgramError::TooMuchOutput)));
    }

    #[test]
    fn a_download_that_fills_its_directory_is_killed() {
        let directory = tempfile::tempdir().unwrap();
        fs::write(directory.path().join("pack"), vec![0; 2 << 20]).unwrap();
        let result = run_with(Limits::download(directory.path(), 1 << 20), "sleep 600");
        assert!(matches!(result, Err(ProgramError::TooLarge(_))));
    }
}
