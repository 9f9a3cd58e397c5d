//! Splits a stream into documents where Kubernetes' Go decoder does.

use std::ops::Range;

use super::json;
use crate::limits;

/// Some documents are empty, or hold only a comment.
pub const MOST_DOCUMENTS: usize = 2 * limits::OBJECTS;

#[derive(Default)]
pub struct Split {
    pub documents: Vec<Range<usize>>,
    /// Lines that start with `---` and go on with something other than a comment. Go refuses them.
    pub bad_separators: Vec<usize>,
    /// Where a stream of JSON objects stops being JSON. After two such objects Go no longer tries YAML.
    pub bad_json: Option<usize>,
}

impl Split {
    /// Whether there are far more documents than there may be objects, in which case not all are listed.
    pub fn is_too_long(&self) -> bool {
        self.documents.len().max(self.bad_separators.len()) > MOST_DOCUMENTS
    }
}

pub fn split(body: &str) -> Split {
    let mut split = Split::default();
    let mut from = 0;
    if body.trim_start().starts_with('{') {
        let (values, error) = json::values(body);
        from = values.last().map_or(0, |value| value.end);
        split.documents = values;
        if error.is_none() || split.documents.len() > 1 {
            split.bad_json = error.map(|_| body.len() - body[from..].trim_start().len());
            return split;
        }
    }
    let first = body.starts_with("---").then_some(0);
    let later = memchr::memmem::find_iter(body.as_bytes(), "\n---").map(|at| at + 1);
    for line in first.into_iter().chain(later) {
        if split.is_too_long() {
            break;
        }
        let end = body[line..]
            .find('\n')
            .map_or(body.len(), |at| line + at + 1);
        let rest = body[line + 3..end].trim();
        if !rest.is_empty() && !rest.starts_with('#') {
            split.bad_separators.push(line);
        }
        split
            .documents
            .extend(Some(from..line).filter(|range| !range.is_empty()));
        from = end;
    }
    split
        .documents
        .extend(Some(from..body.len()).filter(|range| !range.is_empty()));
    split
}

/// The body with each of its JSON documents respelt for a YAML parser, or `None` where none needs it.
pub fn respell(body: &str, documents: &[Range<usize>]) -> Option<String> {
    let (mut out, mut from) = (String::new(), 0);
    for range in documents {
        let source = &body[range.clone()];
        if source.trim_start().starts_with('{')
            && let Some(respelt) = json::respell(source)
            && json::values(source).1.is_none()
        {
            out.push_str(&body[from..range.start]);
            out.push_str(&respelt);
            from = range.end;
        }
    }
    (from > 0).then(|| out + &body[from..])
}
