//! The user's files: as they were read, as drafts in memory, and the writing of all of them or
//! none.
//!
//! No diff may show the lines that hold a Secret's values, even as context.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::finding::{Code, Fallible, Finding, Span};
use crate::k8s::kind::LAST_APPLIED;
use crate::system::cleanup;
use crate::system::replace::stage;
use crate::yaml::splice::{Segment, path_to, value_at};
use crate::yaml::{self, Document, EditError, Value};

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

/// The lines that hold the values of Secrets, counted from 0.
fn secret_lines(documents: &[Document]) -> BTreeSet<usize> {
    let mut lines = BTreeSet::new();
    for root in documents.iter().map(Document::root) {
        let mut values = root.all("secretGenerator.literals");
        for object in root.all("items").into_iter().chain([root]) {
            values.extend(secret_values(object));
        }
        let mut patches = root.all("patches.patch");
        patches.extend(root.all("patchesStrategicMerge"));
        let patches_secret = |patch: &Value| {
            let text = patch.text().unwrap_or_default();
            text.contains("stringData") || text.contains("/data") || text.contains("kind: Secret")
        };
        values.extend(patches.into_iter().filter(patches_secret));
        for value in values {
            lines.extend(lines_of(&value.span()));
        }
    }
    lines
}

fn secret_values(object: Value<'_>) -> Vec<Value<'_>> {
    if object.text_at("kind") != Some("Secret") {
        return Vec::new();
    }
    let mut values = Vec::new();
    for map in ["data", "stringData"]
        .iter()
        .filter_map(|key| object.get(key))
    {
        values.extend(map.entries().iter().map(|entry| entry.value));
    }
    let annotations = object.at("metadata.annotations");
    values.extend(annotations.and_then(|map| map.get(LAST_APPLIED)));
    values
}

/// The lines of a span, counted from 0.
fn lines_of(span: &Span) -> RangeInclusive<usize> {
    let first = span.line() - 1;
    first..=first + span.quote().trim_end().matches('\n').count()
}

#[derive(Clone, PartialEq, Eq)]
pub struct FileChange {
    /// A real path, so a link to the file stays a link.
    pub path: PathBuf,
    /// `None` for a new file.
    pub old: Option<String>,
    pub new: String,
}

impl FileChange {
    /// The lines of the old text and of the new that no output may show, counted from 0.
    pub fn secret_lines(&self) -> [BTreeSet<usize>; 2] {
        [self.old.as_deref().unwrap_or_default(), &self.new].map(|text| {
            let documents = crate::yaml::read_whole(String::new(), text.into());
            secret_lines(&documents.unwrap_or_default())
        })
    }
}

#[derive(Default)]
pub struct Draft {
    files: BTreeMap<PathBuf, EditedFile>,
}

struct EditedFile {
    source: Rc<SourceFile>,
    /// The new text of documents, by their position.
    documents: BTreeMap<usize, String>,
}

impl Draft {
    /// Edits the document of a place, as earlier edits left it. A failure changes nothing.
    pub fn edit(
        &mut self,
        place: &Place,
        edit: impl FnOnce(&str) -> Result<String, EditError>,
    ) -> Result<(), EditError> {
        let source = &place.file;
        let file = self.files.entry(source.path.clone());
        let file = file.or_insert_with(|| EditedFile {
            source: Rc::clone(source),
            documents: BTreeMap::new(),
        });
        let edited = match file.documents.get(&place.document) {
            Some(text) => edit(text)?,
            None => edit(&source.body[source.documents[place.document].range()])?,
        };
        file.documents.insert(place.document, edited);
        Ok(())
    }

    pub fn into_changes(self) -> Vec<FileChange> {
        let mut changes = Vec::new();
        for (path, EditedFile { source, documents }) in self.files {
            let mut new = source.mark.to_owned();
            let mut copied_to = 0;
            for (position, text) in documents {
                let range = source.documents[position].range();
                new.extend([&source.body[copied_to..range.start], &text]);
                copied_to = range.end;
            }
            new += &source.body[copied_to..];
            let old = format!("{}{}", source.mark, source.body);
            if new != old {
                let old = Some(old);
                changes.push(FileChange { path, old, new });
            }
        }
        changes
    }
}

/// Each file is first written in full beside its place, and then they are all renamed. If a rename
/// fails, those before it are undone. Ctrl-C takes effect afterwards.
pub fn write_files(changes: &[FileChange]) -> Fallible<()> {
    cleanup::without_interruption(|| stage_and_rename(changes))
}

fn stage_and_rename(changes: &[FileChange]) -> Fallible<()> {
    let mut staged = Vec::new();
    for change in changes {
        let file = check_unchanged(change).and_then(|()| stage(&change.path, &change.new));
        staged.push(file.map_err(|error| failed(&change.path, &error, &[]))?);
    }
    for (position, (change, file)) in changes.iter().zip(staged).enumerate() {
        if let Err(error) = file.persist(&change.path) {
            let done = changes[..position].iter();
            let stuck: Vec<&FileChange> = done.filter(|done| undo(done).is_err()).collect();
            return Err(failed(&change.path, &error.error, &stuck));
        }
    }
    Ok(())
}

fn check_unchanged(change: &FileChange) -> io::Result<()> {
    let now = match fs::read_to_string(&change.path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        result => Some(result?),
    };
    if now != change.old {
        return Err(io::Error::other("it has changed since it was read"));
    }
    // A rename would replace a read-only file, so that is checked here.
    if now.is_some() && fs::metadata(&change.path)?.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    Ok(())
}

fn undo(change: &FileChange) -> io::Result<()> {
    match &change.old {
        Some(old) => Ok(stage(&change.path, old)?.persist(&change.path)?),
        None => fs::remove_file(&change.path),
    }
}

fn failed(path: &Path, error: &io::Error, stuck: &[&FileChange]) -> Box<Finding> {
    let message = format!("can't write {}: {error}", path.display());
    let mut finding = Finding::error(Code::NotMigrated, message);
    if stuck.is_empty() {
        finding = finding.note("no file has changed");
    }
    for change in stuck {
        let path = change.path.display();
        finding = finding.note(format!(
            "{path} has its new text, which could not be undone"
        ));
    }
    let help = match error.kind() {
        io::ErrorKind::NotFound => "create its directory, or name a file in one that exists",
        _ => "fix that, and run this again",
    };
    finding.help(help).into()
}
