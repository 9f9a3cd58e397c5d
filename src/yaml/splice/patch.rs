//! Patches, and the lines and columns of the text that they apply to.

use std::ops::Range;

use crate::yaml::error::EditError;
use crate::yaml::tree::{Document, Value};

/// A range of the text, and what takes its place.
pub struct Patch {
    pub range: Range<usize>,
    pub text: String,
}

impl Patch {
    pub fn insert(offset: usize, text: String) -> Self {
        let range = offset..offset;
        Self { range, text }
    }

    pub fn delete(range: Range<usize>) -> Self {
        let text = String::new();
        Self { range, text }
    }
}

/// The text of a document.
pub struct Source<'a> {
    /// The stream up to the document's end, so that the offsets of nodes apply to it.
    pub body: &'a str,
    /// Where the document starts in `body`.
    start: usize,
    /// The line break of the document's first line, which new lines get too.
    pub newline: &'static str,
}

impl<'a> Source<'a> {
    pub fn new(document: &'a Document) -> Self {
        let is_crlf = document
            .source()
            .split_once('\n')
            .is_some_and(|(first_line, _)| first_line.ends_with('\r'));
        Self {
            body: &document.text.body[..document.range.end],
            start: document.range.start,
            newline: if is_crlf { "\r\n" } else { "\n" },
        }
    }

    /// The patched text of the document. Insertions at one offset keep their order.
    pub fn apply(&self, mut patches: Vec<Patch>) -> Result<String, EditError> {
        patches.sort_by_key(|patch| (patch.range.start, patch.range.end));
        let mut out = String::new();
        let mut copied_to = self.start;
        for patch in patches {
            let unchanged = self.body.get(copied_to..patch.range.start);
            out.push_str(unchanged.ok_or(EditError::Overlap)?);
            out.push_str(&patch.text);
            copied_to = patch.range.end;
        }
        out.push_str(self.body.get(copied_to..).ok_or(EditError::Overlap)?);
        Ok(out)
    }

    /// Puts other text in the place of a value.
    pub fn replace(&self, value: Value, text: &str) -> Patch {
        let Range { start, end } = written_range(value);
        // A block scalar takes in its last line break, which must stay.
        let old_text = self.body[start..end].trim_end_matches(['\r', '\n', ' ']);
        // An empty value stands right after its colon.
        let text = if self.body[..start].ends_with(':') {
            format!(" {text}")
        } else {
            text.to_owned()
        };
        let range = start..start + old_text.len();
        Patch { range, text }
    }

    /// Puts whole lines after the line in which something ends.
    pub fn insert_lines_after(&self, end: usize, lines: String) -> Patch {
        let offset = self.line_end(end);
        if self.body[..offset].ends_with('\n') {
            return Patch::insert(offset, lines);
        }
        // The document has no final line break, and gets none.
        Patch::insert(offset, format!("{}{}", self.newline, lines.trim_end()))
    }

    pub fn line_start(&self, offset: usize) -> usize {
        match self.body[..offset].rfind(['\n', '\r']) {
            Some(line_break) => self.start.max(line_break + 1),
            None => self.start,
        }
    }

    /// The offset after the line break of the line in which something ends.
    pub fn line_end(&self, end: usize) -> usize {
        if self.body[..end].ends_with('\n') {
            return end;
        }
        match self.body[end..].find('\n') {
            Some(length) => end + length + 1,
            None => self.body.len(),
        }
    }
}

/// Where a value is written, or else the alias that stands for it.
pub fn written_range(value: Value) -> Range<usize> {
    value.document.nodes[value.via.unwrap_or(value.id)].range()
}
