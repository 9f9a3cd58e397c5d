//! From the bytes of a file to the places of its documents.

use std::ops::Range;
use std::sync::Arc;

use super::decode::decode;
use super::messages;
use super::respell::respell_json_documents;
use super::split::{Split, split};
use crate::finding::{Finding, Text};

/// YAML or JSON that is decoded and split, but not yet parsed.
pub struct Stream {
    text: Arc<Text>,
    first_invalid: Option<usize>,
    split: Split,
}

impl Stream {
    /// The name is what messages call it.
    pub fn new(name: String, bytes: Vec<u8>) -> Self {
        let decoded = decode(bytes);
        let mut body = decoded.body;
        let mut parts = split(&body);
        if let Some(respelt) = respell_json_documents(&body, &parts.documents) {
            // The documents have moved.
            body = respelt;
            parts = split(&body);
        }
        Self {
            text: Text::new(name, body),
            first_invalid: decoded.first_invalid,
            split: parts,
        }
    }

    pub fn text(&self) -> &Arc<Text> {
        &self.text
    }

    /// The error for bytes that were not valid. They have become U+FFFD, so reading can go on.
    pub fn encoding_error(&self) -> Option<Finding> {
        let offset = self.first_invalid?;
        Some(messages::invalid_encoding(&self.text, offset))
    }

    /// The documents up to where splitting failed, if it did.
    pub fn unchecked_ranges(&self) -> &[Range<usize>] {
        &self.split.documents
    }

    pub fn has_bad_separator(&self) -> bool {
        !self.split.bad_separators.is_empty()
    }

    /// Where the documents are in the text. There are none if the stream is refused as a whole.
    pub fn document_ranges(&self, findings: &mut Vec<Finding>) -> &[Range<usize>] {
        if self.split.is_too_long() {
            findings.push(messages::too_many_objects());
            return &[];
        }
        if let Some(offset) = self.split.bad_json {
            findings.push(messages::invalid_json_stream(&self.text, offset));
            return &[];
        }
        for &offset in &self.split.bad_separators {
            findings.push(messages::invalid_separator(&self.text, offset));
        }
        &self.split.documents
    }
}
