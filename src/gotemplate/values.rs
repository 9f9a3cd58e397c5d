//! The values of templates, with what Go has and `gotmpl` lacks: typed maps, maps that change in
//! place, merging as `mergo` does it, and Go's way to print numbers.
//!
//! A cluster's labels and a generator's `values` are a `map[string]string`. That shows: `index`
//! gives `""` for a missing key, and sprig's functions for dicts refuse it.
//!
//! In Go, `set` and `merge` change a map for all who hold it. Values here can't change, so
//! `Changes` records which maps are versions of the same one, and readers ask for the newest.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use gotmpl::Value;
use serde_json::Value as Json;

use super::budget::{self, Budget, Fault, ITEM_BYTES, MAP_BYTES, Outcome};
use crate::{limits, yaml};

pub type Entries = BTreeMap<Arc<str>, Value>;
/// A map. It is also what holds the parameters of one app.
pub type Dict = Arc<Entries>;

/// Marks a map of strings. Its value is a function, which no input or template can make.
const MARK: &str = "\0";

/// There must be at least one pair, or the map would not count as empty.
pub fn string_map<K: AsRef<str>, V: AsRef<str>>(pairs: impl IntoIterator<Item = (K, V)>) -> Value {
    let mut map: Entries = pairs
        .into_iter()
        .map(|(key, value)| (key.as_ref().into(), value.as_ref().into()))
        .collect();
    map.insert(MARK.into(), Value::Function(Arc::new(|_| Ok(Value::Nil))));
    map.into()
}

pub fn is_string_map(map: &Entries) -> bool {
    map.get(MARK).is_some_and(Value::is_function)
}

/// Marks the result of `semver`, and holds the version as it is printed.
pub const VERSION: &str = "\0version";

pub fn version_text(map: &Entries) -> Option<&str> {
    map.get(VERSION)?.as_str()
}

/// Without the mark.
pub fn entries(map: &Entries) -> impl Iterator<Item = (&Arc<str>, &Value)> {
    map.iter().filter(|(_, value)| !value.is_function())
}

/// Every number becomes a float, as in Go.
pub fn from_json(json: &Json) -> Value {
    match json {
        Json::Null => Value::Nil,
        Json::Bool(flag) => Value::Bool(*flag),
        Json::Number(number) => Value::Float(number.as_f64().unwrap_or_default()),
        Json::String(text) => text.as_str().into(),
        Json::Array(items) => Value::List(items.iter().map(from_json).collect()),
        Json::Object(map) => {
            let entries = map.iter();
            let entries = entries.map(|(key, value)| (key.as_str().into(), from_json(value)));
            entries.collect::<Entries>().into()
        }
    }
}

pub fn list_of_dicts(json: &Json) -> Outcome<Vec<Dict>> {
    let wrong = || Fault::refused("it is not a list of mappings");
    let items = match json {
        Json::Null => &[][..],
        Json::Array(items) => items,
        _ => return Err(wrong()),
    };
    let dicts = items.iter().map(|item| match from_json(item) {
        Value::Map(map) => Ok(map),
        Value::Nil => Ok(Dict::default()),
        _ => Err(wrong()),
    });
    dicts.collect()
}

pub fn to_json(value: &Value) -> Json {
    match value {
        Value::Nil | Value::Function(_) => Json::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Int(number) => (*number).into(),
        Value::Uint(number) => (*number).into(),
        // Go writes a whole number without `.0`.
        Value::Float(number) => number
            .to_string()
            .parse::<i64>()
            .map_or((*number).into(), Json::from),
        Value::String(text) => (**text).into(),
        Value::List(items) => items.iter().map(to_json).collect(),
        Value::Map(map) if map.contains_key(VERSION) => version_text(map).into(),
        Value::Map(map) => entries(map)
            .map(|(key, value)| (&**key, to_json(value)))
            .collect(),
    }
}

/// Go's `%v`.
pub fn show(value: &Value) -> String {
    match value {
        Value::Float(number) => show_float(*number),
        Value::List(items) => {
            let items: Vec<String> = items.iter().map(show).collect();
            format!("[{}]", items.join(" "))
        }
        Value::Map(map) if map.contains_key(VERSION) => show(&map[VERSION]),
        Value::Map(map) => {
            let entries: Vec<String> = entries(map)
                .map(|(key, value)| format!("{key}:{}", show(value)))
                .collect();
            format!("map[{}]", entries.join(" "))
        }
        other => other.to_string(),
    }
}

/// From a million up Go writes an exponent, which is how an account's number gets mangled.
fn show_float(number: f64) -> String {
    let scientific = format!("{number:e}");
    if let Some((digits, exponent)) = scientific.split_once('e')
        && let Ok(exponent) = exponent.parse::<i32>()
        && !(-4..6).contains(&exponent)
    {
        return format!("{digits}e{exponent:+03}");
    }
    number.to_string()
}

/// Each scalar as text, under the keys and positions that lead to it, joined by dots.
pub fn flatten(map: &Entries) -> Outcome<Entries> {
    let mut flat = Entries::new();
    let mut bytes = 0;
    for (key, value) in entries(map) {
        flatten_into(&mut flat, key, value, &mut bytes)?;
    }
    Ok(flat)
}

fn flatten_into(flat: &mut Entries, path: &str, value: &Value, bytes: &mut usize) -> Outcome<()> {
    *bytes += path.len();
    budget::check_size(*bytes)?;
    match value {
        Value::Map(map) => {
            for (key, value) in entries(map) {
                flatten_into(flat, &format!("{path}.{key}"), value, bytes)?;
            }
        }
        Value::List(items) => {
            for (index, value) in items.iter().enumerate() {
                flatten_into(flat, &format!("{path}.{index}"), value, bytes)?;
            }
        }
        scalar => {
            flat.insert(path.into(), show(scalar).into());
        }
    }
    Ok(())
}

/// About how many bytes the values would take with nothing shared. It stops at the limits.
pub fn size(values: &[Value]) -> Outcome<usize> {
    let mut bytes = 0;
    for value in values {
        add_size(value, 0, &mut bytes)?;
    }
    Ok(bytes)
}

fn add_size(value: &Value, depth: usize, bytes: &mut usize) -> Outcome<()> {
    if depth > limits::DEPTH {
        return Err(budget::too_deep());
    }
    *bytes += budget::ITEM_BYTES;
    match value {
        Value::String(text) => *bytes += text.len(),
        Value::List(items) => {
            for item in items.iter() {
                add_size(item, depth + 1, bytes)?;
            }
        }
        Value::Map(map) => {
            *bytes += budget::MAP_BYTES;
            for (key, item) in map.iter() {
                *bytes += key.len();
                add_size(item, depth + 1, bytes)?;
            }
        }
        _ => {}
    }
    budget::check_size(*bytes)
}

#[derive(Default)]
pub struct Changes {
    /// By its address: each version, kept so that the address stays its own, and its place in
    /// `newest`.
    versions: HashMap<usize, (Dict, usize)>,
    newest: Vec<Dict>,
}

impl Changes {
    pub fn newest(&self, map: &Dict) -> Dict {
        match self.versions.get(&address(map)) {
            Some(&(_, place)) => self.newest[place].clone(),
            None => map.clone(),
        }
    }

    /// The newest version, though what is in it may be older.
    pub fn shallow(&self, value: &Value) -> Value {
        match value {
            Value::Map(map) => Value::Map(self.newest(map)),
            other => other.clone(),
        }
    }

    pub fn replace(&mut self, old: &Dict, entries: Entries) -> Dict {
        let new = Arc::new(entries);
        let version = self.versions.entry(address(old)).or_insert_with(|| {
            self.newest.push(old.clone());
            (old.clone(), self.newest.len() - 1)
        });
        let place = version.1;
        self.newest[place] = new.clone();
        self.versions.insert(address(&new), (new.clone(), place));
        new
    }

    /// The newest version of a value and of all that is in it.
    pub fn deep(&mut self, value: &Value) -> Outcome<Value> {
        if self.newest.is_empty() {
            return Ok(value.clone());
        }
        let newer = self.newer(value, 0, &mut 0)?;
        Ok(newer.unwrap_or_else(|| value.clone()))
    }

    /// `None` if nothing in it has changed.
    fn newer(&mut self, value: &Value, depth: usize, seen: &mut usize) -> Outcome<Option<Value>> {
        // A map may have come to hold itself.
        if depth > limits::DEPTH {
            return Err(budget::too_deep());
        }
        *seen += budget::ITEM_BYTES;
        budget::check_size(*seen)?;
        match value {
            Value::List(items) => {
                let mut copy = None;
                for (index, item) in items.iter().enumerate() {
                    if let Some(item) = self.newer(item, depth + 1, seen)? {
                        copy.get_or_insert_with(|| items.to_vec())[index] = item;
                    }
                }
                Ok(copy.map(Value::from))
            }
            Value::Map(given) => {
                let map = self.newest(given);
                let mut copy = None;
                for (key, item) in map.iter() {
                    if let Some(item) = self.newer(item, depth + 1, seen)? {
                        let copy = copy.get_or_insert_with(|| Entries::clone(&map));
                        copy.insert(key.clone(), item);
                    }
                }
                let map = match copy {
                    Some(copy) => self.replace(&map, copy),
                    None => map,
                };
                Ok((!Arc::ptr_eq(&map, given)).then_some(Value::Map(map)))
            }
            _ => Ok(None),
        }
    }
}

fn address(map: &Dict) -> usize {
    Arc::as_ptr(map).addr()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Winner {
    /// The target wins, unless its value is empty.
    Target,
    Source,
}

/// Maps are merged at any depth, and lists are not.
pub struct Merge<'a> {
    pub winner: Winner,
    /// Whether the target changes for all who hold it.
    pub in_place: bool,
    pub changes: &'a mut Changes,
    pub budget: &'a mut Budget,
}

impl Merge<'_> {
    pub fn run(&mut self, target: &Dict, source: &Dict) -> Outcome<Dict> {
        self.maps(target, source, 0)
    }

    fn maps(&mut self, target: &Dict, source: &Dict, depth: usize) -> Outcome<Dict> {
        if depth > limits::DEPTH {
            return Err(budget::too_deep());
        }
        let (target, source) = (self.changes.newest(target), self.changes.newest(source));
        self.budget
            .spend((target.len() + source.len()) * 2 * ITEM_BYTES + MAP_BYTES)?;
        let mut merged = Entries::clone(&target);
        for (key, new) in entries(&source) {
            let old = target.get(key).map(|old| self.changes.shallow(old));
            let value = match (old, new) {
                (Some(Value::Map(old)), Value::Map(new)) if !old.is_empty() => {
                    if is_string_map(&old) && !is_string_map(new) && !new.is_empty() {
                        return Err(Fault::refused(format!(
                            "`{key}` of a clusters or git generator holds only strings, and Argo \
                             CD can't merge another mapping into it; rename one of the two"
                        )));
                    }
                    Value::Map(self.maps(&old, new, depth + 1)?)
                }
                _ if self.winner == Winner::Source => new.clone(),
                (Some(old), _) if old.is_truthy() => continue,
                (_, Value::Nil) => continue,
                _ => new.clone(),
            };
            merged.insert(key.clone(), value);
        }
        if self.in_place {
            return Ok(self.changes.replace(&target, merged));
        }
        Ok(merged.into())
    }
}

/// The first document, or null.
pub fn first_document(bytes: impl Into<Vec<u8>>) -> Outcome<Json> {
    match yaml::read_whole(String::new(), bytes.into()) {
        Ok(documents) => Ok(documents
            .first()
            .map_or(Json::Null, |document| document.root().to_json())),
        Err(findings) => {
            let finding = &findings[0];
            Err(Fault::refused(match finding.labels.first() {
                Some(label) => format!("line {}: {}", label.span.line(), finding.message),
                None => finding.message.clone(),
            }))
        }
    }
}

/// Whether Go would hold its type's zero value.
pub fn is_empty(value: &Json) -> bool {
    match value {
        Json::Null => true,
        Json::Bool(flag) => !flag,
        Json::Number(number) => number.as_f64() == Some(0.0),
        Json::String(text) => text.is_empty(),
        Json::Array(items) => items.is_empty(),
        Json::Object(map) => map.is_empty(),
    }
}
