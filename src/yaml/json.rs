//! Turns a YAML value into the JSON that Go would make of it.

use serde_json::Value as Json;

use super::node::NodeKind;
use super::read::reread_part;
use super::tree::{Entry, Value};

/// What differs between the two conversions.
#[derive(Clone, Copy)]
struct Conversion {
    key: fn(&Entry) -> String,
    skimmed: fn(Value) -> Json,
}

impl Value<'_> {
    /// What Go reads, with the keys of each mapping sorted. A mapping that was skimmed is parsed
    /// now. It is null only if it passes the parser's limits.
    pub fn to_json(self) -> Json {
        self.convert(Conversion {
            key: |entry| entry.name().into_owned(),
            skimmed: |value| reread_part(value).map_or(Json::Null, |part| part.root().to_json()),
        })
    }

    /// What generated names are hashed from, so it must never change. Use it for nothing else.
    ///
    /// Unlike in `to_json`, a key that is a number is not rounded as Go rounds it, and a skimmed
    /// mapping stands as its source text.
    pub fn to_hash_input(self) -> Json {
        self.convert(Conversion {
            key: |entry| match entry.key.resolved() {
                Some(other) => other.to_string(),
                None => entry.name().into_owned(),
            },
            skimmed: |value| value.source().into(),
        })
    }

    fn convert(self, how: Conversion) -> Json {
        match self.node().kind {
            NodeKind::Map { .. } => {
                let mut map = serde_json::Map::new();
                self.visit_entries(&mut |entry| {
                    map.insert((how.key)(&entry), entry.value.convert(how));
                });
                // Costs nothing, unless some dependency switches on serde_json's `preserve_order`.
                map.sort_keys();
                map.into()
            }
            NodeKind::Seq { .. } => self.items().map(|item| item.convert(how)).collect(),
            NodeKind::Opaque => (how.skimmed)(self),
            _ => self.resolved().unwrap_or_else(|| self.text().into()),
        }
    }
}
