//! Runs Helm or Kustomize for a render, within its limits.

use std::io;
use std::process::Command;

use super::files::{Files, too_large};
use crate::finding::{Code, Fallible, Finding};
use crate::limits;
use crate::system::environment;
use crate::system::program::{self, Limits, ProgramError};

/// Returns the program's stdout, which counts against the input limit. A failure has the program's
/// own message as its note, from which the values have yet to be removed.
///
/// Messages show `title` in place of the command line, whose values may be passwords.
pub fn run(title: &str, command: &mut Command, files: &mut Files) -> Fallible<Vec<u8>> {
    tracing::info!("running {title}");
    let limits = Limits {
        stdout_bytes: files.bytes_left(),
        // For one app, Argo CD's timeout or the user ends a render.
        time: environment::is_restricted().then_some(limits::RENDER_TIME),
        download: None,
    };
    let output = program::run(command, limits).map_err(|error| {
        files.note_charts(command);
        to_finding(title, error)
    })?;
    if !output.stderr.is_empty() && tracing::event_enabled!(tracing::Level::INFO) {
        files.note_charts(command);
        for line in files.vocabulary().redact(&output.stderr).lines() {
            tracing::info!("{}: {line}", command.get_program().display());
        }
    }
    files.count_bytes(output.stdout.len());
    Ok(output.stdout)
}

fn to_finding(title: &str, error: ProgramError) -> Box<Finding> {
    let finding = Finding::error(Code::Renderer, error.to_string());
    match error {
        ProgramError::TooMuchOutput | ProgramError::TooLarge(_) => {
            too_large(&format!("the output of {title}"))
        }
        ProgramError::CantRun { program, source } if source.kind() == io::ErrorKind::NotFound => {
            finding
                .help(format!("install {program}, and put it on PATH"))
                .into()
        }
        ProgramError::TimedOut(_) => {
            Finding::error(Code::Limit, format!("{title} was stopped: {error}"))
                .help("Argo CD would give up sooner; make the app simpler, or split it")
                .into()
        }
        ProgramError::CantRun { .. } => finding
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
