//! Turns what the parser gives into documents and findings.

use std::sync::Arc;

use super::budget::Budget;
use super::error::ParseError;
use super::messages;
use super::node::NodeKind;
use super::parse::{Parsed, parse, parse_whole};
use super::stream::Stream;
use super::tree::{Detail, Document, Value};
use crate::finding::{Finding, Severity, Text};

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
                findings.push(messages::parse_error(text, &error));
                continue;
            }
        };
        if let Some(offset) = parsed.trailing_text {
            findings.push(messages::trailing_text(&parsed.document, offset));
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
