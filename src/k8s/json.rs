//! Objects as JSON. Reading is lenient, so that one odd object can't stop the work on the others.

use serde_json::Value;

/// The text of a string. Empty for any other value.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The items of a list. Empty for any other value.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The entries of labels or annotations.
pub fn pairs(value: &Value) -> impl Iterator<Item = (&str, &str)> {
    let entries = value.as_object().into_iter().flatten();
    entries.map(|(key, value)| (key.as_str(), text(value)))
}

/// The JSON text of a value, which the manifest reader takes for the same value.
pub fn to_yaml(value: &Value) -> String {
    let mut text = String::new();
    for character in value.to_string().chars() {
        // YAML refuses some characters that JSON leaves bare.
        if character > '~' {
            text.push_str(&format!("\\U{:08X}", u32::from(character)));
        } else {
            text.push(character);
        }
    }
    text
}
