//! Runs another program, without a shell, and collects its output.

use std::io::{self, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use super::cleanup::RunningProgram;
use crate::limits;

/// How many bytes of a program's stderr are kept.
const STDERR_BYTES: u64 = 64 << 10;

#[derive(Clone, Copy)]
pub struct Limits {
    pub stdout_bytes: usize,
    pub time: Option<Duration>,
}

impl Limits {
    /// For a program that reads only local files.
    pub const LOCAL: Self = Self {
        stdout_bytes: limits::INPUT_BYTES,
        time: None,
    };
    /// For a program that asks a server a question with a short answer.
    pub const QUERY: Self = Self::seconds(30);
    /// For a program that downloads a repository, a chart or a file.
    pub const DOWNLOAD: Self = Self::seconds(180);

    const fn seconds(seconds: u64) -> Self {
        Self {
            time: Some(Duration::from_secs(seconds)),
            ..Self::LOCAL
        }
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
}

/// A command for a program on `PATH`, which can't read our standard input.
pub fn command(program: &str) -> Command {
    let mut command = Command::new(program);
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
    let (child, stdout, stderr) = RunningProgram::spawn(command).map_err(cant_run)?;

    // Both pipes are read at once, or the program could fill one while we wait on the other.
    let stdout = in_thread(move || read_start(stdout, limits.stdout_bytes as u64 + 1));
    let stderr = in_thread(move || read_start_and_drain(stderr));
    let (stdout, stderr) = (stdout.map_err(cant_run)?, stderr.map_err(cant_run)?);

    let time = limits.time.unwrap_or(Duration::MAX);
    let stdout = stdout.recv_timeout(time);
    let stdout = stdout.map_err(|_| ProgramError::TimedOut(time))?;
    let stdout = stdout.map_err(cant_run)?;
    if stdout.len() > limits.stdout_bytes {
        return Err(ProgramError::TooMuchOutput);
    }
    let status = child.wait().map_err(cant_run)?;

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

    #[test]
    fn a_program_that_does_not_end_is_killed() {
        let result = run(command("sleep").arg("600"), Limits::seconds(0));
        assert!(matches!(result, Err(ProgramError::TimedOut(_))));
    }

    #[test]
    fn a_program_that_never_stops_printing_is_killed() {
        let limits = Limits {
            stdout_bytes: 100,
            time: None,
        };
        let result = run(&mut command("yes"), limits);
        assert!(matches!(result, Err(ProgramError::TooMuchOutput)));
    }
}
