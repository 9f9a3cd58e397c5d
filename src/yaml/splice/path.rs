//! Places in a document that outlast edits to other parts of it.

use super::patch::written_range;
use crate::finding::Text;
use crate::yaml::error::EditError;
use crate::yaml::parse::parse_all;
use crate::yaml::tree::{Detail, Document, Entry, Value};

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
