//! Runs `helm template`: its flags, its output cut up by template, and its message if it fails.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::values;
use crate::finding::{Fallible, Finding};
use crate::k8s::manifest::Input;
use crate::limits;
use crate::render::files::{self, Files, rendered_input};
use crate::render::helm_repositories::helm_command;
use crate::render::scratch::Scratch;
use crate::render::{cluster, program};
use crate::settings::SourceSettings;
use crate::settings::app::Helm;

pub fn template(
    chart: &Path,
    flags: &[String],
    inline_values: Option<&str>,
    scratch: &Scratch,
    files: &mut Files,
) -> Fallible<Vec<u8>> {
    let mut helm = helm_command(chart, scratch.directory());
    helm.args(["template", "."]).args(flags);
    if let Some(values) = inline_values {
        helm.stdin(scratch.nameless_file(values)?);
    }
    let mut result = program::run("helm template", &mut helm, files);
    if let Err(error) = &mut result {
        for note in &mut error.notes {
            *note = note.replace("failed to parse -:", "failed to parse the inline values:");
        }
    }
    result
}

/// The flags of the release. Each value is joined to its flag, so that none can pass for a flag
/// itself.
pub fn release_flags(settings: &SourceSettings) -> Fallible<Vec<String>> {
    let helm = &settings.helm;
    let environment = &settings.environment;
    let kube_version = helm.kube_version.as_deref();
    let mut flags = cluster::flags("", kube_version, &helm.api_versions, environment)?;
    if let Some(name) = release_name(settings) {
        flags.push(format!("--name-template={name}"));
    }
    // Without a namespace, Helm would take that of the user's kubeconfig.
    let namespace = helm
        .namespace
        .as_deref()
        .or(environment.namespace.as_deref())
        .unwrap_or("default");
    flags.push(format!("--namespace={namespace}"));
    if !helm.skip_crds {
        flags.push("--include-crds".to_owned());
    }
    if helm.skip_tests {
        flags.push("--skip-tests".to_owned());
    }
    if helm.skip_schema_validation {
        flags.push("--skip-schema-validation".to_owned());
    }
    Ok(flags)
}

pub fn release_name(settings: &SourceSettings) -> Option<&str> {
    if let Some(name) = &settings.helm.release_name {
        return Some(name);
    }
    let app_name = settings.environment.app_name.as_deref()?;
    // An app outside Argo CD's own namespace is called `namespace_name`.
    match app_name.split_once('_') {
        Some((_namespace, name)) => Some(name),
        None => Some(app_name),
    }
}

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
        for document in files::parse_yaml(String::new(), text).unwrap_or_default() {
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

/// What Helm writes before each document, followed by the path of its template.
const SOURCE_MARK: &[u8] = b"---\n# Source: ";

/// A template, with some of its output.
pub struct Template {
    /// As Helm names it, from the chart's directory.
    pub path: PathBuf,
    pub output: Input,
}

impl Template {
    fn new(chart: &Path, path: &str, output: &[u8]) -> Self {
        Self {
            path: path.into(),
            output: rendered_input(&chart.join(path), output.to_vec()),
        }
    }
}

/// Cuts the output where its template changes. Joined again, the pieces are the output.
pub fn split_by_template(chart: &Path, output: &[u8]) -> Vec<Template> {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut template = String::new();
    for offset in memchr::memmem::find_iter(output, SOURCE_MARK) {
        let Some(next_template) = template_at(output, offset) else {
            continue;
        };
        if next_template == template {
            continue;
        }
        if start < offset {
            pieces.push(Template::new(chart, &template, &output[start..offset]));
        }
        start = offset;
        template = next_template;
    }
    if start < output.len() {
        pieces.push(Template::new(chart, &template, &output[start..]));
    }
    pieces
}

/// The template that a mark names, from the chart's directory.
fn template_at(output: &[u8], offset: usize) -> Option<String> {
    let starts_line = offset == 0 || output[offset - 1] == b'\n';
    if !starts_line {
        return None;
    }
    let rest = &output[offset + SOURCE_MARK.len()..];
    let line = String::from_utf8_lossy(rest.split(|&byte| byte == b'\n').next()?);
    // Helm puts the chart's name first, which need not be its directory's.
    let (_chart_name, template) = line.split_once('/')?;
    Some(template.to_owned())
}

pub const FILE: &str = "values.schema.json";

/// Whether a schema of the chart or a subchart may refer to a URL. An archive can't be looked into,
/// and so may. Such a chart's values are not checked: nothing would cache the schema, and an app
/// would be called broken whenever its server can't be reached.
pub fn schema_may_download(chart: &Path) -> bool {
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
