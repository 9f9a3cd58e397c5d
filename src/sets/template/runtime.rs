//! What the running templates of one set share, and the calls that `rewrite` adds to them.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gotmpl::{FuncMap, MissingKey, TemplateError, Value, ValueFunc};

use crate::sets::budget::{Budget, ITEM_BYTES};
use crate::sets::fault::{Cause, Fault, Outcome};
use crate::sets::functions;
use crate::sets::values::{self, Changes, Entries};

/// The functions that are left to `gotmpl`.
pub const BUILT_IN: [&str; 10] = [
    "and", "or", "not", "eq", "ne", "lt", "le", "gt", "ge", "call",
];
// The names of the calls that `rewrite` adds. No template can spell them.
pub const FIELD: &str = "<field>";
pub const PASS: &str = "<pass>";
pub const PRINT: &str = "<print>";
pub const RANGE: &str = "<range>";

#[derive(Default)]
pub struct Runtime {
    pub budget: Budget,
    pub changes: Changes,
    pub missing_key: MissingKey,
    /// Why the last call failed, which `gotmpl`'s error has no room for.
    pub fault: Option<Fault>,
}

#[derive(Clone, Default)]
pub struct Shared(Arc<Mutex<Runtime>>);

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, Runtime> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// As in Go, an unknown name is an error even where it is never called.
    pub fn functions(&self, names: &BTreeSet<String>) -> Outcome<FuncMap> {
        let mut map = FuncMap::from([
            (FIELD.into(), self.wrap(Runtime::field)),
            (PASS.into(), self.wrap(Runtime::pass)),
            (PRINT.into(), self.wrap(Runtime::print)),
            (RANGE.into(), self.wrap(Runtime::range)),
        ]);
        for name in names {
            if BUILT_IN.contains(&name.as_str()) {
                continue;
            }
            let function = functions::find(name)?;
            let call = self.wrap(move |runtime, arguments| {
                function.call(arguments, &mut runtime.changes, &mut runtime.budget)
            });
            map.insert(name.clone(), call);
        }
        Ok(map)
    }

    fn wrap(
        &self,
        function: impl Fn(&mut Runtime, &[Value]) -> Outcome<Value> + Send + Sync + 'static,
    ) -> ValueFunc {
        let shared = self.clone();
        Arc::new(move |arguments| {
            let mut runtime = shared.lock();
            function(&mut runtime, arguments).map_err(|fault| {
                runtime.fault = Some(fault);
                TemplateError::Exec(String::new())
            })
        })
    }
}

impl Runtime {
    /// Takes a receiver and the names of fields. Go tells a missing value from a null one.
    fn field(&mut self, arguments: &[Value]) -> Outcome<Value> {
        self.budget.spend(arguments.len() * ITEM_BYTES)?;
        let is_strict = self.missing_key == MissingKey::Error;
        let is_zero = self.missing_key == MissingKey::ZeroValue;
        let mut found = Some(arguments[0].clone()).filter(|value| *value != Value::Nil);
        for name in arguments[1..].iter().filter_map(Value::as_str) {
            found = match found {
                None if !is_strict => None,
                Some(Value::Map(map)) => match self.changes.newest(&map).get(name) {
                    Some(value) => Some(value.clone()),
                    None if is_strict => {
                        let message = format!("map has no entry for key `{name}`");
                        return Err(Fault::new(Cause::MissingKey, message));
                    }
                    None if is_zero && values::is_string_map(&map) => Some("".into()),
                    None if is_zero => Some(Value::Nil),
                    None => None,
                },
                None | Some(Value::Nil) => {
                    return Err(Fault::refused(format!(
                        "`.{name}` is read from a nil value"
                    )));
                }
                Some(other) => {
                    let message = format!("can't read `.{name}` from a {}", other.type_name());
                    return Err(Fault::new(Cause::MissingKey, message));
                }
            };
        }
        Ok(found.unwrap_or(Value::Nil))
    }

    /// Takes a cost and perhaps a value, which it gives back.
    fn pass(&mut self, arguments: &[Value]) -> Outcome<Value> {
        let expressions = arguments[0].as_int().unwrap_or_default() as usize;
        let value = arguments.get(1).unwrap_or(&Value::Nil);
        let text = value.as_str().unwrap_or_default();
        self.budget
            .spend((expressions + 1) * ITEM_BYTES + text.len())?;
        Ok(self.changes.shallow(value))
    }

    fn print(&mut self, arguments: &[Value]) -> Outcome<Value> {
        let value = self.pass(arguments)?;
        if matches!(value, Value::Nil | Value::String(_)) {
            return Ok(value);
        }
        let value = self.changes.deep(&value)?;
        self.budget
            .spend(values::size(std::slice::from_ref(&value))?)?;
        Ok(values::show(&value).into())
    }

    /// Pays for every turn of a loop before the first.
    fn range(&mut self, arguments: &[Value]) -> Outcome<Value> {
        let value = self.pass(arguments)?;
        let turns = match &value {
            Value::Int(count) => usize::try_from(*count).unwrap_or_default(),
            other => other.len().unwrap_or_default(),
        };
        self.budget.spend(turns.saturating_mul(ITEM_BYTES))?;
        match &value {
            Value::Map(map) if values::is_string_map(map) => {
                let entries = values::entries(map).map(|(key, item)| (key.clone(), item.clone()));
                Ok(entries.collect::<Entries>().into())
            }
            _ => Ok(value),
        }
    }
}
