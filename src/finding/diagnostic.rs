//! One error, warning or note, with the places and objects that it is about.

use super::code::Code;
use super::object_key::ObjectKey;
use super::span::Span;
use super::words;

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

/// An object that a finding is about.
#[derive(Clone, Debug)]
pub struct Affected {
    pub key: ObjectKey,
    /// The other object or the reference that is involved, as messages name it.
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
    pub objects: Vec<Affected>,
}

impl Finding {
    pub fn new(severity: Severity, code: Code, message: impl Into<String>) -> Self {
        Self {
            severity,
            code,
            message: message.into(),
            labels: Vec::new(),
            notes: Vec::new(),
            help: Vec::new(),
            objects: Vec::new(),
        }
    }

    pub fn error(code: Code, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, message)
    }

    pub fn warning(code: Code, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, message)
    }

    /// Points at a place, if there is one.
    pub fn at(self, span: impl Into<Option<Span>>) -> Self {
        self.label(span, None, "")
    }

    /// Points at one item of a list.
    pub fn at_item(self, span: impl Into<Option<Span>>, item: &str) -> Self {
        self.label(span, Some(item), "")
    }

    pub fn label(
        mut self,
        span: impl Into<Option<Span>>,
        focus: Option<&str>,
        text: impl Into<String>,
    ) -> Self {
        if let Some(span) = span.into() {
            self.labels.push(Label {
                span,
                focus: focus.map(str::to_owned),
                text: text.into(),
            });
        }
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

    pub fn about(mut self, key: ObjectKey, other: impl Into<Option<String>>) -> Self {
        self.objects.push(Affected {
            key,
            other: other.into(),
        });
        self
    }

    /// What `strict` does: a warning becomes an error.
    pub fn make_strict(&mut self) {
        if self.severity == Severity::Warning {
            self.severity = Severity::Error;
            let note = "`strict` makes this warning an error";
            self.notes.push(note.to_owned());
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// The result of a step that stops at its first fault.
pub type Fallible<T> = Result<T, Box<Finding>>;

/// Errors first, and within each severity by file and line.
pub fn sort_findings(findings: &mut [Finding]) {
    findings.sort_by_cached_key(|finding| {
        let span = finding.labels.first().map(|label| &label.span);
        let place = span.map(|span| (span.file().to_owned(), span.line()));
        (finding.severity, place)
    });
}

pub fn has_errors(findings: &[Finding]) -> bool {
    findings.iter().any(Finding::is_error)
}
