//! Holds the shortcuts of the reader and of the verifier against a reading of the whole document.

use serde_json::Value as Json;

use super::parse::{Detail, parse};
use super::skim::OPAQUE_KEYS;
use super::splice::{Change, Edit};
use super::{split, verify};
use crate::finding::Text;

fn without_opaque(value: Json) -> Json {
    match value {
        Json::Object(map) => {
            let kept = map
                .into_iter()
                .filter(|(key, _)| !OPAQUE_KEYS.iter().any(|opaque| key.contains(opaque)));
            kept.map(|(key, value)| (key, without_opaque(value)))
                .collect()
        }
        Json::Array(items) => items.into_iter().map(without_opaque).collect(),
        other => other,
    }
}

pub fn cross_check(body: &str) {
    let text = Text::new("fuzz", body.to_owned());
    for range in split::split(body).documents {
        let [lean, whole] =
            [Detail::Lean, Detail::Whole].map(|detail| parse(&text, range.clone(), detail).ok());
        let [one, other] = [&lean, &whole].map(|parsed| {
            parsed
                .as_ref()
                .map(|parsed| without_opaque(parsed.document.root().to_json()))
        });
        assert_eq!(one, other, "skimming changes the reading of {body:?}");
        let Some((lean, whole)) = lean.zip(whole) else {
            continue;
        };

        let changes = vec![
            Change::annotate("b", "é\n".to_owned()),
            Change::rename("n".to_owned()),
            Change::remove_from_spec("dependsOn"),
        ];
        let edits = [Edit {
            item: None,
            changes,
        }];
        if let Some(edited) = verify::checked_splice(&lean.document, &edits) {
            let edited = Text::new("edited", edited);
            let after = parse(&edited, 0..edited.body.len(), Detail::Whole);
            let is_right = after.is_ok_and(|after| {
                verify::is_intended(whole.document.root(), &edits, after.document.root())
            });
            assert!(is_right, "a wrong edit of {body:?} passes");
        }
    }
}
