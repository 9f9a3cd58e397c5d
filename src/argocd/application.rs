//! An Application, as far as a render depends on it.

use std::num::NonZeroUsize;

use serde::Deserialize;
use serde_json::Value as Json;

use crate::finding::Span;
use crate::yaml::{Value, find_ignoring_case};

/// Where an Application lists its sources. The first field that has any counts.
const SOURCE_FIELDS: [&str; 3] = ["spec.sourceHydrator.drySource", SOURCE_LIST, SINGLE_SOURCE];
const SOURCE_LIST: &str = "spec.sources";
const SINGLE_SOURCE: &str = "spec.source";

/// Switches that don't keep Argo CD from taking a `kustomize` block for empty.
const IDLE_SWITCHES: [&str; 5] = [
    "commonAnnotationsEnvsubst",
    "forceCommonAnnotations",
    "forceCommonLabels",
    "labelIncludeTemplates",
    "labelWithoutSelector",
];

/// It borrows its manifest, so that a finding can point at the line of a setting.
#[derive(Clone)]
pub struct Application<'a> {
    pub name: &'a str,
    /// The namespace of the Application itself, not of its objects.
    pub namespace: Option<&'a str>,
    pub project: Option<&'a str>,
    pub destination: Destination<'a>,
    pub sources: Vec<Source<'a>>,
    /// Argo CD removes a block that holds only defaults from `spec.source`, but not from an item
    /// of `spec.sources`.
    pub drops_default_blocks: bool,
    /// They are in `spec.sources`, where one may use the files of another.
    pub allows_references: bool,
    pub sync_options: Vec<&'a str>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Destination<'a> {
    pub namespace: Option<&'a str>,
}

#[derive(Clone)]
pub struct Source<'a> {
    pub repo_url: Option<&'a str>,
    pub path: Option<&'a str>,
    pub chart: Option<&'a str>,
    pub target_revision: Option<&'a str>,
    /// What the tags start with that a version or a range is about.
    pub tag_prefix: Option<&'a str>,
    /// The name by which other sources use its files, as in `$values/a.yaml`.
    pub reference: Option<&'a str>,
    /// Empty for a source that Argo CD renders itself.
    pub plugin: Plugin<'a>,
    /// The source as it is written. `settings` reads its `helm`, `kustomize` and `directory`.
    pub yaml: Value<'a>,
}

#[derive(Clone, Debug)]
pub struct Plugin<'a> {
    pub name: Option<&'a str>,
    pub env: Vec<EnvEntry<'a>>,
    pub parameters: Parameters,
}

#[derive(Clone, Debug)]
pub struct EnvEntry<'a> {
    pub name: &'a str,
    pub value: &'a str,
}

/// A plugin parameter, which should have one of the three values.
#[derive(Clone, Debug, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub string: Option<Json>,
    pub array: Option<Json>,
    pub map: Option<Json>,
}

/// A malformed list doesn't stop a render, so its error is kept to be reported with the others.
pub type Parameters = Result<Vec<Parameter>, MalformedParameters>;

/// It gives only a position, since a parameter may hold a password.
#[derive(Clone, Debug, thiserror::Error)]
#[error("ARGOCD_APP_PARAMETERS is not a JSON list of parameters (column {column})")]
pub struct MalformedParameters {
    column: usize,
}

#[derive(Debug, thiserror::Error)]
#[error("the Application has no name, which the render depends on")]
pub struct MissingName {
    pub span: Span,
}

impl<'a> Application<'a> {
    pub fn read(manifest: Value<'a>) -> Result<Self, MissingName> {
        let span = manifest.span().start();
        let Some(name) = manifest.text_at("metadata.name") else {
            return Err(MissingName { span });
        };
        let (field, sources) = read_sources(manifest);
        Ok(Self {
            name,
            namespace: manifest.text_at("metadata.namespace"),
            project: manifest.text_at("spec.project"),
            destination: Destination {
                namespace: manifest.text_at("spec.destination.namespace"),
            },
            sources,
            drops_default_blocks: field == SINGLE_SOURCE,
            allows_references: field == SOURCE_LIST,
            sync_options: manifest
                .all("spec.syncPolicy.syncOptions")
                .into_iter()
                .filter_map(Value::text)
                .collect(),
            span,
        })
    }

    /// The source at a position that counts from 1. Without one, the only source that has a
    /// plugin, or else the only one that has manifests.
    ///
    /// Argo CD renders each source on its own, so there is no order between them.
    pub fn choose_source(&self, position: Option<NonZeroUsize>) -> Option<&Source<'a>> {
        if let Some(position) = position {
            return self.sources.get(position.get() - 1);
        }
        if let [only] = self.sources.as_slice() {
            return Some(only);
        }
        self.only_source_with(&["plugin"])
            .or_else(|| self.only_source_with(&["path", "chart"]))
    }

    fn only_source_with(&self, fields: &[&str]) -> Option<&Source<'a>> {
        let mut matching = Vec::new();
        for source in &self.sources {
            if fields.iter().any(|field| source.has_field(field)) {
                matching.push(source);
            }
        }
        match matching.as_slice() {
            [only] => Some(only),
            _ => None,
        }
    }
}

/// With the field that holds them.
fn read_sources(manifest: Value<'_>) -> (&'static str, Vec<Source<'_>>) {
    for field in SOURCE_FIELDS {
        let sources = find_ignoring_case(manifest, field);
        if !sources.is_empty() {
            return (field, sources.into_iter().map(Source::read).collect());
        }
    }
    (SINGLE_SOURCE, Vec::new())
}

/// Whether Argo CD takes a `helm`, `kustomize` or `directory` block for empty.
pub fn holds_only_defaults(block: Value) -> bool {
    block.entries().iter().all(|entry| {
        let value = entry.value;
        match &*entry.name() {
            "jsonnet" => holds_only_defaults(value),
            "valuesObject" => value.is_null(),
            name if IDLE_SWITCHES.contains(&name) => true,
            _ => match value.text() {
                Some(text) => text.is_empty() || value.is_null() || value.as_bool() == Some(false),
                None => value.items().next().is_none() && value.entries().is_empty(),
            },
        }
    })
}

impl<'a> Source<'a> {
    pub fn read(yaml: Value<'a>) -> Self {
        Self {
            repo_url: yaml.text_at("repoURL"),
            path: yaml.text_at("path"),
            chart: yaml.text_at("chart"),
            target_revision: yaml.text_at("targetRevision"),
            tag_prefix: yaml.text_at("tagPrefix"),
            reference: yaml.text_at("ref"),
            plugin: Plugin::read(yaml),
            yaml,
        }
    }

    pub fn span(&self) -> Span {
        self.yaml.span().start()
    }

    /// Even an empty `plugin: {}` counts.
    pub fn uses_plugin(&self) -> bool {
        self.yaml.get("plugin").is_some_and(Value::is_map)
    }

    /// Whether it comes from a chart repository or a registry, and not from Git.
    pub fn is_downloaded(&self) -> bool {
        self.chart.is_some() || self.repo_url.is_some_and(|url| url.starts_with("oci://"))
    }

    /// Whether it is there only for its files, and gives no manifests.
    pub fn is_only_reference(&self) -> bool {
        self.reference.is_some() && self.path.is_none() && !self.is_downloaded()
    }

    /// The target revision if it is a whole commit id. Only Argo CD can resolve a branch or a tag.
    pub fn commit(&self) -> Option<&'a str> {
        self.target_revision
            .filter(|text| text.len() == 40 && text.chars().all(|c| c.is_ascii_hexdigit()))
    }

    fn has_field(&self, field: &str) -> bool {
        !find_ignoring_case(self.yaml, field).is_empty()
    }
}

impl<'a> Plugin<'a> {
    fn read(source: Value<'a>) -> Self {
        let mut env = Vec::new();
        for entry in source.all("plugin.env") {
            env.push(EnvEntry {
                name: entry.text_at("name").unwrap_or_default(),
                value: entry.text_at("value").unwrap_or_default(),
            });
        }
        // They are read as the JSON that the sidecar gets, so a preview finds the same faults.
        let parameters = match source.at("plugin.parameters") {
            Some(list) => parse_parameters(&list.to_json().to_string()),
            None => Ok(Vec::new()),
        };
        Self {
            name: source.text_at("plugin.name"),
            env,
            parameters,
        }
    }
}

/// Reads a JSON list of parameters, which is `null` for an app that has none.
pub fn parse_parameters(json: &str) -> Parameters {
    match serde_json::from_str::<Option<Vec<Parameter>>>(json) {
        Ok(parameters) => Ok(parameters.unwrap_or_default()),
        Err(error) => Err(MalformedParameters {
            column: error.column(),
        }),
    }
}
