//! What a command has to print, and the printing of it.

use std::io::{self, BufWriter, Write};

use crate::app::Outcome;
use crate::finding::{Finding, Severity};
use crate::report;

/// How a command ended. Exit 2, for a call that is at fault, is clap's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Done,
    InputAtFault,
}

impl Status {
    pub fn of(outcome: &Outcome) -> Self {
        if outcome.failed() {
            Self::InputAtFault
        } else {
            Self::Done
        }
    }
}

/// Both texts may be styled. `anstream` strips that unless they go to a terminal, and heeds
/// `NO_COLOR`.
#[derive(PartialEq, Eq)]
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    pub status: Status,
}

impl Output {
    /// The findings that are at least this severe, and nothing on stdout yet.
    pub fn of(outcome: &Outcome, least_severe: Severity) -> Self {
        let shown = outcome
            .findings
            .iter()
            .filter(|finding| finding.severity <= least_severe);
        Self {
            stdout: String::new(),
            stderr: report::findings::text(shown),
            status: Status::of(outcome),
        }
    }

    pub fn fail(&mut self, errors: &[Finding]) {
        self.stderr += &report::findings::text(errors);
        self.status = Status::InputAtFault;
    }

    /// The findings come last, where a long view doesn't scroll them away.
    pub fn print(&self) -> io::Result<Status> {
        let mut stdout = anstream::stdout().lock();
        let printed = stdout
            .write_all(self.stdout.as_bytes())
            .and_then(|()| stdout.flush());
        let has_both = !self.stdout.is_empty() && !self.stderr.is_empty();
        let gap = if has_both { "\n" } else { "" };
        write!(anstream::stderr(), "{gap}{}", self.stderr).ok();
        let Err(error) = printed else {
            return Ok(self.status);
        };
        // A reader that leaves early, such as `head`, must not turn a failed check into a success.
        if error.kind() == io::ErrorKind::BrokenPipe && self.status != Status::Done {
            return Ok(self.status);
        }
        Err(error)
    }
}

pub fn print_manifests(outcome: Outcome) -> io::Result<Status> {
    let status = Output::of(&outcome, Severity::Warning).print()?;
    let mut stdout = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    outcome.write_manifests(&mut stdout)?;
    stdout.flush()?;
    // The process ends here, which frees it all far faster.
    std::mem::forget(outcome);
    Ok(status)
}
