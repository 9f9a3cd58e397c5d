//! Tells whether checking a chart's values would make Helm download a schema.
//!
//! Such a chart's values are not checked: nothing would cache the schema, and an app would be
//! called broken whenever its server can't be reached.

use std::fs;
use std::path::Path;

use serde_json::Value as Json;

use crate::limits;

pub const FILE: &str = "values.schema.json";

/// Whether a schema of the chart or a subchart may refer to a URL. An archive can't be looked into,
/// and so may.
pub fn may_download(chart: &Path) -> bool {
    let mut charts = vec![chart.to_owned()];
    // Links may form a loop.
    for _ in 0..limits::KUSTOMIZATIONS {
        let Some(chart) = charts.pop() else {
            return false;
        };
        if chart.extension().is_some_and(|end| end == "tgz") {
            return true;
        }
        if let Ok(bytes) = fs::read(chart.join(FILE))
            && serde_json::from_slice(&bytes).map_or(true, |schema| refers_outside(&schema))
        {
            return true;
        }
        let entries = fs::read_dir(chart.join("charts")).into_iter().flatten();
        charts.extend(entries.flatten().map(|entry| entry.path()));
    }
    true
}

fn refers_outside(schema: &Json) -> bool {
    match schema {
        Json::Array(items) => items.iter().any(refers_outside),
        Json::Object(map) => map.iter().any(|(key, value)| match (&**key, value) {
            ("$ref" | "$dynamicRef" | "$recursiveRef", Json::String(target)) => {
                !target.starts_with('#')
            }
            // Helm has the standard ones built in.
            ("$schema", Json::String(url)) => !url.contains("://json-schema.org/"),
            _ => refers_outside(value),
        }),
        _ => false,
    }
}
