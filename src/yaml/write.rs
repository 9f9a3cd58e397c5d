//! Writes files out again as one stream, with the edited documents in place of the old.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::Arc;

use super::stream::{json_values, looks_like_json, mark_long_keys};
use super::tree::Document;
use crate::finding::Text;

/// A text, and those of its documents that hold something.
pub struct File {
    pub text: Arc<Text>,
    pub documents: Vec<Arc<Document>>,
}

/// One file comes out as it went in, but for the edits. Several are joined into one YAML stream.
///
/// `edited` has an element for each document of each file, in order: its new text, if it has one.
pub fn write_files(
    files: &[File],
    edited: &[Option<Arc<Text>>],
    out: &mut dyn Write,
) -> io::Result<()> {
    let is_joined = files.len() > 1;
    let mut edited = edited.iter();
    for (position, file) in files.iter().enumerate() {
        let body = file.text.body.as_str();
        let has_long_keys = file.documents.iter().any(|document| document.has_long_keys);
        let marks_long_keys = has_long_keys && (is_joined || json_values(body).error.is_some());
        let mut sources = Vec::with_capacity(file.documents.len());
        for document in &file.documents {
            let source = match edited.next() {
                Some(Some(new_text)) => new_text.body.as_str(),
                _ => document.source(),
            };
            // Go reads a stream as YAML unless all of it is JSON.
            if marks_long_keys && document.has_long_keys {
                sources.push(Cow::Owned(mark_long_keys(source)));
            } else {
                sources.push(Cow::Borrowed(source));
            }
        }

        // Go takes JSON objects side by side only in a stream that holds nothing else, and older
        // releases of it read no YAML after a first `{`.
        if is_joined && looks_like_json(body) {
            write_with_separators(&sources, out)?;
            continue;
        }
        if position > 0 && !body.starts_with("---") {
            out.write_all(b"---\n")?;
        }
        write_in_place(file, &sources, out)?;
        if is_joined && !body.is_empty() && !body.ends_with('\n') {
            out.write_all(b"\n")?;
        }
    }
    Ok(())
}

/// Writes each document after a `---` of its own, and nothing of what stood between them.
fn write_with_separators(sources: &[Cow<str>], out: &mut dyn Write) -> io::Result<()> {
    for source in sources {
        write!(out, "---\n{source}")?;
        if !source.ends_with('\n') {
            out.write_all(b"\n")?;
        }
    }
    Ok(())
}

/// Writes each document with all that stands round it in the file.
fn write_in_place(file: &File, sources: &[Cow<str>], out: &mut dyn Write) -> io::Result<()> {
    let body = file.text.body.as_bytes();
    let mut copied_to = 0;
    for (document, source) in file.documents.iter().zip(sources) {
        out.write_all(&body[copied_to..document.range.start])?;
        out.write_all(source.as_bytes())?;
        copied_to = document.range.end;
    }
    out.write_all(&body[copied_to..])
}
