//! Applies an edit in rounds: aliases are spelt out, then keys are removed, then keys are set.

use super::patch::Source;
use super::remove::remove_keys;
use super::set::set_keys;
use super::target::find_targets;
use super::unshare::unshare_aliases;
use crate::finding::Text;
use crate::yaml::edit::Edit;
use crate::yaml::error::EditError;
use crate::yaml::parse::parse_all;
use crate::yaml::tree::Document;

/// How often a key may be written, or merged in, and still be removed.
const MAX_ROUNDS: usize = 16;

/// The edited text, which the caller must verify.
pub fn splice(original: &Document, edit: &Edit) -> Result<String, EditError> {
    let mut reparsed: Option<Document> = None;
    for _ in 0..MAX_ROUNDS {
        let document = reparsed.as_ref().unwrap_or(original);
        let source = Source::new(document);
        let targets = find_targets(document, edit)?;

        // Each sort of patch needs the positions that the one before leaves, so the text is parsed
        // again in between. Few documents need the first two sorts.
        let mut patches = unshare_aliases(document, &targets);
        if patches.is_empty() {
            patches = remove_keys(&source, &targets);
        }
        if patches.is_empty() {
            return source.apply(set_keys(&source, &targets)?);
        }
        let text = Text::new("", source.apply(patches)?);
        // The earlier round's nodes go first, since a document may be large.
        drop(reparsed.take());
        reparsed = Some(parse_all(&text, original.detail)?);
    }
    Err(EditError::TooManyRounds)
}
