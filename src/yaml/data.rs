//! Reads structured data in one way, whether it is the YAML of a file or the JSON of a cluster, and
//! turns YAML into the JSON that Go would make of it.

use std::borrow::Cow;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, IntoDeserializer, Visitor};
use serde_json::{Error, Value as Json};

use super::read::reread_part;
use super::tree::{Entry, NodeKind, Value};

/// A YAML or JSON value. Asked for what it doesn't have, it gives nothing.
pub trait Data<'a>: Copy {
    /// The text of a scalar that is not null. In YAML, `1.10` keeps its zero.
    fn scalar(self) -> Option<Cow<'a, str>>;
    fn field(self, key: &str) -> Option<Self>;
    fn fields(self) -> Vec<(Cow<'a, str>, Self)>;
    /// `None` for anything but a list.
    fn list(self) -> Option<Vec<Self>>;
    fn is_mapping(self) -> bool;
    fn is_nothing(self) -> bool;
    fn json(self) -> Json;
}

impl<'a> Data<'a> for Value<'a> {
    fn scalar(self) -> Option<Cow<'a, str>> {
        self.text().filter(|_| !self.is_null()).map(Cow::Borrowed)
    }

    fn field(self, key: &str) -> Option<Self> {
        self.get(key)
    }

    fn fields(self) -> Vec<(Cow<'a, str>, Self)> {
        let entries = self.entries().into_iter();
        entries.map(|entry| (entry.name(), entry.value)).collect()
    }

    fn list(self) -> Option<Vec<Self>> {
        self.is_list().then(|| self.items().collect())
    }

    fn is_mapping(self) -> bool {
        self.is_map()
    }

    fn is_nothing(self) -> bool {
        self.is_null()
    }

    fn json(self) -> Json {
        self.to_json()
    }
}

impl<'a> Data<'a> for &'a Json {
    fn scalar(self) -> Option<Cow<'a, str>> {
        match self {
            Json::String(text) => Some(text.into()),
            Json::Bool(_) | Json::Number(_) => Some(self.to_string().into()),
            _ => None,
        }
    }

    fn field(self, key: &str) -> Option<Self> {
        self.get(key)
    }

    fn fields(self) -> Vec<(Cow<'a, str>, Self)> {
        let entries = self.as_object().into_iter().flatten();
        entries.map(|(key, value)| (key.into(), value)).collect()
    }

    fn list(self) -> Option<Vec<Self>> {
        Some(self.as_array()?.iter().collect())
    }

    fn is_mapping(self) -> bool {
        self.is_object()
    }

    fn is_nothing(self) -> bool {
        self.is_null()
    }

    fn json(self) -> Json {
        self.clone()
    }
}

/// JSON whose strings are still those of its text. The controller parses thousands of large apps.
#[cfg(feature = "cluster")]
impl<'a> Data<'a> for &'a serde_json_borrow::Value<'a> {
    fn scalar(self) -> Option<Cow<'a, str>> {
        match self.as_str() {
            Some(text) => Some(text.into()),
            None => (self.is_bool() || self.is_number()).then(|| self.json().to_string().into()),
        }
    }

    fn field(self, key: &str) -> Option<Self> {
        self.as_object()?.get(key)
    }

    fn fields(self) -> Vec<(Cow<'a, str>, Self)> {
        let entries = self.iter_object().into_iter().flatten();
        entries.map(|(key, value)| (key.into(), value)).collect()
    }

    fn list(self) -> Option<Vec<Self>> {
        Some(self.as_array()?.iter().collect())
    }

    fn is_mapping(self) -> bool {
        self.is_object()
    }

    fn is_nothing(self) -> bool {
        self.is_null()
    }

    fn json(self) -> Json {
        self.into()
    }
}

/// Every value at a path of keys joined by dots, where a list stands for its items.
///
/// Keys have no case, as when Go reads a struct. Helm and Kustomize read their files so.
pub fn find_ignoring_case<'a, D: Data<'a>>(root: D, path: &str) -> Vec<D> {
    let mut values = vec![root];
    for key in path.split('.') {
        let mut children = Vec::new();
        for (name, value) in values.into_iter().flat_map(D::fields) {
            if is_same_key(&name, key) && !value.is_nothing() {
                children.extend(value.list().unwrap_or_else(|| vec![value]));
            }
        }
        values = children;
    }
    values
}

/// Compares keys as Go does for a struct: in upper case, so that `ſ` is an `s`.
pub fn is_same_key(one: &str, other: &str) -> bool {
    let fold = |c: char| c.to_uppercase().flat_map(char::to_lowercase);
    one.chars().flat_map(fold).eq(other.chars().flat_map(fold))
}

/// Reads a type that derives `Deserialize` with `#[serde(default)]`, and never fails: a field of
/// the wrong type reads as empty, so one odd object can't stop the work on the others.
///
/// An `Option` is for a mapping, and is `None` for anything else. A field that is renamed to
/// `$self` reads the mapping of its struct once more.
pub fn read_leniently<'a, T: DeserializeOwned + Default>(data: impl Data<'a>) -> T {
    T::deserialize(Lenient(data)).unwrap_or_default()
}

struct Lenient<D>(D);

impl<'a, 'de, D: Data<'a>> IntoDeserializer<'de, Error> for Lenient<D> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'a, 'de, D: Data<'a>> Deserializer<'de> for Lenient<D> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.0.json().deserialize_any(visitor)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_bool(self.0.json() == true)
    }

    /// A tool that passed the object on may have made a number text, or `1.0`.
    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let number = self.0.scalar().and_then(|text| text.parse::<f64>().ok());
        visitor.visit_i64(number.unwrap_or(0.0) as i64)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_str(&self.0.scalar().unwrap_or_default())
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.0.is_mapping() {
            visitor.visit_some(self)
        } else {
            visitor.visit_none()
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let items = self.0.list().unwrap_or_default();
        visitor.visit_seq(SeqDeserializer::new(items.into_iter().map(Lenient)))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let entries = self.0.fields().into_iter();
        visitor.visit_map(MapDeserializer::new(
            entries.map(|(key, value)| (key, Lenient(value))),
        ))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let entries = fields.iter().filter_map(|&key| {
            let value = if key == "$self" {
                self.0
            } else {
                self.0.field(key)?
            };
            Some((key, Lenient(value)))
        });
        visitor.visit_map(MapDeserializer::new(entries))
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i128 u8 u16 u32 u64 u128 f32 f64 char str bytes byte_buf unit unit_struct
        newtype_struct tuple tuple_struct enum identifier ignored_any
    }
}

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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::finding::Text;
    use crate::yaml::{Detail, parse};

    #[derive(Debug, Default, PartialEq, serde::Deserialize)]
    #[serde(default)]
    struct Sample {
        text: String,
        switch: bool,
        number: i64,
        list: Vec<String>,
        inner: Option<Box<Sample>>,
        any: Json,
    }

    #[test]
    fn a_field_of_the_wrong_type_is_empty_and_spoils_no_other() {
        let data = json!({"text": [1], "switch": "true", "number": "7", "list": {}, "inner": 1});
        let expected = Sample {
            number: 7,
            ..Sample::default()
        };
        assert_eq!(read_leniently::<Sample>(&data), expected);
    }

    #[test]
    fn yaml_keeps_the_text_of_a_number_and_the_value_of_what_was_skimmed() {
        let body = "text: 1.10\nany:\n  data:\n    name: hello\n";
        let text = Text::new("", body.to_owned());
        let parsed = parse(&text, 0..body.len(), Detail::Skim(&["data"])).unwrap();
        let sample: Sample = read_leniently(parsed.document.root());
        assert_eq!(sample.text, "1.10");
        assert_eq!(sample.any, json!({"data": {"name": "hello"}}));
    }
}
