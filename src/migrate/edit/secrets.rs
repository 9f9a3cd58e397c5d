//! The lines of a file that hold a Secret's values. A diff must not show them, even as context.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::finding::Span;
use crate::k8s::well_known::LAST_APPLIED;
use crate::yaml::{Document, Value};

/// The lines that hold the values of Secrets, counted from 0.
pub fn secret_lines(documents: &[Document]) -> BTreeSet<usize> {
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
pub fn lines_of(span: &Span) -> RangeInclusive<usize> {
    let first = span.line() - 1;
    first..=first + span.quote().trim_end().matches('\n').count()
}
