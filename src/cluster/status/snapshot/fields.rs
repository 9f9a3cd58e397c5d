//! Reads the fields that objects of many kinds have.

use std::time::SystemTime;

use serde_json::Value;

pub use crate::k8s::json::{items, text};

pub fn owned(value: &Value) -> String {
    text(value).to_owned()
}

pub fn time(value: &Value) -> Option<SystemTime> {
    humantime::parse_rfc3339(value.as_str()?).ok()
}

/// Kubernetes leaves out a count of zero. A tool in between may have made it text, or `1.0`.
pub fn number(value: &Value) -> i64 {
    let number = value.as_f64().or_else(|| text(value).parse().ok());
    number.unwrap_or(0.0) as i64
}

/// The condition of that type, if it has that status.
pub fn condition<'a>(object: &'a Value, kind: &str, status: &str) -> Option<&'a Value> {
    let mut conditions = items(&object["status"]["conditions"]).iter();
    conditions.find(|condition| condition["type"] == kind && condition["status"] == status)
}
