//! Holds a value against Argo CD's types: what they lack is dropped, and a wrong type is refused.

use serde_json::{Map, Value as Json};

use crate::argocd::shape::{SHAPES, decode_into, field_name};
use crate::gotemplate::budget::{Fault, Outcome, Place};
use crate::gotemplate::values;
use crate::k8s::json;

/// A set as the API server stores it and the controller reads it.
pub fn set(value: Json) -> Outcome<Json> {
    Reader::new(true).read(value, &SHAPES["set"])
}

/// The metadata and spec of an Application as the controller writes them, with no empty field.
pub fn application(value: Json) -> Outcome<Json> {
    Reader::new(false).decode(value, &SHAPES["template"])
}

struct Reader {
    /// Whether to read as the API server does, which insists on required fields. Go alone doesn't.
    is_api_server: bool,
    path: Vec<String>,
}

impl Reader {
    fn new(is_api_server: bool) -> Self {
        Self {
            is_api_server,
            path: Vec::new(),
        }
    }

    /// Reads as Go does, where no API server has looked.
    fn decode(&mut self, value: Json, shape: &Json) -> Outcome<Json> {
        let mut decoded = Json::Null;
        decode_into(&mut decoded, value, shape);
        let was_api_server = std::mem::replace(&mut self.is_api_server, false);
        let value = self.read(decoded, shape);
        self.is_api_server = was_api_server;
        value
    }

    fn read(&mut self, value: Json, shape: &Json) -> Outcome<Json> {
        match (value, shape) {
            (Json::Object(map), Json::Object(fields)) => match fields.get("*") {
                Some(shape) => self.entries(map, shape),
                None => self.fields(map, fields),
            },
            (Json::Array(items), Json::Array(shape)) => {
                let items = items.into_iter().enumerate();
                items
                    .map(|(index, item)| self.inside(&index.to_string(), item, &shape[0]))
                    .collect()
            }
            // Only an item of a list gets here as null, which Go reads as an empty one.
            (Json::Null, Json::Object(_)) if !self.is_api_server => Ok(Map::new().into()),
            (Json::Null, _) if shape == "text" => Ok("".into()),
            (value, Json::Object(_)) => Err(self.wrong_type(&value, "a mapping")),
            (value, Json::Array(_)) => Err(self.wrong_type(&value, "a list")),
            (value, _) => match json::text(shape) {
                "text" if !value.is_string() => Err(self.wrong_type(&value, "text")),
                "flag" if !value.is_boolean() => Err(self.wrong_type(&value, "a boolean")),
                "integer" if !value.is_i64() => Err(self.wrong_type(&value, "a whole number")),
                "object" if !value.is_object() => Err(self.wrong_type(&value, "a mapping")),
                _ => Ok(value),
            },
        }
    }

    fn inside(&mut self, key: &str, value: Json, shape: &Json) -> Outcome<Json> {
        self.path.push(key.to_owned());
        // The API server keeps a matrix or merge within another as it is written.
        let combines = |name: &str| name == "matrix" || name == "merge";
        let is_nested = match self.path.as_slice() {
            [.., outer, list, _, inner] => {
                combines(outer) && list == "generators" && combines(inner)
            }
            _ => false,
        };
        let value = match is_nested {
            true => self.decode(value, shape)?,
            false => self.read(value, shape)?,
        };
        self.path.pop();
        Ok(value)
    }

    fn entries(&mut self, map: Map<String, Json>, shape: &Json) -> Outcome<Json> {
        let mut kept = Map::new();
        for (key, value) in map {
            if !value.is_null() {
                let value = self.inside(&key, value, shape)?;
                kept.insert(key, value);
            }
        }
        Ok(kept.into())
    }

    fn fields(&mut self, mut map: Map<String, Json>, fields: &Map<String, Json>) -> Outcome<Json> {
        let mut kept = Map::new();
        for (field, shape) in fields {
            let name = field_name(field);
            let value = map.remove(name).unwrap_or_default();
            if value.is_null() {
                if self.is_api_server && field.ends_with('!') {
                    return Err(self.fault(&format!("lacks `{name}`")));
                }
                if field.ends_with('!') && shape == "text" {
                    kept.insert(name.to_owned(), "".into());
                }
                continue;
            }
            let value = self.inside(name, value, shape)?;
            let has_fields = shape.is_object() && shape.get("*").is_none();
            if name != field || has_fields || !values::is_empty(&value) {
                kept.insert(name.to_owned(), value);
            }
        }
        Ok(kept.into())
    }

    fn wrong_type(&self, value: &Json, wanted: &str) -> Fault {
        let found = match value {
            Json::Null => "empty",
            Json::Bool(_) => "a boolean",
            Json::Number(_) => "a number",
            Json::String(_) => "text",
            Json::Array(_) => "a list",
            Json::Object(_) => "a mapping",
        };
        self.fault(&format!("must be {wanted}, but is {found}"))
    }

    fn fault(&self, complaint: &str) -> Fault {
        let mut fault = Fault::refused(match self.path.as_slice() {
            [] => format!("it {complaint}"),
            path => format!("`{}` {complaint}", path.join(".")),
        });
        fault.place = Some(Place::Path(self.path.clone()));
        fault
    }
}
