//! Messages about text that can't be read. None quotes the text, which could be a Secret's.

use std::ops::Range;
use std::sync::Arc;

use super::parse::{Fault, Problem};
use super::{Document, InputKind, Object};
use crate::finding::{Code, Finding, Span, Text};
use crate::limits;

const BARE_CR: &str =
    "the lines end in a bare carriage return; save the file with LF or CRLF line ends";

fn has_bare_cr(text: &str) -> bool {
    text.contains('\r') && !text.contains("\r\n")
}

pub fn explain(text: &Arc<Text>, fault: Fault) -> Finding {
    let span = Span::point(text, fault.offset);
    if !matches!(fault.problem, Problem::Syntax(_)) {
        return Finding::error(Code::Limit, fault.problem.to_string())
            .at(span)
            .help("simplify or split this document");
    }
    let lines: Vec<&str> = {
        let (before, after) = text
            .body
            .split_at(text.body.floor_char_boundary(fault.offset));
        before
            .rsplit('\n')
            .take(1)
            .chain(after.split('\n').take(1))
            .chain(before.rsplit('\n').skip(1).take(1))
            .collect()
    };
    let (line, previous) = (
        lines[..2].concat(),
        lines.get(2).copied().unwrap_or_default(),
    );
    let indentation = &line[..line.len() - line.trim_start().len()];
    let marker = |line: &str| {
        ["<<<<<<<", "=======", ">>>>>>>"]
            .iter()
            .any(|marker| line.starts_with(marker))
    };
    let help = match () {
        () if indentation.contains('\t') => {
            "this line is indented with a tab; YAML takes only spaces"
        }
        () if line.contains('\u{a0}') || previous.contains('\u{a0}') => {
            "there is a no-break space here; use a plain one"
        }
        () if [&line, previous].iter().any(|line| line.starts_with("```")) => {
            "remove the Markdown fence round the YAML"
        }
        () if line.contains('\0') => "the file holds NUL bytes; if it is UTF-16, save it as UTF-8",
        () if marker(&line) || marker(previous) => "resolve the merge conflict here",
        () if line.contains("{{") => {
            "this looks like a Helm template; give the chart's directory instead"
        }
        () if line.starts_with('%') || previous.starts_with('%') => {
            "Argo CD takes no `%` directives; remove the line"
        }
        () => "check the indentation and the quotes of this line and of the one before",
    };
    Finding::error(Code::Syntax, format!("invalid YAML: {}", fault.problem))
        .at(span)
        .help(help)
}

pub fn encoding(text: &Arc<Text>, offset: usize, rules: InputKind) -> Finding {
    let message = format!("{} is not valid UTF-8", text.name);
    let finding = match rules {
        InputKind::Stream => Finding::error(Code::Encoding, message),
        _ => Finding::warning(Code::Encoding, message)
            .note("as in Argo CD, each invalid byte is read as U+FFFD"),
    };
    finding
        .at(Span::point(text, offset))
        .help("save the file as UTF-8")
}

pub fn separator(text: &Arc<Text>, offset: usize) -> Finding {
    let line = text.body[offset..]
        .split('\n')
        .next()
        .unwrap_or_default()
        .trim_end();
    Finding::error(
        Code::Syntax,
        "invalid document separator: only a comment may follow `---`",
    )
    .at(Span::point(text, offset))
    .help(if line.contains('\r') {
        BARE_CR
    } else {
        "put `---` on a line of its own"
    })
}

pub fn json_stream(text: &Arc<Text>, offset: usize) -> Finding {
    Finding::error(
        Code::Syntax,
        "invalid JSON: a stream that starts with two JSON objects must hold nothing else",
    )
    .at(Span::point(text, offset))
    .help("mend the JSON here, or put `---` between all the documents")
}

pub fn json_file(
    text: &Arc<Text>,
    (values, error): (Vec<Range<usize>>, Option<serde_json::Error>),
) -> Option<Finding> {
    let (problem, offset) = match (error, values.as_slice()) {
        (Some(error), _) => {
            let line: usize = text
                .body
                .split_inclusive('\n')
                .take(error.line().saturating_sub(1))
                .map(str::len)
                .sum();
            (error.to_string(), line + error.column().saturating_sub(1))
        }
        (None, [_]) => return None,
        (None, []) => ("the file is empty".to_owned(), 0),
        (None, [_, second, ..]) => (
            "the file holds more than one object".to_owned(),
            second.start,
        ),
    };
    let finding = Finding::error(Code::Syntax, format!("invalid JSON: {problem}"))
        .at(Span::point(text, offset));
    Some(finding.help(
        "Argo CD takes exactly one object from a .json file; mend it, or set `directory.exclude`",
    ))
}

pub fn leftover(document: &Document, offset: usize) -> Finding {
    let span = Span::point(&document.text, offset);
    if has_bare_cr(document.source()) {
        return Finding::error(
            Code::Syntax,
            "Argo CD would read only the first document here",
        )
        .at(span)
        .help(BARE_CR);
    }
    Finding::warning(
        Code::IgnoredText,
        "Argo CD ignores this text, because the document before it has ended",
    )
    .at(span)
    .help("put `---` before it, or mend its indentation")
}

/// A file that Argo CD passes over in silence, although someone wrote a declaration in it.
pub fn ignored_declaration(text: &Arc<Text>) -> Option<Finding> {
    let offset = text
        .body
        .find("argocd-dag/")
        .filter(|_| text.body.contains("apiVersion") || text.body.contains("kind"))?;
    let finding = Finding::warning(
        Code::IgnoredFile,
        format!("{} is left out: it is not a valid manifest", text.name),
    );
    Some(
        finding
            .at(Span::point(text, offset))
            .help("render that file alone to see what is wrong with it"),
    )
}

pub fn too_many_objects() -> Finding {
    Finding::error(
        Code::Limit,
        format!(
            "the input holds more than the limit of {} objects",
            limits::OBJECTS
        ),
    )
    .help("split it into several Applications")
}

pub fn refused(object: &Object) -> Finding {
    let name = format!("{}/{}", object.kind(), object.name_or_prefix());
    Finding::error(
        Code::EditRefused,
        format!("{name} can't be edited without changing something else in its document"),
    )
    .at(object.span())
    .help("write its `metadata` as plain `key: value` lines, and please report this")
}
