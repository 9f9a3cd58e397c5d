//! Runs `helm template`: its flags, its output cut up by template, and its message if it fails.

use std::path::{Path, PathBuf};

use crate::finding::{Code, Fallible, Finding};
use crate::k8s::manifest::Input;
use crate::render::files::{Files, rendered_input};
use crate::render::helm_repositories::helm_command;
use crate::render::scratch::Scratch;
use crate::render::{cluster, program};
use crate::settings::{Setting, SourceSettings};
use crate::system::environment::Purpose;

pub fn template(
    chart: &Path,
    flags: &[String],
    inline_values: Option<&str>,
    scratch: &Scratch,
    files: &mut Files,
) -> Fallible<Vec<u8>> {
    let mut helm = helm_command(chart, scratch.directory(), Purpose::Render);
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
        // Helm evaluates this flag, with functions that read variables and look up hosts.
        if name.contains("{{") {
            let finding = Finding::error(Code::BadSetting, "the release's name is a template")
                .at(settings.span(Setting::HelmReleaseName))
                .help("give a plain name, of lower-case letters, digits and `-`");
            return Err(finding.into());
        }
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
