//! What the tool has to tell the user. Stages collect findings and go on; `report` prints them.

mod code;
mod span;
pub mod words;

pub use code::Code;
pub use span::{Span, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
    /// Advice that `plan` and `check` give. It fails nothing, even under `strict`.
    Note,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

/// A place that a finding points at.
#[derive(Clone, Debug)]
pub struct Label {
    pub span: Span,
    /// The part of the span to underline, such as one reference of a list.
    pub focus: Option<String>,
    pub text: String,
}

/// An object that a finding is about, by its index among the app's resources, and the other object involved.
#[derive(Clone, Debug)]
pub struct Subject {
    pub resource: usize,
    pub other: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub severity: Severity,
    pub code: Code,
    pub message: String,
    /// The first is the main one.
    pub labels: Vec<Label>,
    pub notes: Vec<String>,
    pub help: Vec<String>,
    pub subjects: Vec<Subject>,
}

impl Finding {
    pub fn new(severity: Severity, code: Code, message: impl Into<String>) -> Self {
        Self {
            severity,
            code,
            message: message.into(),
            labels: vec![],
            notes: vec![],
            help: vec![],
            subjects: vec![],
        }
    }

    pub fn error(code: Code, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, message)
    }

    pub fn warning(code: Code, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, message)
    }

    pub fn at(self, span: impl Into<Option<Span>>) -> Self {
        self.label(span, None, "")
    }

    pub fn label(
        mut self,
        span: impl Into<Option<Span>>,
        focus: Option<&str>,
        text: impl Into<String>,
    ) -> Self {
        let label = |span| Label {
            span,
            focus: focus.map(str::to_owned),
            text: text.into(),
        };
        self.labels.extend(span.into().map(label));
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help.push(help.into());
        self
    }

    /// Adds "did you mean" where one of the candidates is near the word.
    pub fn suggest<'a>(self, word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match words::nearest(word, candidates) {
            Some(near) => self.help(format!("did you mean `{near}`?")),
            None => self,
        }
    }

    pub fn about(mut self, resource: usize, other: impl Into<Option<String>>) -> Self {
        self.subjects.push(Subject {
            resource,
            other: other.into(),
        });
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// The result of a step that stops at its first fault.
pub type Fallible<T> = Result<T, Box<Finding>>;

pub fn has_errors(findings: &[Finding]) -> bool {
    findings.iter().any(Finding::is_error)
}
