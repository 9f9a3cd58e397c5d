//! Arithmetic. Sprig takes any value for a number, and what it can't read for 0.

use gotmpl::Value;

use super::call::{Call, Function, fixed, variadic};
use crate::gotemplate::budget::{self, Fault, ITEM_BYTES, Outcome};

pub const FUNCTIONS: &[Function] = &[
    fixed("int", 1, |call| Ok(Value::Int(to_int(&call.values[0])))),
    fixed("atoi", 1, |call| {
        Ok(Value::Int(call.text(0)?.parse().unwrap_or_default()))
    }),
    fixed("float64", 1, |call| {
        Ok(Value::Float(to_float(&call.values[0])))
    }),
    fixed("floor", 1, |call| {
        Ok(Value::Float(to_float(&call.values[0]).floor()))
    }),
    fixed("ceil", 1, |call| {
        Ok(Value::Float(to_float(&call.values[0]).ceil()))
    }),
    fixed("add1", 1, |call| {
        Ok(Value::Int(to_int(&call.values[0]).wrapping_add(1)))
    }),
    variadic("add", 0, |call| Ok(fold(call, i64::wrapping_add))),
    fixed("sub", 2, |call| Ok(fold(call, i64::wrapping_sub))),
    variadic("mul", 1, |call| Ok(fold(call, i64::wrapping_mul))),
    fixed("div", 2, |call| divide(call, i64::wrapping_div)),
    fixed("mod", 2, |call| divide(call, i64::wrapping_rem)),
    variadic("max", 1, |call| Ok(fold(call, i64::max))),
    variadic("min", 1, |call| Ok(fold(call, i64::min))),
    fixed("until", 1, |call| {
        let stop = call.int(0)?;
        steps(0, stop, stop.signum())
    }),
    fixed("untilStep", 3, |call| {
        steps(call.int(0)?, call.int(1)?, call.int(2)?)
    }),
];

pub fn to_int(value: &Value) -> i64 {
    match value {
        Value::Bool(flag) => i64::from(*flag),
        Value::String(text) => parse_int(text).unwrap_or_default(),
        other => other.as_int().unwrap_or_default(),
    }
}

/// As a Go literal, so `010` is 8. A fraction of zeros is passed over.
fn parse_int(text: &str) -> Option<i64> {
    let whole = match text.split_once('.') {
        Some((whole, zeros)) if !zeros.is_empty() && zeros.bytes().all(|b| b == b'0') => whole,
        _ => text,
    };
    let unsigned = whole.strip_prefix(['-', '+']).unwrap_or(whole);
    let digits = unsigned.replace('_', "").to_lowercase();
    let prefixes = [("0x", 16), ("0b", 2), ("0o", 8), ("0", 8), ("", 10)];
    let (digits, radix) = prefixes
        .into_iter()
        .find_map(|(prefix, radix)| Some((digits.strip_prefix(prefix)?, radix)))?;
    let number = i64::from_str_radix(digits, radix).ok()?;
    if whole.starts_with('-') {
        number.checked_neg()
    } else {
        Some(number)
    }
}

fn to_float(value: &Value) -> f64 {
    match value {
        Value::Bool(flag) => f64::from(*flag),
        Value::String(text) => text.parse().unwrap_or_default(),
        other => other.as_float().unwrap_or_default(),
    }
}

fn fold(call: &Call, operation: fn(i64, i64) -> i64) -> Value {
    let numbers = call.values.iter().map(to_int);
    Value::Int(numbers.reduce(operation).unwrap_or_default())
}

fn divide(call: &Call, operation: fn(i64, i64) -> i64) -> Outcome<Value> {
    if to_int(&call.values[1]) == 0 {
        return Err(Fault::refused("division by zero"));
    }
    Ok(fold(call, operation))
}

fn steps(start: i64, stop: i64, step: i64) -> Outcome<Value> {
    let mut numbers = Vec::new();
    let mut number = start;
    while step > 0 && number < stop || step < 0 && number > stop {
        budget::check_size(numbers.len() * ITEM_BYTES)?;
        numbers.push(Value::Int(number));
        number = number.saturating_add(step);
    }
    Ok(numbers.into())
}
