//! Runs Helm or Kustomize, without a shell.

use std::io::{self, Read};
use std::process::{Command, ExitStatus};

use super::cleanup::RunningProgram;
use super::files::Files;
use crate::finding::{Code, Fallible, Finding};

/// Bytes of a program's stderr that are kept.
const MESSAGE_BYTES: u64 = 64 << 10;

/// Returns its stdout, which counts against the input limit. A failure has the program's own
/// message as its note.
///
/// Only `title` is shown of the command line, since values on it may be passwords.
pub fn run(title: &str, command: &mut Command, files: &mut Files) -> Fallible<Vec<u8>> {
    let _span = tracing::info_span!("program", command = title).entered();
    tracing::info!("running {title}");
    let program = command.get_program().to_string_lossy().into_owned();
    let (child, stdout, stderr) =
        RunningProgram::spawn(command).map_err(|error| cant_run(&program, &error))?;

    // Both pipes are read at once, or the program could fill one while we wait on the other.
    let stderr_reader = std::thread::Builder::new().spawn(|| read_message(stderr));
    let output = files.read_stream(&format!("the output of {title}"), stdout)?;
    let status = child.wait().map_err(|error| cant_run(&program, &error))?;
    let stderr_reader = stderr_reader.map_err(|error| cant_run(&program, &error))?;
    let message = stderr_reader.join().unwrap_or_default();

    if !status.success() {
        return Err(failed(title, status, message).into());
    }
    for line in message.lines() {
        tracing::info!("{program}: {line}");
    }
    Ok(output)
}

/// Keeps the start, but reads to the end, so that the program never waits for us.
fn read_message(mut stderr: impl Read) -> String {
    let mut bytes = Vec::new();
    stderr
        .by_ref()
        .take(MESSAGE_BYTES)
        .read_to_end(&mut bytes)
        .ok();
    io::copy(&mut stderr, &mut io::sink()).ok();
    String::from_utf8_lossy(&bytes).trim().to_owned()
}

fn cant_run(program: &str, error: &io::Error) -> Finding {
    let finding = Finding::error(Code::Renderer, format!("can't run {program}: {error}"));
    match error.kind() {
        io::ErrorKind::NotFound => finding.help(format!("install {program}, and put it on PATH")),
        _ => finding.help("check the program, and the settings that it is given"),
    }
}

fn failed(title: &str, status: ExitStatus, message: String) -> Finding {
    let mut finding = Finding::error(Code::Renderer, format!("{title} failed ({status})"));
    if !message.is_empty() {
        finding = finding.note(message);
    }
    if status.code().is_none() {
        finding = finding.help("it was killed; it may have run out of memory");
    }
    finding
}
