//! Functions of maps.

use std::collections::HashSet;

use gotmpl::Value;

use super::call::{Call, Function, fixed, list_of, variadic};
use crate::gotemplate::budget::{Fault, Outcome};
use crate::gotemplate::values::{self, Dict, Entries, Merge, Winner, show};

pub const FUNCTIONS: &[Function] = &[
    variadic("index", 1, index).lookup(),
    variadic("dig", 3, dig).lookup(),
    fixed("get", 2, |call| {
        Ok(call
            .dict(0)?
            .get(call.text(1)?)
            .cloned()
            .unwrap_or("".into()))
    })
    .lookup(),
    fixed("hasKey", 2, |call| {
        Ok(Value::Bool(call.dict(0)?.contains_key(call.text(1)?)))
    })
    .lookup(),
    variadic("dict", 0, |call| {
        let pairs = call.values.chunks(2).map(|pair| {
            let value = pair.get(1).cloned().unwrap_or("".into());
            (show(&pair[0]).into(), value)
        });
        Ok(pairs.collect::<Entries>().into())
    }),
    fixed("set", 3, |call| {
        let dict = call.as_dict(&call.values[0])?;
        let mut entries = Entries::clone(&dict);
        entries.insert(call.text(1)?.into(), call.values[2].clone());
        Ok(call.changes.replace(&dict, entries).into())
    }),
    fixed("unset", 2, |call| {
        let dict = call.dict(0)?;
        let mut entries = Entries::clone(&dict);
        entries.remove(call.text(1)?);
        Ok(call.changes.replace(&dict, entries).into())
    }),
    // Go gives keys and values in no fixed order.
    variadic("keys", 0, |call| {
        let dicts = dicts_from(call, 0)?;
        Ok(list_of(dicts.iter().flat_map(|dict| dict.keys().cloned())))
    }),
    fixed("values", 1, |call| {
        Ok(list_of(call.dict(0)?.values().cloned()))
    }),
    variadic("pluck", 1, |call| {
        let (key, dicts) = (call.text(0)?, dicts_from(call, 1)?);
        Ok(list_of(
            dicts.iter().filter_map(|dict| dict.get(key).cloned()),
        ))
    }),
    variadic("pick", 1, |call| filter(call, true)),
    variadic("omit", 1, |call| filter(call, false)),
    variadic("merge", 1, |call| merge(call, Winner::Target)),
    variadic("mergeOverwrite", 1, |call| merge(call, Winner::Source)),
    fixed("deepCopy", 1, |call| match &call.values[0] {
        Value::Nil => Err(Fault::refused("the value is nil")),
        value => Ok(deep_copy(value)),
    }),
];

fn index(call: &mut Call) -> Outcome<Value> {
    let mut value = call.values[0].clone();
    for key in &call.values[1..] {
        let is_string_map = matches!(&value, Value::Map(map) if values::is_string_map(map));
        value = match call.changes.shallow(&value).index(key) {
            Ok(Value::Nil | Value::Function(_)) if is_string_map => "".into(),
            Ok(found) => found,
            Err(gotmpl::TemplateError::Exec(message)) => return Err(Fault::refused(message)),
            Err(error) => return Err(Fault::refused(error.to_string())),
        };
    }
    Ok(value)
}

/// `dig KEY... DEFAULT DICT`
fn dig(call: &mut Call) -> Outcome<Value> {
    let default = call.values.len() - 2;
    let mut value = call.values[default + 1].clone();
    for position in 0..default {
        match call.as_dict(&value)?.get(call.text(position)?) {
            Some(found) => value = found.clone(),
            None => return Ok(call.values[default].clone()),
        }
    }
    Ok(value)
}

fn dicts_from(call: &Call, first: usize) -> Outcome<Vec<Dict>> {
    (first..call.values.len()).map(|at| call.dict(at)).collect()
}

fn filter(call: &Call, keeps_named: bool) -> Outcome<Value> {
    let named: HashSet<&str> = (1..call.values.len())
        .map(|position| call.text(position))
        .collect::<Outcome<_>>()?;
    let mut entries = Entries::clone(&*call.dict(0)?);
    entries.retain(|key, _| named.contains(&**key) == keeps_named);
    Ok(entries.into())
}

fn merge(call: &mut Call, winner: Winner) -> Outcome<Value> {
    let mut target = call.dict(0)?;
    for source in dicts_from(call, 1)? {
        let mut merge = Merge {
            winner,
            in_place: true,
            changes: call.changes,
            budget: call.budget,
        };
        target = merge.run(&target, &source)?;
    }
    Ok(target.into())
}

fn deep_copy(value: &Value) -> Value {
    match value {
        Value::List(items) => list_of(items.iter().map(deep_copy)),
        Value::Map(map) => {
            let entries = map.iter().map(|(key, item)| (key.clone(), deep_copy(item)));
            entries.collect::<Entries>().into()
        }
        other => other.clone(),
    }
}
