//! Compares URLs, and reports a failed fetch without their credentials.

use std::io;
use std::time::Duration;

use crate::render::context::{Gap, GapKind};
use crate::system::http;
use crate::system::program::ProgramError;

/// What all spellings of one git repository share.
///
/// Argo CD drops case, spaces and `.git`. We also drop the scheme, the user and a default port, so
/// that a clone over SSH stands for an Application's HTTPS.
pub fn identity(url: &str) -> String {
    let url = url.trim().to_lowercase();
    let (host, path) = match url.split_once("://") {
        Some((scheme, rest)) => {
            let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
            let default_port = match scheme {
                "https" => ":443",
                "http" => ":80",
                _ => ":22",
            };
            (host.strip_suffix(default_port).unwrap_or(host), path)
        }
        None => url.split_once([':', '/']).unwrap_or((&url, "")),
    };
    let host = host.rsplit_once('@').map_or(host, |(_user, host)| host);
    let path = path.trim_matches('/');
    format!("{host}/{}", path.strip_suffix(".git").unwrap_or(path))
}

pub fn is_http(text: &str) -> bool {
    text.split_once("://").is_some_and(|(scheme, _)| {
        scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https")
    })
}

/// Drops the user and password of each URL in a text, and each parameter but a revision.
pub fn without_credentials(text: &str) -> String {
    let words: Vec<String> = text.split(' ').map(word_without_credentials).collect();
    words.join(" ")
}

fn word_without_credentials(word: &str) -> String {
    let (scheme, rest) = match word.find("://") {
        Some(offset) => word.split_at(offset + 3),
        None => ("", word),
    };
    let rest = match rest.rsplit_once('@') {
        // A password may hold a `/`. Without a `:`, an `@` after one belongs to the path.
        Some((user, after))
            if !after.starts_with("sha256:")
                && (user.contains(':') || !scheme.is_empty() && !user.contains('/')) =>
        {
            after
        }
        _ => rest,
    };
    let Some((address, query)) = rest.split_once('?') else {
        return format!("{scheme}{rest}");
    };
    let revision = query
        .split('&')
        .find(|pair| pair.starts_with("ref=") || pair.starts_with("version="));
    match revision {
        Some(revision) => format!("{scheme}{address}?{revision}"),
        None => format!("{scheme}{address}"),
    }
}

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

impl From<http::Error> for Cause {
    fn from(error: http::Error) -> Self {
        match error {
            http::Error::BodyExceedsLimit(bytes) => ProgramError::TooLarge(bytes).into(),
            http::Error::StatusCode(code) => Self::Failed(format!("the server answers {code}")),
            other => Self::Failed(other.to_string()),
        }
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
            *reason = without_credentials(reason);
        }
        Self {
            subject: without_credentials(subject),
            cause,
        }
    }

    pub fn is_offline(&self) -> bool {
        matches!(self.cause, Cause::Offline)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_repository_are_equal() {
        for url in [
            " https://Example.com/Org/repo.git/ ",
            "https://me:secret@example.com:443/org/repo",
            "git@example.com:org/repo.git",
            "ssh://git@example.com:22/org/repo",
            "example.com/org/repo",
        ] {
            assert_eq!(identity(url), "example.com/org/repo");
        }
        assert_ne!(identity("http://a:81/x"), identity("http://a:82/x"));
        assert_eq!(identity("file:///srv/repo.git"), identity("/srv/repo"));
    }

    #[test]
    fn credentials_are_not_shown() {
        let cases = [
            ("at 'https://me:a/b@c@x.io/r'", "at 'https://x.io/r'"),
            ("https://token@x.io/r?key=a&ref=v1", "https://x.io/r?ref=v1"),
            ("me:secret@x.io/charts", "x.io/charts"),
            ("git@x.io:org/r", "git@x.io:org/r"),
            ("https://x.io/r@1/a.yaml", "https://x.io/r@1/a.yaml"),
        ];
        for (text, shown) in cases {
            assert_eq!(without_credentials(text), shown);
        }
    }
}
