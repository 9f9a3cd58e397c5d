//! Why something could not be fetched.

use std::io;
use std::time::Duration;

use super::url;
use crate::source::gap::{Gap, GapKind};
use crate::system::program::ProgramError;

/// Why a fetch failed. No URL in its message has credentials.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{subject} {cause}")]
pub struct FetchError {
    subject: String,
    cause: Cause,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Cause {
    #[error("was not fetched")]
    Offline,
    #[error("could not be fetched: {0}")]
    Failed(String),
    #[error("could not be fetched in {} s", .0.as_secs())]
    TimedOut(Duration),
}

impl From<io::Error> for Cause {
    fn from(error: io::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

impl From<ProgramError> for Cause {
    fn from(error: ProgramError) -> Self {
        match &error {
            ProgramError::TimedOut(time) => Self::TimedOut(*time),
            ProgramError::Failed { stderr, .. } if !stderr.is_empty() => {
                Self::Failed(error_line(stderr).to_owned())
            }
            _ => Self::Failed(error.to_string()),
        }
    }
}

/// The first line of a program's stderr that states an error, or else the last line.
fn error_line(stderr: &str) -> &str {
    for line in stderr.lines() {
        for mark in ["fatal: ", "Error: ", "error: "] {
            if let Some(reason) = line.strip_prefix(mark) {
                return reason.trim();
            }
        }
    }
    stderr.lines().next_back().unwrap_or_default()
}

impl FetchError {
    pub fn new(subject: &str, mut cause: Cause) -> Self {
        if let Cause::Failed(reason) = &mut cause {
            *reason = url::without_credentials(reason);
        }
        Self {
            subject: url::without_credentials(subject),
            cause,
        }
    }

    pub fn into_gap(self, kind: GapKind) -> Gap {
        let mut help = match self.cause {
            Cause::Offline => "run once without `--offline`",
            _ => "check the address, the version, and your credentials",
        }
        .to_owned();
        if matches!(kind, GapKind::Repository { .. }) {
            help.push_str(", or name a checkout with `--repo URL=PATH`");
        }
        Gap::new(kind, self.to_string()).help(help)
    }
}
