//! Proves that a splice changed what it was meant to, and nothing else.

use serde_json::Value as Json;

use super::parse::{Detail, parse};
use super::splice::{Edit, splice};
use super::split::split;
use super::tree::Document;
use crate::finding::Text;

/// The edited text of a document, unless reading it again gives anything but the intended objects.
pub fn checked_splice(document: &Document, edits: &[Edit]) -> Option<String> {
    let text = Text::new("", splice(document, edits)?);
    let reads_as = |before: &Document, detail: Detail| {
        let after = parse(&text, 0..text.body.len(), detail).ok()?;
        (after.document.root().to_json() == intended(before, edits)?).then_some(())
    };
    // Opaque parts are compared as text. Where a spelt-out alias makes that differ, compare their values.
    reads_as(document, Detail::Lean).or_else(|| {
        reads_as(&parse(&document.text, document.range.clone(), Detail::Whole).ok()?.document, Detail::Whole)
    })?;
    let pieces =
        |body: &str| split(body).documents.iter().filter(|range| !body[(*range).clone()].trim().is_empty()).count();
    (pieces(&text.body) == pieces(document.source())).then(|| text.body.clone())
}

/// The edits made to the document's value, with no regard to its text.
pub fn intended(document: &Document, edits: &[Edit]) -> Option<Json> {
    let mut root = document.root().to_json();
    for edit in edits {
        for change in &edit.changes {
            let mut value = match edit.item {
                Some(item) => root.get_mut("items")?.get_mut(item)?,
                None => &mut root,
            };
            for key in change.map {
                value = value.as_object_mut()?.entry(*key).or_insert(Json::Null);
                if value.is_null() {
                    *value = Json::Object(serde_json::Map::new());
                }
            }
            match &change.value {
                Some(text) => value.as_object_mut()?.insert(change.key.to_owned(), text.as_str().into()),
                None => value.as_object_mut()?.remove(change.key),
            };
        }
    }
    Some(root)
}
