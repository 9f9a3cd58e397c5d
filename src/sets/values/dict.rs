//! Go's two sorts of map.
//!
//! A cluster's labels and a generator's `values` are a `map[string]string`. That shows: `index`
//! gives `""` for a missing key, and sprig's functions for dicts refuse it.

use std::collections::BTreeMap;
use std::sync::Arc;

use gotmpl::Value;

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

/// Without the mark.
pub fn entries(map: &Entries) -> impl Iterator<Item = (&Arc<str>, &Value)> {
    map.iter().filter(|(_, value)| !value.is_function())
}
