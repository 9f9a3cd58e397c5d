//! Writes values in flow style, which fits on one line wherever a value may stand.

use crate::yaml::node::{NodeKind, ScalarForm};
use crate::yaml::parse::MAX_KEY_LENGTH;
use crate::yaml::scalar::quoted;
use crate::yaml::tree::Value;

/// The key is quoted, so that JSON stays JSON. The value is YAML already.
pub fn flow_pair(key: &str, value: &str) -> String {
    let key = quoted(key);
    let mark = if key.len() > MAX_KEY_LENGTH { "? " } else { "" };
    format!("{mark}{key}: {value}")
}

pub fn flow_map(pairs: &[String]) -> String {
    format!("{{{}}}", pairs.join(", "))
}

/// A value on one line, with no alias left in it.
pub fn flow_text(value: Value) -> String {
    let text = value.text().unwrap_or_default();
    match value.node().kind {
        NodeKind::Map { .. } => {
            let mut pairs = Vec::new();
            for entry in value.entries() {
                pairs.push(flow_pair(&entry.name(), &flow_text(entry.value)));
            }
            flow_map(&pairs)
        }
        NodeKind::Seq { .. } => {
            let items: Vec<String> = value.items().map(flow_text).collect();
            format!("[{}]", items.join(", "))
        }
        NodeKind::Scalar {
            form: ScalarForm::Binary,
            ..
        } => format!("!!binary {}", quoted(text)),
        NodeKind::Scalar {
            form: ScalarForm::Float,
            ..
        } => format!("!!float {}", quoted(text)),
        _ if value.resolved().is_none() => quoted(text),
        _ if text.is_empty() => "null".to_owned(),
        // A null, boolean or number keeps its spelling, such as `0644`.
        _ => text.to_owned(),
    }
}
