//! The files that may be edited, as they were read, and places in them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::secrets::{lines_of, secret_lines};
use crate::finding::Span;
use crate::yaml::splice::{Segment, path_to, value_at};
use crate::yaml::{self, Document, Value};

const BOM: &str = "\u{feff}";

pub struct SourceFile {
    /// A real path.
    pub path: PathBuf,
    /// The byte-order mark, or nothing.
    pub mark: &'static str,
    pub body: String,
    pub documents: Vec<Document>,
    line_starts: Vec<usize>,
    secret_lines: BTreeSet<usize>,
}

/// A value in a file.
#[derive(Clone)]
pub struct Place {
    pub file: Rc<SourceFile>,
    pub document: usize,
    pub path: Vec<Segment>,
}

#[derive(Default)]
pub struct Sources {
    files: BTreeMap<PathBuf, Option<Rc<SourceFile>>>,
}

impl Sources {
    /// `None` if the file can't be edited in its own bytes, as when it is in UTF-16.
    pub fn read(&mut self, real: &Path) -> Option<Rc<SourceFile>> {
        let entry = self.files.entry(real.to_owned());
        let file = entry.or_insert_with(|| SourceFile::read(real).map(Rc::new));
        file.clone()
    }
}

impl SourceFile {
    fn read(path: &Path) -> Option<Self> {
        // A pipe can't be read twice.
        if !path.is_file() {
            return None;
        }
        let text = fs::read_to_string(path).ok()?;
        let mark = if text.starts_with(BOM) { BOM } else { "" };
        let body = text[mark.len()..].to_owned();
        let documents = yaml::read_whole(String::new(), body.clone().into()).ok()?;
        // The reader respells some text, and its offsets are then not the file's.
        let is_respelt = |document: &Document| document.root().span().text().body != body;
        if documents.first().is_some_and(is_respelt) {
            return None;
        }
        let breaks = memchr::memchr_iter(b'\n', body.as_bytes());
        Some(Self {
            path: path.to_owned(),
            mark,
            line_starts: [0].into_iter().chain(breaks.map(|at| at + 1)).collect(),
            secret_lines: secret_lines(&documents),
            body,
            documents,
        })
    }

    /// Where a span starts. It goes by line and column, which hold for a patch in a string too.
    pub fn offset(&self, span: &Span) -> Option<usize> {
        let line = *self.line_starts.get(span.line() - 1)?;
        let (column, _) = self.body[line..].char_indices().nth(span.column() - 1)?;
        Some(line + column)
    }
}

impl Place {
    /// The innermost entry or item that holds an offset.
    pub fn at(file: &Rc<SourceFile>, offset: usize) -> Option<Self> {
        let documents = &file.documents;
        let after = documents.partition_point(|document| document.range().start <= offset);
        let document = after.checked_sub(1)?;
        Some(Self {
            file: Rc::clone(file),
            document,
            path: path_to(documents[document].root(), offset),
        })
    }

    pub fn value(&self) -> Option<Value<'_>> {
        value_at(self.file.documents[self.document].root(), &self.path)
    }

    pub fn join(&self, keys: &[&str]) -> Self {
        let mut place = self.clone();
        place.path.extend(keys.iter().map(|key| Segment::key(key)));
        place
    }

    /// The place that holds this one, so many levels up.
    pub fn up(&self, levels: usize) -> Self {
        let mut place = self.clone();
        place.path.truncate(self.path.len().saturating_sub(levels));
        place
    }

    /// Tells documents apart.
    pub fn document_key(&self) -> (PathBuf, usize) {
        (self.file.path.clone(), self.document)
    }

    /// Whether a diff of it would show a Secret's value. A diff needs one line of context.
    pub fn is_near_secret(&self) -> bool {
        let Some(value) = self.value() else {
            return false;
        };
        let (first, last) = lines_of(&value.span()).into_inner();
        let mut near = self
            .file
            .secret_lines
            .range(first.saturating_sub(1)..=last + 1);
        near.next().is_some()
    }
}
