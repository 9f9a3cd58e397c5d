//! The forms that a setting's value takes.
//!
//! Each is read from text too, which is all that flags and parameters have.

use serde_json::{Map, Value as Json};

use super::setting::Setting;
use crate::yaml;

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Text,
    Duration,
    Switch,
    /// One of these words. The first is the default.
    Choice(&'static [&'static str]),
    /// Items in a list, or in one string with this between them. Line breaks always separate.
    List(char),
    Choices(&'static [&'static str]),
    /// Names with values: a mapping, `name=value` items, or Argo CD's list of entries.
    Pairs(EntryKeys),
    /// More pairs for another setting, with the mark that only Argo CD's entries have room for.
    MarkedPairs(Setting),
    /// Text of many lines, whose flag names a file.
    Document,
    /// A mapping, or YAML text that holds one.
    Mapping,
    /// A list of mappings, or YAML text that holds one.
    Mappings,
}

/// The keys of an entry besides `name`, as in `{name: tag, value: "1.10", forceString: true}`.
#[derive(Clone, Copy, Debug)]
pub struct EntryKeys {
    pub value: &'static str,
    pub mark: Option<&'static str>,
}

/// A value that fits its setting's shape.
#[derive(Clone, Debug)]
pub enum SettingValue {
    Text(String),
    Seconds(u64),
    Switch(bool),
    List(Vec<String>),
    Pairs(Vec<Pair>),
    Mapping(Json),
    Mappings(Vec<Json>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pair {
    pub name: String,
    pub value: String,
    /// Helm's `forceString`, or Jsonnet's `code`.
    pub marked: bool,
}

/// What is wrong with a value, worded to follow the setting's name.
///
/// It never quotes a pair or a mapping, which may hold a password.
#[derive(Debug, thiserror::Error)]
pub enum ShapeError {
    #[error("must be a single value")]
    NotScalar,
    #[error("can't be `{given}`; it takes {}", choices.join(", "))]
    NotAChoice {
        given: String,
        choices: &'static [&'static str],
    },
    #[error("must be a duration between 1s and 30d")]
    NotDuration,
    #[error("must be a list of text")]
    NotList,
    #[error("must be one valid YAML document")]
    NotYaml,
    #[error("must be a mapping")]
    NotMapping,
    #[error("must be a list of mappings")]
    NotMappings,
    #[error("has an item that is not `name=value`")]
    NotPair,
    #[error("must give `{name}` a single value")]
    PairNotScalar { name: String },
    #[error("has an entry without a `name`")]
    EntryWithoutName,
    #[error("has an entry with the unknown key `{key}`")]
    UnknownEntryKey { key: String },
}

impl Shape {
    /// `None` for null and for empty text, which set nothing.
    pub(super) fn read(self, value: Json) -> Result<Option<SettingValue>, ShapeError> {
        if value.is_null() || value == "" {
            return Ok(None);
        }
        let value = match self {
            Self::Text | Self::Document => SettingValue::Text(read_scalar(value)?),
            Self::Duration => match seconds(&read_scalar(value)?) {
                Some(0) | None => return Err(ShapeError::NotDuration),
                Some(seconds) => SettingValue::Seconds(seconds),
            },
            Self::Switch => SettingValue::Switch(read_switch(value)?),
            Self::Choice(choices) => {
                let text = read_scalar(value)?;
                check_choice(&text, choices)?;
                SettingValue::Text(text)
            }
            Self::List(separator) => SettingValue::List(read_list(value, &[separator])?),
            Self::Choices(choices) => {
                let items = read_list(value, &[',', ' '])?;
                for item in &items {
                    check_choice(item, choices)?;
                }
                SettingValue::List(items)
            }
            Self::Pairs(keys) => SettingValue::Pairs(read_pairs(value, keys)?),
            Self::MarkedPairs(_) => SettingValue::Pairs(read_marked_pairs(value)?),
            Self::Mapping => SettingValue::Mapping(read_mapping(value)?),
            Self::Mappings => SettingValue::Mappings(read_mappings(value)?),
        };
        Ok(Some(value))
    }
}

fn check_choice(given: &str, choices: &'static [&'static str]) -> Result<(), ShapeError> {
    if choices.contains(&given) {
        return Ok(());
    }
    Err(ShapeError::NotAChoice {
        given: given.to_owned(),
        choices,
    })
}

fn read_scalar(value: Json) -> Result<String, ShapeError> {
    match value {
        Json::String(text) => Ok(text),
        Json::Bool(_) | Json::Number(_) => Ok(value.to_string()),
        _ => Err(ShapeError::NotScalar),
    }
}

fn read_switch(value: Json) -> Result<bool, ShapeError> {
    let given = read_scalar(value)?.to_lowercase();
    match given.as_str() {
        "true" | "on" | "yes" => Ok(true),
        "false" | "off" | "no" => Ok(false),
        _ => Err(ShapeError::NotAChoice {
            given,
            choices: &["true", "false"],
        }),
    }
}

/// A single value stands for a list of one.
fn into_items(value: Json) -> Vec<Json> {
    match value {
        Json::Array(items) => items,
        single => vec![single],
    }
}

fn read_list(value: Json, separators: &[char]) -> Result<Vec<String>, ShapeError> {
    let mut list = Vec::new();
    for item in into_items(value) {
        let text = read_scalar(item).map_err(|_| ShapeError::NotList)?;
        for part in text.lines().flat_map(|line| line.split(separators)) {
            let part = part.trim();
            if !part.is_empty() {
                list.push(part.to_owned());
            }
        }
    }
    Ok(list)
}

/// Text is read as YAML; any other value already was.
fn parse_yaml(value: Json) -> Result<Json, ShapeError> {
    let Json::String(text) = value else {
        return Ok(value);
    };
    match yaml::read_whole(String::new(), text.into_bytes()).as_deref() {
        Ok([document]) => Ok(document.root().to_json()),
        _ => Err(ShapeError::NotYaml),
    }
}

fn read_mapping(value: Json) -> Result<Json, ShapeError> {
    let mapping = parse_yaml(value)?;
    if !mapping.is_object() {
        return Err(ShapeError::NotMapping);
    }
    Ok(mapping)
}

fn read_mappings(value: Json) -> Result<Vec<Json>, ShapeError> {
    let mut mappings = Vec::new();
    for item in into_items(value) {
        // One flag's text may hold a whole list.
        mappings.extend(into_items(parse_yaml(item)?));
    }
    if !mappings.iter().all(Json::is_object) {
        return Err(ShapeError::NotMappings);
    }
    Ok(mappings)
}

fn read_pairs(value: Json, keys: EntryKeys) -> Result<Vec<Pair>, ShapeError> {
    let mut pairs = Vec::new();
    match value {
        Json::Object(map) => {
            for (name, value) in map {
                pairs.push(new_pair(name, value)?);
            }
        }
        Json::String(text) => {
            for line in text.lines().filter(|line| !line.trim().is_empty()) {
                pairs.push(pair_from_text(line)?);
            }
        }
        list => {
            for item in into_items(list) {
                pairs.push(match item {
                    Json::Object(entry) => pair_from_entry(entry, keys)?,
                    Json::String(text) => pair_from_text(&text)?,
                    _ => return Err(ShapeError::NotPair),
                });
            }
        }
    }
    Ok(pairs)
}

fn read_marked_pairs(value: Json) -> Result<Vec<Pair>, ShapeError> {
    let keys = EntryKeys {
        value: "value",
        mark: None,
    };
    let mut pairs = read_pairs(value, keys)?;
    for pair in &mut pairs {
        pair.marked = true;
    }
    Ok(pairs)
}

fn new_pair(name: String, value: Json) -> Result<Pair, ShapeError> {
    let value = match value {
        Json::Null => String::new(),
        value => {
            read_scalar(value).map_err(|_| ShapeError::PairNotScalar { name: name.clone() })?
        }
    };
    Ok(Pair {
        name,
        value,
        marked: false,
    })
}

fn pair_from_text(text: &str) -> Result<Pair, ShapeError> {
    match text.split_once('=') {
        Some((name, value)) if !name.is_empty() => new_pair(name.to_owned(), value.into()),
        _ => Err(ShapeError::NotPair),
    }
}

fn pair_from_entry(mut entry: Map<String, Json>, keys: EntryKeys) -> Result<Pair, ShapeError> {
    let name = entry.remove("name").unwrap_or_default();
    let name = read_scalar(name).map_err(|_| ShapeError::EntryWithoutName)?;
    let mark = keys.mark.and_then(|key| entry.remove(key));
    let value = entry.remove(keys.value).unwrap_or_default();
    if let Some(key) = entry.keys().next() {
        return Err(ShapeError::UnknownEntryKey { key: key.clone() });
    }
    let marked = match mark {
        Some(mark) => read_switch(mark)?,
        None => false,
    };
    Ok(Pair {
        marked,
        ..new_pair(name, value)?
    })
}

const LONGEST_SECONDS: u64 = 30 * 24 * 60 * 60;

/// A duration such as `90s` or `1h30m`, rounded up to whole seconds, and of a month at most.
pub fn seconds(text: &str) -> Option<u64> {
    let duration = humantime::parse_duration(text.trim()).ok()?;
    let mut seconds = duration.as_secs();
    if duration.subsec_nanos() > 0 {
        seconds = seconds.saturating_add(1);
    }
    if seconds > LONGEST_SECONDS {
        return None;
    }
    Some(seconds)
}
