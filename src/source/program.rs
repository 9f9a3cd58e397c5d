//! Runs Helm or Kustomize, without a shell.

use std::io::{self, Read};
use std::process::{Command, Stdio};

use super::Files;
use crate::finding::{Code, Fallible, Finding};

/// Bytes of a program's stderr that are kept.
const MESSAGE_BYTES: u64 = 64 << 10;

/// Its stdout, which counts against the input limit. A failure has the program's own message as its note.
///
/// Only `what` is shown of the command line, since values on it may be passwords.
pub fn run(what: &str, command: &mut Command, files: &mut Files) -> Fallible<Vec<u8>> {
    tracing::info!("running {what}");
    let program = command.get_program().to_string_lossy().into_owned();
    let cant_run = |error: io::Error| {
        let finding = Finding::error(Code::Renderer, format!("can't run {program}: {error}"));
        match error.kind() {
            io::ErrorKind::NotFound => {
                finding.help(format!("install {program}, and put it on PATH"))
            }
            _ => finding.help("check the program, and the settings that it is given"),
        }
    };
    let mut child = command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(cant_run)?;
    let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
    let message = std::thread::Builder::new().spawn(|| stderr.map(head));
    let output = stdout.map_or(Ok(Vec::new()), |stdout| {
        files.take(&format!("the output of {what}"), stdout, 0)
    });
    if output.is_err() {
        child.kill().ok();
    }
    let (status, output) = (child.wait().map_err(cant_run)?, output?);
    let message = message
        .map_err(cant_run)?
        .join()
        .ok()
        .flatten()
        .unwrap_or_default();
    if status.success() {
        message
            .lines()
            .for_each(|line| tracing::info!("{program}: {line}"));
        return Ok(output);
    }
    let mut finding = Finding::error(Code::Renderer, format!("{what} failed ({status})"));
    finding
        .notes
        .extend(Some(message).filter(|message| !message.is_empty()));
    if status.code().is_none() {
        finding = finding.help("it was killed; it may have run out of memory");
    }
    Err(finding.into())
}

/// Reads to the end, so that the program never waits for us.
fn head(mut stderr: impl Read) -> String {
    let mut bytes = Vec::new();
    stderr
        .by_ref()
        .take(MESSAGE_BYTES)
        .read_to_end(&mut bytes)
        .ok();
    io::copy(&mut stderr, &mut io::sink()).ok();
    String::from_utf8_lossy(&bytes).trim().to_owned()
}
