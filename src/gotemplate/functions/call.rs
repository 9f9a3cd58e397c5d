//! A function, and the arguments of one call.

use std::collections::HashMap;

use gotmpl::Value;
use regex::Regex;

use crate::gotemplate::budget::{Budget, Fault, ITEM_BYTES, Outcome};
use crate::gotemplate::values::{self, Changes, Dict};

type Body = fn(&mut Call) -> Outcome<Value>;

/// The regular expressions that a set has used lately, by their text.
pub type Patterns = HashMap<String, Compiled>;

#[derive(Clone)]
pub struct Compiled {
    pub regex: Regex,
    /// It is no larger than this.
    pub bytes: usize,
}

#[derive(Clone, Copy)]
pub struct Function {
    pub name: &'static str,
    least: usize,
    most: usize,
    /// Whether the function only picks a part of its argument, so that its cost is not that
    /// argument's size.
    is_lookup: bool,
    body: Body,
}

pub const fn fixed(name: &'static str, count: usize, body: Body) -> Function {
    Function {
        name,
        least: count,
        most: count,
        is_lookup: false,
        body,
    }
}

pub const fn variadic(name: &'static str, least: usize, body: Body) -> Function {
    Function {
        most: usize::MAX,
        ..fixed(name, least, body)
    }
}

impl Function {
    pub const fn lookup(mut self) -> Self {
        self.is_lookup = true;
        self
    }

    pub fn call(
        &self,
        given: &[Value],
        changes: &mut Changes,
        budget: &mut Budget,
        patterns: &mut Patterns,
    ) -> Outcome<Value> {
        self.run(given, changes, budget, patterns)
            .map_err(|fault| fault.within(&format!("`{}`", self.name)))
    }

    fn run(
        &self,
        given: &[Value],
        changes: &mut Changes,
        budget: &mut Budget,
        patterns: &mut Patterns,
    ) -> Outcome<Value> {
        if !(self.least..=self.most).contains(&given.len()) {
            let (least, given) = (self.least, given.len());
            let message = format!("wrong number of arguments: want {least}, got {given}");
            return Err(Fault::refused(message));
        }
        let mut values = Vec::with_capacity(given.len());
        for value in given {
            if self.is_lookup {
                budget.spend(ITEM_BYTES + value.as_str().map_or(0, str::len))?;
                values.push(changes.shallow(value));
            } else {
                let value = changes.deep(value)?;
                budget.spend(values::size(std::slice::from_ref(&value))?)?;
                values.push(value);
            }
        }
        if !self.is_lookup {
            values::size(&values)?;
        }
        let result = (self.body)(&mut Call {
            values: &values,
            changes,
            budget,
            patterns,
        })?;
        if !self.is_lookup {
            budget.spend(values::size(std::slice::from_ref(&result))?)?;
        }
        Ok(result)
    }
}

pub struct Call<'a> {
    /// The arguments. A value that is piped in comes last.
    pub values: &'a [Value],
    pub changes: &'a mut Changes,
    pub budget: &'a mut Budget,
    pub patterns: &'a mut Patterns,
}

impl<'a> Call<'a> {
    pub fn text(&self, position: usize) -> Outcome<&'a str> {
        let value = &self.values[position];
        value.as_str().ok_or_else(|| wrong_type("a string", value))
    }

    /// A number from a parameter is a float, and needs `int` first.
    pub fn int(&self, position: usize) -> Outcome<i64> {
        match &self.values[position] {
            Value::Int(number) => Ok(*number),
            other => Err(wrong_type("an int", other)),
        }
    }

    pub fn count(&self, position: usize) -> Outcome<usize> {
        usize::try_from(self.int(position)?).map_err(|_| Fault::refused("a count is negative"))
    }

    pub fn flag(&self, position: usize) -> Outcome<bool> {
        match &self.values[position] {
            Value::Bool(flag) => Ok(*flag),
            other => Err(wrong_type("a bool", other)),
        }
    }

    pub fn list(&self, position: usize) -> Outcome<&'a [Value]> {
        match &self.values[position] {
            Value::List(items) => Ok(items),
            other => Err(wrong_type("a list", other)),
        }
    }

    /// A missing value is an empty one.
    pub fn dict(&self, position: usize) -> Outcome<Dict> {
        match &self.values[position] {
            Value::Nil => Ok(Dict::default()),
            other => self.as_dict(other),
        }
    }

    pub fn as_dict(&self, value: &Value) -> Outcome<Dict> {
        match value {
            Value::Map(map) if values::is_string_map(map) => Err(Fault::refused(
                "it takes no map of strings, such as a cluster's labels; use `index`",
            )),
            Value::Map(map) => Ok(self.changes.newest(map)),
            other => Err(wrong_type("a dict", other)),
        }
    }
}

pub fn wrong_type(wanted: &str, value: &Value) -> Fault {
    Fault::refused(format!("want {wanted}, got {}", value.type_name()))
}

pub fn list_of<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Value {
    Value::List(items.into_iter().map(Into::into).collect())
}

/// Compiles a regular expression that is written in this code, and so is valid.
pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a built-in pattern is valid")
}
