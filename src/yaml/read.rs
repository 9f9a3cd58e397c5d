//! Parses documents within the limits of a run, and reports those that can't be read.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::error::{self, ParseError, ParseErrorKind};
use super::parse::{Parsed, parse, parse_whole};
use super::stream::Stream;
use super::tree::{Detail, Document, NodeKind, Value};
use crate::finding::{Finding, Severity, Text};
use crate::limits;

/// The documents of a file such as the settings: nothing is opaque, and any finding is an error.
pub fn read_whole(name: String, bytes: Vec<u8>) -> Result<Vec<Document>, Vec<Finding>> {
    let stream = Stream::new(name, bytes);
    let mut findings = Vec::new();
    if let Some(finding) = stream.encoding_error() {
        findings.push(finding);
    }
    let budget = Budget::default();
    let results = stream
        .document_ranges(&mut findings)
        .iter()
        .filter_map(|range| budget.parse(stream.text(), range.clone(), Detail::Whole));
    let documents = collect_documents(stream.text(), results, &mut findings);
    if findings.is_empty() {
        return Ok(documents);
    }
    for finding in &mut findings {
        finding.severity = Severity::Error;
    }
    Err(findings)
}

/// Keeps the documents that hold something, and reports what could not be read.
pub fn collect_documents(
    text: &Arc<Text>,
    results: impl IntoIterator<Item = Result<Parsed, ParseError>>,
    findings: &mut Vec<Finding>,
) -> Vec<Document> {
    let mut documents = Vec::new();
    for result in results {
        let parsed = match result {
            Ok(parsed) => parsed,
            Err(error) => {
                findings.push(error::parse_error(text, &error));
                continue;
            }
        };
        if let Some(offset) = parsed.trailing_text {
            findings.push(error::trailing_text(&parsed.document, offset));
        }
        if !parsed.document.root().is_null() {
            documents.push(parsed.document);
        }
    }
    documents
}

/// A skimmed document parsed again, with nothing opaque. `None` if nothing was, or if the whole of
/// it passes a limit; the opaque parts then have to stand as their source text.
pub fn reread_whole(document: &Document) -> Option<Document> {
    if !document.has_opaque_parts {
        return None;
    }
    parse_whole(document).ok()
}

/// An opaque mapping parsed by itself. `None` for any other value, and for one that can't be.
pub fn reread_part(value: Value) -> Option<Document> {
    let NodeKind::Opaque = value.node().kind else {
        return None;
    };
    let parsed = parse(&value.document.text, value.node().range(), Detail::Whole).ok()?;
    parsed.trailing_text.is_none().then_some(parsed.document)
}

/// What a run has used so far. The counters are atomic because documents are read side by side.
#[derive(Default)]
pub struct Budget {
    alias_bytes: AtomicUsize,
    values: AtomicUsize,
    is_exhausted: AtomicBool,
}

impl Budget {
    /// Parses a document. Once one has passed a limit, the rest give `None`.
    pub fn parse(
        &self,
        text: &Arc<Text>,
        range: Range<usize>,
        detail: Detail,
    ) -> Option<Result<Parsed, ParseError>> {
        if self.is_exhausted.load(Relaxed) {
            return None;
        }
        let result = parse(text, range, detail).and_then(|parsed| self.charge(parsed));
        if let Err(error) = &result
            && let ParseErrorKind::AliasesTooLarge | ParseErrorKind::TooManyValues = error.kind
        {
            // Several threads may pass the limit at once. Only the first reports it.
            let was_exhausted = self.is_exhausted.swap(true, Relaxed);
            if was_exhausted {
                return None;
            }
        }
        Some(result)
    }

    fn charge(&self, mut parsed: Parsed) -> Result<Parsed, ParseError> {
        parsed.document.shrink_to_fit();
        let offset = parsed.document.range.start;
        if add(&self.alias_bytes, parsed.alias_bytes) > limits::ALIAS_BYTES {
            let kind = ParseErrorKind::AliasesTooLarge;
            return Err(ParseError { offset, kind });
        }
        if add(&self.values, parsed.document.nodes.len()) > limits::VALUES {
            let kind = ParseErrorKind::TooManyValues;
            return Err(ParseError { offset, kind });
        }
        Ok(parsed)
    }
}

/// Adds to a counter, and returns the new total.
fn add(counter: &AtomicUsize, amount: usize) -> usize {
    counter.fetch_add(amount, Relaxed) + amount
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_has_sorted_keys_whatever_their_order_in_the_text() {
        let documents = read_whole(String::new(), "b: [{z: 1, x: 2}]\na: 3\n".into()).unwrap();
        let json = documents[0].root().to_json();
        assert_eq!(json.to_string(), r#"{"a":3,"b":[{"x":2,"z":1}]}"#);
    }
}
