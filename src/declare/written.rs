//! A declaration's text, before and after it is parsed.

use crate::finding::{Code, Finding, Span};
use crate::limits;

/// The value of one key, in an annotation or in the settings file.
pub struct RawValue<'a> {
    /// How messages name the object, or the objects, that the value is for.
    pub owner: &'a str,
    pub text: &'a str,
    pub span: Span,
    /// Whether the value is for all the objects that a glob in the settings file matches.
    pub under_glob: bool,
}

/// A value, the words that gave it, and the annotation that they stand in.
#[derive(Clone, Debug)]
pub struct Written<T> {
    pub value: T,
    pub text: String,
    pub span: Span,
}

impl RawValue<'_> {
    pub fn written<T>(&self, text: &str, value: T) -> Written<T> {
        Written {
            value,
            text: text.to_owned(),
            span: self.span.clone(),
        }
    }

    /// The error for a value that is too long to be read.
    pub fn oversize(&self) -> Option<Finding> {
        if self.text.len() <= limits::DECLARATION_BYTES {
            return None;
        }
        let limit = limits::DECLARATION_BYTES >> 10;
        let message = format!(
            "{} has a declaration past the limit of {limit} KiB",
            self.owner
        );
        let finding = Finding::error(Code::Limit, message).at(self.span.start());
        Some(finding.help("use a glob or a selector"))
    }
}
