//! What a command has to print, and the printing of it.

use std::io::{self, BufWriter, Write};

use clap::ValueEnum;

use crate::finding::{Finding, Severity, has_errors};
use crate::report;
use crate::waves::Outcome;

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

    /// These findings, and nothing on stdout yet. An error among them fails the command.
    pub fn of_findings(findings: &[Finding]) -> Self {
        let mut output = Self {
            stdout: String::new(),
            stderr: String::new(),
            status: Status::Done,
        };
        output.add(findings);
        output
    }

    pub fn fail(&mut self, errors: &[Finding]) {
        self.add(errors);
        self.status = Status::InputAtFault;
    }

    /// An error among them fails the command.
    pub fn add(&mut self, findings: &[Finding]) {
        self.stderr += &report::findings::text(findings);
        if has_errors(findings) {
            self.status = Status::InputAtFault;
        }
    }

    /// The findings come last, where a long view doesn't scroll them away.
    pub fn print(&self) -> io::Result<Status> {
        let printed = print_styled(&self.stdout);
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

fn print_styled(text: &str) -> io::Result<()> {
    let mut stdout = anstream::AutoStream::auto(open_stdout()?);
    if stdout.current_choice() == anstream::ColorChoice::Never {
        // Stripped beforehand, or each stretch between two styles would be a write of its own.
        let plain = anstream::adapter::strip_str(text).to_string();
        let mut stdout = stdout.into_inner();
        return stdout
            .write_all(plain.as_bytes())
            .and_then(|()| stdout.flush());
    }
    stdout.write_all(text.as_bytes())?;
    stdout.flush()
}

/// Unbuffered, and unlike `io::stdout` it reports a descriptor that is not open for writing.
#[cfg(unix)]
pub fn open_stdout() -> io::Result<std::fs::File> {
    use std::os::fd::AsFd;
    Ok(io::stdout().as_fd().try_clone_to_owned()?.into())
}

#[cfg(not(unix))]
pub fn open_stdout() -> io::Result<io::Stdout> {
    Ok(io::stdout())
}

/// Prints `--help` or `--version`, whose failure clap would pass over. Any other error ends the
/// process with exit 2.
pub fn print_usage(error: &clap::Error) -> io::Result<Status> {
    if error.use_stderr() {
        error.exit();
    }
    let output = Output {
        stdout: error.render().ansi().to_string(),
        stderr: String::new(),
        status: Status::Done,
    };
    output.print()
}

pub fn print_manifests(outcome: Outcome) -> io::Result<Status> {
    let status = Output::of(&outcome, Severity::Warning).print()?;
    let mut stdout = BufWriter::with_capacity(1 << 16, open_stdout()?);
    // Even a closed pipe is a failure here, since half of a render looks like a whole one.
    outcome
        .write_manifests(&mut stdout)
        .and_then(|()| stdout.flush())
        .map_err(|error| io::Error::other(format!("can't write the manifests: {error}")))?;
    // The process ends here, which frees it all far faster.
    std::mem::forget(outcome);
    Ok(status)
}

/// The formats of `plan`, for one app or for all.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum PlanFormat {
    Text,
    Json,
    Markdown,
}
