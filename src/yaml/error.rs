//! Why a document can't be read or edited, and the messages about that. None quotes the text, which
//! could be secret.

use std::sync::Arc;

use super::tree::Document;
use crate::finding::{Code, Finding, Span, Text};
use crate::limits;

#[derive(Debug, thiserror::Error)]
#[error("{kind}")]
pub struct ParseError {
    /// A place in the whole text, not in the document.
    pub offset: usize,
    pub kind: ParseErrorKind,
}

#[derive(Debug, thiserror::Error)]
pub enum ParseErrorKind {
    #[error("{0}")]
    Syntax(&'static str),
    #[error("values are nested deeper than the limit of {} levels", limits::DEPTH)]
    TooDeep,
    #[error("the input holds more than the limit of {} values", limits::VALUES)]
    TooManyValues,
    #[error("YAML aliases expand to more than the limit of {} MiB", limits::ALIAS_BYTES >> 20)]
    AliasesTooLarge,
}

impl ParseError {
    pub(super) fn syntax(offset: usize, message: &'static str) -> Self {
        Self {
            offset,
            kind: ParseErrorKind::Syntax(message),
        }
    }

    pub(super) fn long_key(offset: usize) -> Self {
        let message = "a key of more than 1,024 characters needs a `? ` before it";
        Self::syntax(offset, message)
    }

    /// Whether the text is at fault, and not its size.
    pub fn is_syntax(&self) -> bool {
        matches!(self.kind, ParseErrorKind::Syntax(_))
    }
}

#[derive(Debug, thiserror::Error)]
pub enum EditError {
    #[error("the list has no such item")]
    NoSuchItem,
    #[error("the key can't be added, because its parent is not a mapping")]
    NoMapping,
    #[error("nothing would be left of the document")]
    NothingLeft,
    #[error("two changes touch the same text")]
    Overlap,
    #[error("a key to remove is written too many times")]
    TooManyRounds,
    #[error("the edited text can't be read: {0}")]
    Unreadable(#[from] ParseError),
    #[error("the edited text does not read as intended")]
    NotAsIntended,
    #[error("the edit would change the number of documents")]
    SplitsDifferently,
}

const BARE_CR_HELP: &str =
    "the lines end in a bare carriage return; save the file with LF or CRLF line ends";

pub fn parse_error(text: &Arc<Text>, error: &ParseError) -> Finding {
    let span = Span::point(text, error.offset);
    if !error.is_syntax() {
        return Finding::error(Code::Limit, error.to_string())
            .at(span)
            .help("simplify or split this document");
    }
    Finding::error(Code::Syntax, format!("invalid YAML: {error}"))
        .at(span)
        .help(syntax_help(&text.body, error.offset))
}

/// Guesses at the cause of a syntax error. The parser often notices one a line late, so the line
/// before is looked at too.
fn syntax_help(body: &str, offset: usize) -> &'static str {
    let offset = body.floor_char_boundary(offset);
    let line_start = body[..offset].rfind('\n').map_or(0, |newline| newline + 1);
    let line = first_line(&body[line_start..]);
    let previous = body[..line_start].rsplit('\n').nth(1).unwrap_or_default();
    let indentation = &line[..line.len() - line.trim_start().len()];
    let either_starts_with = |start: &str| line.starts_with(start) || previous.starts_with(start);
    let conflict_markers = ["<<<<<<<", "=======", ">>>>>>>"];

    if indentation.contains('\t') {
        "this line is indented with a tab; YAML takes only spaces"
    } else if line.contains('\u{a0}') || previous.contains('\u{a0}') {
        "there is a no-break space here; use a plain one"
    } else if either_starts_with("```") {
        "remove the Markdown fence around the YAML"
    } else if line.contains('\0') {
        "the file holds NUL bytes; if it is UTF-16, save it as UTF-8"
    } else if conflict_markers.into_iter().any(either_starts_with) {
        "resolve the merge conflict here"
    } else if line.contains("{{") {
        "this looks like a Helm template; give the chart's directory instead"
    } else if either_starts_with("%") {
        "Argo CD takes no `%` directives; remove the line"
    } else {
        "check the indentation and the quotes of this line and of the one before"
    }
}

fn first_line(text: &str) -> &str {
    text.split('\n').next().unwrap_or_default()
}

pub fn invalid_encoding(text: &Arc<Text>, offset: usize) -> Finding {
    Finding::error(Code::Encoding, format!("{} is not valid UTF-8", text.name))
        .at(Span::point(text, offset))
        .help("save the file as UTF-8")
}

pub fn invalid_separator(text: &Arc<Text>, offset: usize) -> Finding {
    let line = first_line(&text.body[offset..]).trim_end();
    let help = if line.contains('\r') {
        BARE_CR_HELP
    } else {
        "put `---` on a line of its own"
    };
    let message = "invalid document separator: only a comment may follow `---`";
    Finding::error(Code::Syntax, message)
        .at(Span::point(text, offset))
        .help(help)
}

pub fn invalid_json_stream(text: &Arc<Text>, offset: usize) -> Finding {
    let message = "invalid JSON: a stream that starts with two JSON objects must hold nothing else";
    Finding::error(Code::Syntax, message)
        .at(Span::point(text, offset))
        .help("fix the JSON here, or put `---` between all the documents")
}

/// Text that follows the end of a document, with no separator before it.
pub fn trailing_text(document: &Document, offset: usize) -> Finding {
    let span = Span::point(&document.text, offset);
    let source = document.source();
    let has_bare_cr = source.contains('\r') && !source.contains("\r\n");
    if has_bare_cr {
        let message = "Argo CD would read only the first document here";
        return Finding::error(Code::Syntax, message)
            .at(span)
            .help(BARE_CR_HELP);
    }
    let message = "Argo CD ignores this text, because the document before it has ended";
    Finding::warning(Code::IgnoredText, message)
        .at(span)
        .help("put `---` before it, or fix its indentation")
}

/// The error for too many objects. It also serves for a stream with far too many documents, which
/// is refused before any is parsed.
pub fn too_many_objects() -> Finding {
    let limit = limits::OBJECTS;
    let message = format!("the input holds more than the limit of {limit} objects");
    Finding::error(Code::Limit, message).help("split it into several Applications")
}
