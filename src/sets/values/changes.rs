//! Maps that change in place.
//!
//! In Go, `set` and `merge` change a map for all who hold it. Values here can't change, so this
//! records which maps are versions of the same one, and readers ask for the newest.

use std::collections::HashMap;
use std::sync::Arc;

use gotmpl::Value;

use super::dict::{Dict, Entries};
use crate::limits;
use crate::sets::budget;
use crate::sets::fault::Outcome;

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
