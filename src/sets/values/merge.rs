//! Merges maps as the Go library `mergo` does, for generators and for sprig.

use gotmpl::Value;

use super::changes::Changes;
use super::dict::{Dict, Entries, entries, is_string_map};
use crate::sets::fault::{Fault, Outcome};

#[derive(Clone, Copy, PartialEq)]
pub enum Winner {
    /// Unless its value is empty.
    Target,
    Source,
}

/// Maps are merged at any depth, and lists are not. With `changes` the target changes in place.
pub fn merge(
    target: &Dict,
    source: &Dict,
    winner: Winner,
    mut changes: Option<&mut Changes>,
) -> Outcome<Dict> {
    let mut merged = Entries::clone(target);
    for (key, new) in entries(source) {
        let value = match (target.get(key), new) {
            (Some(Value::Map(old)), Value::Map(new)) if !old.is_empty() => {
                if is_string_map(old) && !is_string_map(new) && !new.is_empty() {
                    return Err(Fault::refused(format!(
                        "`{key}` of a clusters or git generator holds only strings, and Argo CD \
                         can't merge another mapping into it; rename one of the two"
                    )));
                }
                Value::Map(merge(old, new, winner, changes.as_deref_mut())?)
            }
            _ if winner == Winner::Source => new.clone(),
            (Some(old), _) if old.is_truthy() => continue,
            (_, Value::Nil) => continue,
            _ => new.clone(),
        };
        merged.insert(key.clone(), value);
    }
    Ok(match changes {
        Some(changes) => changes.replace(target, merged),
        None => merged.into(),
    })
}
