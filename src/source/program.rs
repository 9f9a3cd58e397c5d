//! Runs Helm or Kustomize for a render, and reports a failure as a finding.

use std::io;
use std::process::Command;

use super::files::{Files, too_large};
use crate::finding::{Code, Fallible, Finding};
use crate::system::program::{self, Limits, ProgramError};

/// Returns the program's stdout, which counts against the input limit. A failure has the program's
/// own message as its note.
///
/// Messages show `title` in place of the command line, whose values may be passwords.
pub fn run(title: &str, command: &mut Command, files: &mut Files) -> Fallible<Vec<u8>> {
    tracing::info!("running {title}");
    let limits = Limits {
        stdout_bytes: files.bytes_left(),
        time: None,
    };
    let output = program::run(command, limits).map_err(|error| to_finding(title, error))?;
    for line in output.stderr.lines() {
        tracing::info!("{}: {line}", command.get_program().display());
    }
    files.count_bytes(output.stdout.len());
    Ok(output.stdout)
}

fn to_finding(title: &str, error: ProgramError) -> Box<Finding> {
    let finding = Finding::error(Code::Renderer, error.to_string());
    match error {
        ProgramError::TooMuchOutput => too_large(&format!("the output of {title}")),
        ProgramError::CantRun { program, source } if source.kind() == io::ErrorKind::NotFound => {
            finding
                .help(format!("install {program}, and put it on PATH"))
                .into()
        }
        ProgramError::CantRun { .. } | ProgramError::TimedOut(_) => finding
            .help("check the program, and the settings that it is given")
            .into(),
        ProgramError::Failed { status, stderr, .. } => {
            let mut finding = Finding::error(Code::Renderer, format!("{title} failed ({status})"));
            if !stderr.is_empty() {
                finding = finding.note(stderr);
            }
            if status.code().is_none() {
                finding = finding.help("it was killed; it may have run out of memory");
            }
            finding.into()
        }
    }
}
