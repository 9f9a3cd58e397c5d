//! The style without `goTemplate`: `{{name}}` is replaced if there is such a parameter.

use gotmpl::Value;

use crate::sets::budget;
use crate::sets::fault::{Fault, Outcome};
use crate::sets::values::Entries;

pub fn render(template: &str, parameters: &Entries) -> Outcome<String> {
    let has_tag = |line: &str| {
        line.split_once("{{")
            .is_some_and(|(_, rest)| rest.contains("}}"))
    };
    if !template.split('\n').any(has_tag) {
        return Ok(template.to_owned());
    }
    let mut out = String::new();
    let mut rest = template;
    while let Some((before, opened)) = rest.split_once("{{") {
        let Some((tag, after)) = opened.split_once("}}") else {
            return Err(Fault::refused("a `{{` is never closed"));
        };
        out += before;
        match parameters.get(tag.trim()) {
            Some(Value::String(value)) if !tag.trim().is_empty() => out += value,
            _ => out.extend(["{{", tag, "}}"]),
        }
        budget::check_size(out.len())?;
        rest = after;
    }
    Ok(out + rest)
}
