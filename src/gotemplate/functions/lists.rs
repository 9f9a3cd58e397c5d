//! Functions of lists.

use gotmpl::Value;

use super::call::{Call, Function, fixed, list_of, variadic, wrong_type};
use super::numbers::to_int;
use crate::gotemplate::budget::{self, Fault, Outcome};
use crate::gotemplate::values::{self, show};

pub const FUNCTIONS: &[Function] = &[
    variadic("list", 0, |call| Ok(call.values.to_vec().into())),
    fixed("len", 1, |call| {
        let length = match &call.values[0] {
            Value::Map(map) => map.len() - usize::from(values::is_string_map(map)),
            other => other
                .len()
                .ok_or_else(|| wrong_type("a collection", other))?,
        };
        Ok(Value::Int(length as i64))
    })
    .lookup(),
    fixed("first", 1, |call| {
        Ok(call.list(0)?.first().cloned().unwrap_or(Value::Nil))
    })
    .lookup(),
    fixed("last", 1, |call| {
        Ok(call.list(0)?.last().cloned().unwrap_or(Value::Nil))
    })
    .lookup(),
    fixed("rest", 1, |call| {
        Ok(list_of(call.list(0)?.iter().skip(1).cloned()))
    }),
    fixed("initial", 1, |call| {
        let list = call.list(0)?;
        Ok(list[..list.len().saturating_sub(1)].to_vec().into())
    }),
    fixed("append", 2, |call| {
        Ok([call.list(0)?, &call.values[1..]].concat().into())
    }),
    fixed("prepend", 2, |call| {
        Ok([&call.values[1..], call.list(0)?].concat().into())
    }),
    variadic("concat", 0, |call| {
        let lists: Outcome<Vec<_>> = (0..call.values.len()).map(|at| call.list(at)).collect();
        Ok(lists?.concat().into())
    }),
    fixed("reverse", 1, |call| {
        Ok(list_of(call.list(0)?.iter().rev().cloned()))
    }),
    fixed("compact", 1, |call| {
        Ok(list_of(
            call.list(0)?
                .iter()
                .filter(|item| item.is_truthy())
                .cloned(),
        ))
    }),
    fixed("uniq", 1, |call| {
        let mut seen = std::collections::HashSet::new();
        let items = call.list(0)?.iter();
        Ok(list_of(
            items
                .filter(|item| seen.insert(format!("{item:?}")))
                .cloned(),
        ))
    }),
    variadic("without", 1, |call| {
        let (list, unwanted) = (call.list(0)?, &call.values[1..]);
        call.budget.spend(list.len() * unwanted.len())?;
        Ok(list_of(
            list.iter().filter(|item| !unwanted.contains(item)).cloned(),
        ))
    }),
    fixed("has", 2, |call| {
        let is_there = call.values[1] != Value::Nil && call.list(1)?.contains(&call.values[0]);
        Ok(Value::Bool(is_there))
    }),
    variadic("slice", 1, slice),
    fixed("chunk", 2, |call| match call.count(0)? {
        0 => Err(Fault::refused("the size is 0")),
        size => Ok(list_of(call.list(1)?.chunks(size).map(<[Value]>::to_vec))),
    }),
    fixed("toStrings", 1, |call| Ok(list_of(strings(&call.values[0])))),
    fixed("sortAlpha", 1, |call| {
        let mut strings = match &call.values[0] {
            Value::Nil => vec![show(&Value::Nil)],
            other => strings(other),
        };
        strings.sort();
        Ok(list_of(strings))
    }),
    fixed("join", 2, |call| {
        let (separator, strings) = (call.text(0)?, strings(&call.values[1]));
        budget::check_size(separator.len().saturating_mul(strings.len()))?;
        Ok(strings.join(separator).into())
    }),
];

/// Sprig's `slice` hides Go's own, so it takes no string.
fn slice(call: &mut Call) -> Outcome<Value> {
    let list = call.list(0)?;
    if list.is_empty() {
        return Ok(Value::Nil);
    }
    let bound = |position: usize, otherwise| match call.values.get(position) {
        Some(value) => usize::try_from(to_int(value)).unwrap_or(usize::MAX),
        None => otherwise,
    };
    match list.get(bound(1, 0)..bound(2, list.len())) {
        Some(part) => Ok(part.to_vec().into()),
        None => Err(Fault::refused("the range is outside the list")),
    }
}

/// Any other value stands for a list of one.
fn strings(value: &Value) -> Vec<String> {
    let items = match value {
        Value::List(items) => items,
        other => std::slice::from_ref(other),
    };
    items
        .iter()
        .filter(|item| **item != Value::Nil)
        .map(show)
        .collect()
}
