//! Holds skimming, in the reader and in the verifier, against a reading of the whole document.

use super::edit::Edit;
use super::parse::{Parsed, parse, parse_all};
use super::stream::split;
use super::tree::Detail;
use super::verify::{checked_splice, is_intended};
use crate::finding::Text;

/// Panics if skimming changes what a document reads as, or lets a wrong edit pass.
pub fn cross_check(body: &str, detail: Detail, edit: &Edit) {
    let text = Text::new("fuzz", body.to_owned());
    let as_json = |parsed: &Parsed| parsed.document.root().to_json();
    for range in split(body).documents {
        let skimmed = parse(&text, range.clone(), detail).ok();
        let whole = parse(&text, range, Detail::Whole).ok();
        assert_eq!(
            skimmed.as_ref().map(as_json),
            whole.as_ref().map(as_json),
            "skimming changes the reading of {body:?}"
        );

        let (Some(skimmed), Some(whole)) = (skimmed, whole) else {
            continue;
        };
        let Ok(edited) = checked_splice(&skimmed.document, edit) else {
            continue;
        };
        let is_right = parse_all(&edited, Detail::Whole)
            .is_ok_and(|after| is_intended(whole.document.root(), edit, after.root()));
        assert!(is_right, "a wrong edit of {body:?} passes");
    }
}
