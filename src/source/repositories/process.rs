//! Runs a program that talks to a server, and so may never end.

use std::io::Read;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use super::error::Cause;
use crate::limits;
use crate::source::cleanup::RunningProgram;

/// For a question with a short answer.
pub const QUERY_TIME: Duration = Duration::from_secs(30);
pub const TRANSFER_TIME: Duration = Duration::from_secs(180);

/// Returns its stdout.
pub fn run(command: &mut Command, time: Duration) -> Result<Vec<u8>, Cause> {
    let program = command.get_program().to_string_lossy().into_owned();
    let _span = tracing::info_span!("program", command = program).entered();
    let (child, stdout, stderr) = RunningProgram::spawn(command.stdin(Stdio::null()))
        .map_err(|error| Cause::Failed(format!("can't run {program}: {error}")))?;
    let stdout = read_aside(stdout)?;
    let stderr = read_aside(stderr)?;
    let Ok(output) = stdout.recv_timeout(time) else {
        return Err(Cause::TimedOut(time));
    };
    if output.len() > limits::INPUT_BYTES {
        return Err(Cause::Failed("it passes the size limit".to_owned()));
    }
    let status = child.wait()?;
    if status.success() {
        return Ok(output);
    }
    // A child of the program, such as a shared SSH connection, may keep this pipe open.
    let message = stderr
        .recv_timeout(Duration::from_secs(2))
        .unwrap_or_default();
    let reason = reason(&String::from_utf8_lossy(&message));
    Err(Cause::Failed(
        reason.unwrap_or_else(|| format!("{program} failed ({status})")),
    ))
}

fn read_aside(pipe: impl Read + Send + 'static) -> Result<Receiver<Vec<u8>>, Cause> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        let mut bytes = Vec::new();
        pipe.take(limits::INPUT_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
            .ok();
        sender.send(bytes).ok();
    })?;
    Ok(receiver)
}

/// The first line that states an error, or else the last.
fn reason(stderr: &str) -> Option<String> {
    for line in stderr.lines() {
        for mark in ["fatal: ", "Error: ", "error: "] {
            if let Some(reason) = line.strip_prefix(mark) {
                return Some(reason.trim().to_owned());
            }
        }
    }
    Some(stderr.trim().lines().next_back()?.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_does_not_end_is_ended() {
        let error = run(Command::new("sleep").arg("600"), Duration::ZERO).unwrap_err();
        assert_eq!(error.to_string(), "could not be fetched in 0 s");
    }
}
