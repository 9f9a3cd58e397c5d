//! Splits a stream into documents where Argo CD's Go decoder does.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::de::IgnoredAny;

use super::line::is_break;
use crate::limits;

/// The most documents in a stream. It is more than the limit of objects, since some documents are
/// empty or hold only a comment.
const MAX_DOCUMENTS: usize = 2 * limits::OBJECTS;
const SEPARATOR: &str = "---";

#[derive(Default)]
pub struct Split {
    pub documents: Vec<Range<usize>>,
    /// Lines that start with `---` and go on with something other than a comment. Go refuses them.
    pub bad_separators: Vec<usize>,
    /// Where a stream of JSON objects stops being JSON. After two of them Go no longer tries YAML.
    pub bad_json: Option<usize>,
}

impl Split {
    /// Whether there are far too many documents, in which case not all are listed.
    pub fn is_too_long(&self) -> bool {
        self.documents.len().max(self.bad_separators.len()) > MAX_DOCUMENTS
    }

    fn push_unless_empty(&mut self, document: Range<usize>) {
        if !document.is_empty() {
            self.documents.push(document);
        }
    }
}

pub fn split(body: &str) -> Split {
    let mut split = Split::default();
    let mut document_start = 0;
    if looks_like_json(body) {
        let json = json_values(body);
        split.documents = json.values;
        if json.error.is_none() {
            return split;
        }
        document_start = split.documents.last().map_or(0, |value| value.end);
        if split.documents.len() > 1 {
            split.bad_json = Some(body.len() - body[document_start..].trim_start().len());
            return split;
        }
    }

    for line_start in separator_lines(body) {
        if split.is_too_long() {
            break;
        }
        let line_end = match body[line_start..].find('\n') {
            Some(length) => line_start + length + 1,
            None => body.len(),
        };
        let rest = body[line_start + SEPARATOR.len()..line_end].trim();
        // After a line break other than LF, Go reads on in the first line of a stream, but drops
        // the text in any other.
        if !rest.is_empty() && (!rest.starts_with('#') || rest.contains(is_break)) {
            split.bad_separators.push(line_start);
        }
        split.push_unless_empty(document_start..line_start);
        document_start = line_end;
    }
    split.push_unless_empty(document_start..body.len());
    split
}

/// How many documents of a text are not blank.
pub fn count_documents(body: &str) -> usize {
    if !looks_like_json(body) && separator_lines(body).next().is_none() {
        return usize::from(!body.trim_start().is_empty());
    }
    let documents = split(body).documents.into_iter();
    documents
        .filter(|range| !body[range.clone()].trim().is_empty())
        .count()
}

/// The offset of each line that starts with `---`.
fn separator_lines(body: &str) -> impl Iterator<Item = usize> {
    static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new("\n---"));
    let first = body.starts_with(SEPARATOR).then_some(0);
    let later = FINDER.find_iter(body.as_bytes()).map(|newline| newline + 1);
    first.into_iter().chain(later)
}

/// Whether Go tries to read this text as JSON before it tries YAML.
pub fn looks_like_json(text: &str) -> bool {
    text.trim_start().starts_with('{')
}

/// The JSON values at the start of a text.
pub struct JsonValues {
    pub values: Vec<Range<usize>>,
    /// What ended them, if it was not the end of the text.
    pub error: Option<serde_json::Error>,
}

pub fn json_values(text: &str) -> JsonValues {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let mut values = Vec::new();
    let mut error = None;
    let mut previous_end = 0;
    while values.len() <= MAX_DOCUMENTS
        && let Some(result) = stream.next()
    {
        if let Err(invalid) = result {
            error = Some(invalid);
            break;
        }
        let end = stream.byte_offset();
        let length = text[previous_end..end].trim_start().len();
        values.push(end - length..end);
        previous_end = end;
    }
    JsonValues { values, error }
}
