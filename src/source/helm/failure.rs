//! Reads the message of a `helm template` that failed.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::values;
use crate::finding::Finding;
use crate::settings::source::Helm;
use crate::source::yaml;

pub fn is_failed_download(error: &Finding) -> bool {
    let says = |words| error.notes.iter().any(|note| note.contains(words));
    says("failed to fetch") || says("Get \"")
}

/// The template that Helm was executing, from the chart's directory. `None` for one that it can't
/// parse, which no missing chart explains.
pub fn failed_template(error: &Finding) -> Option<PathBuf> {
    let note = error.notes.first()?;
    let message = &note[note.find("Error: ")?..];
    if message.starts_with("Error: parse error") {
        return None;
    }
    let name = message
        .split([' ', '(', ')', ':', '"', '\n'])
        .find(|word| word.contains("/templates/"))?;
    let (_chart_name, template) = name.split_once('/')?;
    Some(template.into())
}

/// Removes the chart's values from Helm's message. With `fail`, a chart may put any of them there.
pub fn hide_values(note: &mut String, chart: &Path, settings: &Helm, flags: &[String]) {
    let start = note.find("execution error at (");
    let Some(end) = start.and_then(|start| Some(start + note[start..].find("): ")?)) else {
        return;
    };
    let mut message = note.split_off(end);
    let mut values = given_values(chart, settings, flags);
    // Shorter values would match within the message's own words.
    values.retain(|value| value.len() >= 4);
    values.sort_by_key(|value| Reverse(value.len()));
    for value in values {
        message = message.replace(&value, "…");
    }
    note.push_str(&message);
}

fn given_values(chart: &Path, settings: &Helm, flags: &[String]) -> Vec<String> {
    let mut texts = vec![fs::read(chart.join("values.yaml")).unwrap_or_default()];
    texts.extend(values::inline(settings).map(String::into_bytes));
    for flag in flags {
        if let Some(file) = flag.strip_prefix("--values=") {
            texts.extend(fs::read(file.trim_matches('"')));
        }
    }
    let parameters = settings.parameters.iter();
    let mut values: Vec<String> = parameters.map(|pair| pair.value.clone()).collect();
    for text in texts {
        for document in yaml::parse(String::new(), text).unwrap_or_default() {
            collect_scalars(document.root().to_json(), &mut values);
        }
    }
    values
}

fn collect_scalars(value: Json, scalars: &mut Vec<String>) {
    match value {
        Json::String(text) => scalars.push(text),
        Json::Number(number) => scalars.push(number.to_string()),
        Json::Array(items) => {
            for item in items {
                collect_scalars(item, scalars);
            }
        }
        Json::Object(map) => {
            for (_, item) in map {
                collect_scalars(item, scalars);
            }
        }
        Json::Null | Json::Bool(_) => {}
    }
}
