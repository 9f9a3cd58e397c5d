//! The `objects` block of the settings file, which annotates objects that a user can't edit.

use crate::finding::Span;

/// One entry under `objects`: annotations for the objects that a reference matches.
#[derive(Clone, Debug)]
pub struct ObjectRule {
    pub reference: String,
    pub span: Span,
    pub annotations: Vec<Annotation>,
}

/// One annotation under `objects`, with its key unprefixed. The items of a YAML list become lines
/// of the text.
#[derive(Clone, Debug)]
pub struct Annotation {
    pub key: String,
    pub text: String,
    pub span: Span,
}
