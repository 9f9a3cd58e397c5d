//! What a command has to print, and the printing of it.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use clap::ValueEnum;

use crate::diff::NewFindings;
use crate::finding::{Finding, Severity, has_errors};
use crate::repo::Reach;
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

    /// The findings of a change, for `plan`. What breaks an app fails `check`, but a plan that can
    /// be shown has done its job unless `strict` is set.
    pub fn of_changes(new: &NewFindings, is_strict: bool) -> Self {
        let mut output = Self::of_findings(&new.plain());
        let mut errors = new.findings.iter().filter(|it| it.finding.is_error());
        if !is_strict && errors.all(|it| it.reach == Reach::Broken) {
            output.status = Status::Done;
        }
        output
    }

    /// A failure, with the findings that say why there is no plan.
    pub fn without_plan(findings: &[Finding], format: PlanFormat) -> Self {
        Self {
            stdout: format.without_plan(findings),
            status: Status::InputAtFault,
            ..Self::of_findings(findings)
        }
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

impl PlanFormat {
    /// A comment on a pull request must say why it has no plan. The others leave that to stderr.
    pub fn without_plan(self, findings: &[Finding]) -> String {
        match self {
            Self::Markdown => report::plan::markdown::write(None, findings),
            Self::Text | Self::Json => String::new(),
        }
    }
}

/// The formats of `check`, for one app or for all.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum CheckFormat {
    Text,
    Json,
    Github,
}

/// What `check` has found.
pub struct Checked<'a> {
    pub findings: Vec<Finding>,
    /// What was checked, such as `3 objects`.
    pub subject: String,
    /// With `--against`, the name of the old side and how many findings it has too.
    pub old: Option<(&'a str, usize)>,
}

impl Checked<'_> {
    /// `json` writes the findings with their objects and apps.
    pub fn into_output(self, format: CheckFormat, json: impl FnOnce() -> String) -> Output {
        let stdout = match format {
            CheckFormat::Text => {
                report::findings::of_check(&self.findings, &self.subject, self.old)
            }
            CheckFormat::Json => json(),
            CheckFormat::Github => {
                report::findings::github(&self.findings, |name| Path::new(name).is_file())
            }
        };
        let status = match has_errors(&self.findings) {
            true => Status::InputAtFault,
            false => Status::Done,
        };
        let stderr = String::new();
        Output {
            stdout,
            stderr,
            status,
        }
    }

    /// The errors that kept `--against` from comparing.
    pub fn failed(findings: Vec<Finding>, format: CheckFormat) -> Output {
        let json = report::findings::json_without_app(&findings);
        let checked = Self {
            findings,
            subject: String::new(),
            old: None,
        };
        checked.into_output(format, || json)
    }
}
