//! An Application's `spec`: what it renders, where it deploys, and how it syncs.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::yaml::read_leniently;

/// The name and the address of the cluster that Argo CD runs in.
pub const IN_CLUSTER: &str = "in-cluster";
pub const OWN_SERVER: &str = "https://kubernetes.default.svc";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    project: String,
    pub destination: Destination,
    pub sync_policy: SyncPolicy,
    pub(super) source: Option<Source>,
    pub(super) sources: Vec<Source>,
    pub(super) source_hydrator: Option<Box<SourceHydrator>>,
    ignore_differences: Fingerprint,
}

#[derive(Clone, Debug, Default, Hash, Deserialize)]
#[serde(default)]
pub struct Destination {
    server: String,
    name: String,
    namespace: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SyncPolicy {
    automated: Option<Automated>,
    pub sync_options: Vec<String>,
    pub retry: Option<Retry>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Automated {
    /// Only `false` turns automated sync off.
    enabled: Json,
    prune: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Retry {
    /// Each retry takes the newest revision.
    pub refresh: bool,
    #[serde(rename = "$self")]
    pub verbatim: Verbatim,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct SourceHydrator {
    pub dry_source: Option<Source>,
    sync_source: SyncSource,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SyncSource {
    #[serde(rename = "repoURL")]
    repo_url: String,
    path: String,
    target_branch: String,
}

/// One source of an app. `settings` reads the rest of its `helm`, `kustomize` and `directory`, with
/// their line numbers.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Source {
    #[serde(rename = "repoURL")]
    repo_url: String,
    path: String,
    chart: String,
    target_revision: String,
    /// The prefix of the git tags that a version or a range is matched against.
    pub tag_prefix: String,
    /// The name by which other sources use its files, as in `$values/a.yaml`.
    #[serde(rename = "ref")]
    pub reference: String,
    /// `None` for a source that Argo CD renders itself. Even an empty `plugin: {}` counts.
    pub plugin: Option<Box<Plugin>>,
    helm: Option<Box<Helm>>,
    #[serde(rename = "$self")]
    pub verbatim: Verbatim,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Helm {
    release_name: String,
    namespace: String,
    skip_crds: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Plugin {
    name: String,
    pub env: Vec<EnvEntry>,
    parameters: Json,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct EnvEntry {
    pub name: String,
    pub value: String,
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

/// Reads a JSON list of parameters, which is `null` for an app that has none.
pub fn parse_parameters(json: &str) -> Parameters {
    match serde_json::from_str::<Option<Vec<Parameter>>>(json) {
        Ok(parameters) => Ok(parameters.unwrap_or_default()),
        Err(error) => Err(MalformedParameters {
            column: error.column(),
        }),
    }
}

/// A part of the spec with all its fields, known or not. It is kept as text, which takes a tenth of
/// the memory of a tree.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "Json")]
pub struct Verbatim {
    json: Box<str>,
    fingerprint: Fingerprint,
}

/// A hash that is equal for a part of the spec and for Argo CD's copy of it in the status. It lasts
/// for one run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, Deserialize)]
#[serde(from = "Json")]
pub(super) struct Fingerprint(Option<u64>);

/// `status.sync.comparedTo`: the spec that the status describes.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ComparedTo {
    source: Fingerprint,
    sources: Vec<Fingerprint>,
    destination: Destination,
    ignore_differences: Fingerprint,
}

fn non_empty(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}

impl Spec {
    pub fn project(&self) -> Option<&str> {
        non_empty(&self.project)
    }

    /// The sources that the user edits, and that Argo CD renders. With the source hydrator, that is
    /// the dry source.
    pub fn rendered_sources(&self) -> &[Source] {
        match self.dry_source() {
            Some(source) => std::slice::from_ref(source),
            None if self.sources.is_empty() => self.source.as_slice(),
            None => &self.sources,
        }
    }

    pub(super) fn dry_source(&self) -> Option<&Source> {
        self.source_hydrator.as_ref()?.dry_source.as_ref()
    }

    /// The sources that a sync applies. With the source hydrator, that is the hydrated branch.
    pub fn synced_sources(&self) -> Cow<'_, [Source]> {
        let Some(hydrator) = &self.source_hydrator else {
            return self.rendered_sources().into();
        };
        let hydrated = &hydrator.sync_source;
        let repository = non_empty(&hydrated.repo_url).or_else(|| self.dry_source()?.repo_url());
        let source = json!({
            "repoURL": repository.unwrap_or_default(),
            "path": hydrated.path,
            "targetRevision": hydrated.target_branch,
        });
        vec![read_leniently(&source)].into()
    }

    /// The branch that the source hydrator writes the app's manifests to, if it has one.
    pub fn hydrated_branch(&self) -> Option<&str> {
        Some(&self.source_hydrator.as_ref()?.sync_source.target_branch)
    }

    /// Whether Argo CD uses `sources` and `revisions` for the app. It does so for a list of one too.
    pub fn has_source_list(&self) -> bool {
        self.source_hydrator.is_none() && !self.sources.is_empty()
    }

    /// Whether Argo CD removes a `helm`, `kustomize` or `directory` block that holds only defaults.
    /// It does so only in `spec.source`.
    pub fn drops_default_blocks(&self) -> bool {
        self.dry_source().is_none() && self.sources.is_empty()
    }

    /// The destination namespace, if Argo CD is told to create it.
    pub fn created_namespace(&self) -> Option<&str> {
        let creates = self.sync_policy.has_option("CreateNamespace=true");
        self.destination.namespace().filter(|_| creates)
    }

    /// What Argo CD puts into the status once it has compared the app with this spec.
    pub fn to_compared(&self) -> ComparedTo {
        let sources = self.synced_sources();
        ComparedTo {
            source: Fingerprint::default(),
            sources: sources.iter().map(|it| it.verbatim.fingerprint).collect(),
            destination: self.destination.clone(),
            ignore_differences: self.ignore_differences,
        }
    }

    pub(super) fn has_sources(&self, fingerprints: &[Fingerprint]) -> bool {
        self.to_compared().sources == fingerprints
    }

    /// A hash of the parts of the spec that a comparison depends on.
    pub fn fingerprint(&self) -> u64 {
        self.to_compared().fingerprint()
    }
}

impl ComparedTo {
    /// It equals [`Spec::fingerprint`] if the status describes that spec.
    pub fn fingerprint(&self) -> u64 {
        let sources = match self.sources.as_slice() {
            [] => std::slice::from_ref(&self.source),
            several => several,
        };
        let mut hasher = DefaultHasher::new();
        (sources, &self.destination, self.ignore_differences).hash(&mut hasher);
        hasher.finish()
    }
}

impl Destination {
    pub fn namespace(&self) -> Option<&str> {
        non_empty(&self.namespace)
    }

    pub fn name(&self) -> Option<&str> {
        non_empty(&self.name)
    }

    /// The address of the cluster, if the app gives that and not its name.
    pub fn server(&self) -> Option<&str> {
        non_empty(self.server.trim_end_matches('/'))
    }

    /// The cluster, by its address or its name as the app gives it. Only Argo CD's Secrets say which
    /// name goes with which address, but Argo CD's own cluster is always `in-cluster`.
    pub fn cluster(&self) -> &str {
        match self.server() {
            Some(OWN_SERVER) => IN_CLUSTER,
            Some(server) => server,
            None => &self.name,
        }
    }

    /// Whether the app deploys to the cluster that it is in.
    pub fn is_in_cluster(&self) -> bool {
        self.cluster() == IN_CLUSTER
    }
}

impl SyncPolicy {
    pub fn is_automated(&self) -> bool {
        self.automated
            .as_ref()
            .is_some_and(|it| it.enabled != false)
    }

    /// Whether an automated sync may prune.
    pub fn prunes(&self) -> bool {
        self.automated.as_ref().is_some_and(|it| it.prune)
    }

    /// Whether Argo CD deletes the app's objects only once someone has approved that.
    pub fn confirms_deletion(&self) -> bool {
        self.has_option("Delete=confirm")
    }

    pub fn has_option(&self, option: &str) -> bool {
        self.sync_options.iter().any(|own| own == option)
    }
}

impl Source {
    pub fn repo_url(&self) -> Option<&str> {
        non_empty(&self.repo_url)
    }

    pub fn path(&self) -> Option<&str> {
        non_empty(&self.path)
    }

    pub fn chart(&self) -> Option<&str> {
        non_empty(&self.chart)
    }

    pub fn target_revision(&self) -> Option<&str> {
        non_empty(&self.target_revision)
    }

    pub fn release_name(&self) -> Option<&str> {
        non_empty(&self.helm.as_ref()?.release_name)
    }

    pub fn release_namespace(&self) -> Option<&str> {
        non_empty(&self.helm.as_ref()?.namespace)
    }

    pub fn skips_crds(&self) -> bool {
        self.helm.as_ref().is_some_and(|helm| helm.skip_crds)
    }

    pub fn uses_plugin(&self) -> bool {
        self.plugin.is_some()
    }

    pub fn plugin_name(&self) -> Option<&str> {
        non_empty(&self.plugin.as_ref()?.name)
    }

    /// The plugin's parameters. They are read as the JSON that the sidecar gets, so that a preview
    /// finds the same faults.
    pub fn plugin_parameters(&self) -> Parameters {
        match &self.plugin {
            Some(plugin) => parse_parameters(&plugin.parameters.to_string()),
            None => Ok(Vec::new()),
        }
    }

    /// Whether it comes from a chart repository or a registry, and not from Git.
    pub fn is_downloaded(&self) -> bool {
        !self.chart.is_empty() || self.repo_url.starts_with("oci://")
    }

    /// Whether it is there only for its files, and gives no manifests.
    pub fn is_only_reference(&self) -> bool {
        !self.reference.is_empty() && self.path.is_empty() && !self.is_downloaded()
    }

    /// The target revision if it is a whole commit id. Only Argo CD can resolve a branch or a tag.
    pub fn commit(&self) -> Option<&str> {
        self.target_revision()
            .filter(|text| text.len() == 40 && text.chars().all(|c| c.is_ascii_hexdigit()))
    }
}

impl Verbatim {
    pub fn to_json(&self) -> Json {
        serde_json::from_str(&self.json).unwrap_or_default()
    }
}

impl From<Json> for Verbatim {
    fn from(value: Json) -> Self {
        Self {
            json: value.to_string().into(),
            fingerprint: value.into(),
        }
    }
}

impl From<Json> for Fingerprint {
    fn from(value: Json) -> Self {
        Self(digest(&value, false))
    }
}

/// A hash of a value. `None` for an empty one, which Go leaves out when it copies the spec. Among a
/// chart's own values, `false` and `""` stay.
fn digest(value: &Json, in_values: bool) -> Option<u64> {
    let mut hasher = DefaultHasher::new();
    match value {
        Json::Null => return None,
        Json::Bool(false) if !in_values => return None,
        Json::String(text) if text.is_empty() && !in_values => return None,
        Json::Array(list) if list.is_empty() && !in_values => return None,
        Json::Array(list) => {
            for item in list {
                digest(item, in_values).hash(&mut hasher);
            }
        }
        Json::Object(map) => {
            let mut entries = Vec::new();
            for (key, value) in map {
                if let Some(digest) = digest(value, in_values || key == "valuesObject") {
                    entries.push((key, digest));
                }
            }
            if entries.is_empty() {
                return None;
            }
            entries.sort_unstable();
            entries.hash(&mut hasher);
        }
        scalar => scalar.to_string().hash(&mut hasher),
    }
    Some(hasher.finish())
}
