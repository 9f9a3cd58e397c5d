//! Patches and the text that they apply to, values written on one line, and paths that outlast
//! edits to other parts of a document.

use std::ops::Range;

use crate::finding::Text;
use crate::yaml::error::EditError;
use crate::yaml::parse::parse_all;
use crate::yaml::scalar::{MAX_KEY_LENGTH, break_length, is_break, quoted};
use crate::yaml::tree::{Detail, Document, Entry, NodeKind, ScalarForm, Value};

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
        let source = document.source().as_bytes();
        let first_break = memchr::memchr2(b'\n', b'\r', source).unwrap_or(source.len());
        let newline = match source[first_break..] {
            [b'\r', b'\n', ..] | [b'\r', b'\r', b'\n', ..] => "\r\n",
            [b'\r', ..] => "\r",
            _ => "\n",
        };
        Self {
            body: &document.text.body[..document.range.end],
            start: document.range.start,
            newline,
        }
    }

    /// The patched text of the document. Insertions at one offset keep their order.
    pub fn apply(&self, mut patches: Vec<Patch>) -> Result<String, EditError> {
        patches.sort_by_key(|patch| (patch.range.start, patch.range.end));
        let added: usize = patches.iter().map(|patch| patch.text.len()).sum();
        let mut out = String::with_capacity(self.body.len() - self.start + added);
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
        let old_text = self.body[start..end].trim_end_matches(|c| c == ' ' || is_break(c));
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
        if self.body[..offset].ends_with(is_break) {
            return Patch::insert(offset, lines);
        }
        // The document has no final line break, and gets none.
        Patch::insert(offset, format!("{}{}", self.newline, lines.trim_end()))
    }

    pub fn line_start(&self, offset: usize) -> usize {
        let before = &self.body[self.start..offset];
        self.start + before.trim_end_matches(|c| !is_break(c)).len()
    }

    /// The offset after the line break of the line in which something ends.
    pub fn line_end(&self, end: usize) -> usize {
        if self.body[..end].ends_with(is_break) {
            return end;
        }
        match self.body[end..].find(is_break) {
            Some(length) => end + length + break_length(self.body, end + length),
            None => self.body.len(),
        }
    }
}

/// Where a value is written, or else the alias that stands for it.
pub fn written_range(value: Value) -> Range<usize> {
    value.document.nodes[value.via.unwrap_or(value.id)].range()
}

/// The key is quoted, so that JSON stays JSON. The value is YAML already.
pub fn flow_pair(key: &str, value: &str) -> String {
    let key = quoted(key);
    let mark = if key.len() > MAX_KEY_LENGTH { "? " } else { "" };
    format!("{mark}{key}: {value}")
}

pub fn flow_map(pairs: &[String]) -> String {
    format!("{{{}}}", pairs.join(", "))
}

/// A value on one line, with no alias left in it.
pub fn flow_text(value: Value) -> String {
    let text = value.text().unwrap_or_default();
    match value.node().kind {
        NodeKind::Map { .. } => {
            let mut pairs = Vec::new();
            for entry in value.entries() {
                pairs.push(flow_pair(&entry.name(), &flow_text(entry.value)));
            }
            flow_map(&pairs)
        }
        NodeKind::Seq { .. } => {
            let items: Vec<String> = value.items().map(flow_text).collect();
            format!("[{}]", items.join(", "))
        }
        NodeKind::Scalar {
            form: ScalarForm::Binary,
            ..
        } => format!("!!binary {}", quoted(text)),
        NodeKind::Scalar {
            form: ScalarForm::Float,
            ..
        } => format!("!!float {}", quoted(text)),
        _ if value.resolved().is_none() => quoted(text),
        _ if text.is_empty() => "null".to_owned(),
        // A null, boolean or number keeps its spelling, such as `0644`.
        _ => text.to_owned(),
    }
}

/// One segment of a path: from a collection to one of its values.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Segment {
    Key(String),
    Item(usize),
}

impl Segment {
    pub fn key(name: &str) -> Self {
        Self::Key(name.to_owned())
    }

    pub fn is_key(&self, name: &str) -> bool {
        matches!(self, Self::Key(key) if key == name)
    }
}

/// The text of one document.
pub fn parse_text(text: &str) -> Result<Document, EditError> {
    Ok(parse_all(&Text::new("", text.to_owned()), Detail::Whole)?)
}

pub fn value_at<'a>(root: Value<'a>, path: &[Segment]) -> Option<Value<'a>> {
    path.iter().try_fold(root, |value, step| match step {
        Segment::Key(key) => value.get(key),
        Segment::Item(position) => value.items().nth(*position),
    })
}

/// The entry at a path, unless it is written elsewhere and only an alias leads to it.
pub(super) fn entry_at<'a>(root: Value<'a>, path: &[Segment]) -> Option<Entry<'a>> {
    let (Segment::Key(key), parent) = path.split_last()? else {
        return None;
    };
    let entry = value_at(root, parent)?.entry(key)?;
    entry.map.via.is_none().then_some(entry)
}

/// The path of the innermost entry or item in whose text an offset lies.
pub fn path_to(root: Value, offset: usize) -> Vec<Segment> {
    let mut path = Vec::new();
    let mut value = root;
    while value.via.is_none() {
        let holds_offset = |entry: &Entry| {
            (written_range(entry.key).start..written_range(entry.value).end).contains(&offset)
        };
        let mut items = value.items().enumerate();
        if let Some(entry) = value.written_entries().find(holds_offset) {
            path.push(Segment::key(&entry.name()));
            value = entry.value;
        } else if let Some((position, item)) =
            items.find(|(_, item)| written_range(*item).contains(&offset))
        {
            path.push(Segment::Item(position));
            value = item;
        } else {
            break;
        }
    }
    path
}
