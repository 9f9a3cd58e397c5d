//! What a command has to print, and the printing of it.

use std::io::{self, Write};

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgMatches};

use super::Status;
use crate::finding::{Finding, Severity};
use crate::pipeline::Outcome;
use crate::report;

/// Both texts may be styled. `anstream` strips that unless they go to a terminal, and heeds `NO_COLOR`.
#[derive(PartialEq, Eq)]
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    pub status: Status,
}

impl Output {
    /// The findings that are at least this grave, and nothing on stdout yet.
    pub fn of(outcome: &Outcome, least: Severity) -> Self {
        let stderr = report::findings::text(
            outcome
                .findings
                .iter()
                .filter(|finding| finding.severity <= least),
        );
        Self {
            stdout: String::new(),
            stderr,
            status: Status::of(outcome),
        }
    }

    pub fn fail(&mut self, faults: &[Finding]) {
        self.stderr += &report::findings::text(faults);
        self.status = Status::InputAtFault;
    }

    /// The findings come last, where a long view doesn't scroll them away.
    pub fn print(&self) -> io::Result<Status> {
        let mut stdout = anstream::stdout().lock();
        let printed = stdout
            .write_all(self.stdout.as_bytes())
            .and_then(|()| stdout.flush());
        let gap = if self.stdout.is_empty() || self.stderr.is_empty() {
            ""
        } else {
            "\n"
        };
        write!(anstream::stderr(), "{gap}{}", self.stderr).ok();
        match printed {
            // A reader that leaves early, such as `head`, must not turn a failed check into a success.
            Err(error)
                if error.kind() == io::ErrorKind::BrokenPipe && self.status != Status::Done =>
            {
                Ok(self.status)
            }
            printed => printed.map(|()| self.status),
        }
    }
}

/// `-o`. The first format is the default.
pub fn argument(formats: &'static [&'static str]) -> Arg {
    let output = Arg::new("output")
        .short('o')
        .long("output")
        .value_name("FORMAT")
        .overrides_with("output");
    output
        .value_parser(PossibleValuesParser::new(formats))
        .default_value(formats[0])
        .help("What to print")
}

pub fn format(matches: &ArgMatches) -> &str {
    matches
        .get_one::<String>("output")
        .map_or("", String::as_str)
}
