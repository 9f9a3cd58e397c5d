//! The value of an annotation, which Argo CD takes only as a string.

use crate::declare::written::RawValue;
use crate::finding::{Code, Finding};
use crate::yaml::{self, Entry, Value};

pub fn value<'a>(
    entry: Entry<'a>,
    owner: &'a str,
    findings: &mut Vec<Finding>,
) -> Option<RawValue<'a>> {
    let Some(text) = entry.value.as_str() else {
        findings.push(not_a_string(entry, owner));
        return None;
    };
    Some(RawValue {
        owner,
        text,
        span: entry.span(),
        under_glob: false,
    })
}

fn not_a_string(entry: Entry, owner: &str) -> Finding {
    let (key, actual) = (entry.name(), entry.value.type_name());
    let meant = match entry.value.text() {
        Some(text) => text.to_owned(),
        None => entry
            .value
            .items()
            .filter_map(Value::text)
            .collect::<Vec<_>>()
            .join(", "),
    };
    let message = format!("`{key}` of {owner} is {actual}, but an annotation must be a string");
    Finding::error(Code::NotAString, message)
        .at(entry.span())
        .help(format!("write `{key}: {}`", yaml::quoted(&meant)))
}
