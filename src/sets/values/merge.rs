//! Merges maps as the Go library `mergo` does, for generators and for sprig.

use gotmpl::Value;

use super::changes::Changes;
use super::dict::{Dict, Entries, entries, is_string_map};
use crate::limits;
use crate::sets::budget::{self, Budget, ITEM_BYTES, MAP_BYTES};
use crate::sets::fault::{Fault, Outcome};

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
