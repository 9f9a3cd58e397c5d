//! The forms that a setting's value takes. Each is read from text too, which is all that flags and parameters have.

use serde_json::{Map, Value as Json, json};

use crate::yaml;

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Text,
    Duration,
    Switch,
    /// The first is the default.
    Choice(&'static [&'static str]),
    /// Items in a list, or in one string with this between them. Line breaks always separate.
    List(char),
    Choices(&'static [&'static str]),
    /// Names with values: a mapping, `name=value` items, or Argo CD's list of entries.
    Pairs(Fields),
    /// More pairs for the setting named, with the mark that only Argo CD's entries have room for.
    Marked(&'static str),
    /// Text of many lines, whose flag names a file.
    Document,
    /// A mapping, or YAML text that holds one.
    Mapping,
    /// A list of those.
    Mappings,
}

/// The keys of an entry besides `name`, as in `{name: image.tag, value: "1.10", forceString: true}`.
#[derive(Clone, Copy, Debug)]
pub struct Fields {
    pub value: &'static str,
    pub mark: Option<&'static str>,
}

/// What is wrong with a value. It never quotes a pair or a mapping, which may hold a password.
type Problem = String;

impl Shape {
    pub fn is_pairs(self) -> bool {
        matches!(self, Self::Pairs(_) | Self::Marked(_))
    }

    /// The value as [`super::Settings`] takes it, or null if it is not set.
    pub fn read(self, value: Json) -> Result<Json, Problem> {
        let one_of = |choices: &[&str], text: String| match choices.contains(&text.as_str()) {
            true => Ok(Json::from(text)),
            false => Err(format!(
                "can't be `{text}`; it takes {}",
                choices.join(", ")
            )),
        };
        match self {
            _ if value.is_null() || value == "" => Ok(Json::Null),
            Self::Text | Self::Document => scalar(value).map(Json::from),
            Self::Duration => match super::seconds(&scalar(value)?) {
                Some(seconds @ 1..) => Ok(seconds.into()),
                _ => Err("must be a duration between 1s and 30d".to_owned()),
            },
            Self::Switch => switch(value).map(Json::from),
            Self::Choice(choices) => one_of(choices, scalar(value)?),
            Self::List(separator) => list(value, &[separator]).map(Json::from),
            Self::Choices(choices) => list(value, &[',', ' '])?
                .into_iter()
                .map(|item| one_of(choices, item))
                .collect(),
            Self::Pairs(fields) => pairs(value, fields, false),
            Self::Marked(_) => pairs(
                value,
                Fields {
                    value: "value",
                    mark: None,
                },
                true,
            ),
            Self::Mapping => Some(parsed(value)?)
                .filter(Json::is_object)
                .ok_or("must be a mapping".to_owned()),
            Self::Mappings => {
                let all: Vec<Json> = items(value)
                    .into_iter()
                    .map(parsed)
                    .collect::<Result<_, _>>()?;
                let all: Vec<Json> = all.into_iter().flat_map(items).collect();
                all.iter()
                    .all(Json::is_object)
                    .then(|| all.into())
                    .ok_or("must be a list of mappings".to_owned())
            }
        }
    }
}

fn scalar(value: Json) -> Result<String, Problem> {
    match value {
        Json::String(text) => Ok(text),
        Json::Bool(_) | Json::Number(_) => Ok(value.to_string()),
        _ => Err("must be a single value".to_owned()),
    }
}

fn switch(value: Json) -> Result<bool, Problem> {
    match scalar(value)?.to_lowercase().as_str() {
        "true" | "on" | "yes" => Ok(true),
        "false" | "off" | "no" => Ok(false),
        other => Err(format!("can't be `{other}`; it takes true, false")),
    }
}

fn items(value: Json) -> Vec<Json> {
    if let Json::Array(items) = value {
        items
    } else {
        vec![value]
    }
}

fn list(value: Json, separators: &[char]) -> Result<Vec<String>, Problem> {
    let texts: Vec<String> = items(value)
        .into_iter()
        .map(scalar)
        .collect::<Result<_, _>>()
        .map_err(|_| "must be a list of text")?;
    let items = texts
        .iter()
        .flat_map(|text| text.lines())
        .flat_map(|line| line.split(separators))
        .map(str::trim);
    Ok(items
        .filter(|item| !item.is_empty())
        .map(str::to_owned)
        .collect())
}

/// Text is read as YAML; any other value already was.
fn parsed(value: Json) -> Result<Json, Problem> {
    let Json::String(text) = value else {
        return Ok(value);
    };
    match yaml::read_whole(String::new(), text.into_bytes()).as_deref() {
        Ok([document]) => Ok(document.root().to_json()),
        _ => Err("must be one valid YAML document".to_owned()),
    }
}

fn pairs(value: Json, fields: Fields, marked: bool) -> Result<Json, Problem> {
    let pair = |name: &str, value: Json, marked: bool| {
        let value = if value.is_null() {
            Ok(String::new())
        } else {
            scalar(value)
        };
        let value = value.map_err(|_| format!("must give `{name}` a single value"))?;
        Ok(json!({"name": name, "value": value, "marked": marked}))
    };
    let text = |text: &str| match text.split_once('=') {
        Some((name, value)) if !name.is_empty() => pair(name, value.into(), marked),
        _ => Err("has an item that is not `name=value`".to_owned()),
    };
    let entry = |mut entry: Map<String, Json>| {
        let name = entry
            .remove("name")
            .and_then(|name| scalar(name).ok())
            .ok_or("has an entry without a `name`")?;
        let mark = fields
            .mark
            .and_then(|mark| entry.remove(mark))
            .map_or(Ok(marked), switch);
        let value = entry.remove(fields.value).unwrap_or_default();
        match entry.keys().next() {
            Some(other) => Err(format!("has an entry with the unknown key `{other}`")),
            None => pair(&name, value, mark?),
        }
    };
    let item = |item| {
        if let Json::Object(map) = item {
            entry(map)
        } else {
            text(item.as_str().unwrap_or_default())
        }
    };
    match value {
        Json::Object(map) => map
            .into_iter()
            .map(|(name, value)| pair(&name, value, marked))
            .collect(),
        Json::String(lines) => lines
            .lines()
            .filter(|line| !line.trim().is_empty())
            .map(text)
            .collect(),
        other => items(other).into_iter().map(item).collect(),
    }
}
