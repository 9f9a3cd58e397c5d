//! The settings as the rest of the tool takes them: those of an app's order, those of each kind of
//! source, and the operator's.
//!
//! An Application can't set the operator's variables, since its own all start with `ARGOCD_ENV_`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value as Json;

use super::layer::{Layer, ObjectRule, RuleList};
use super::setting::{ForeignKey, Setting};
use super::shape::Pair;
use crate::argocd::environment::BuildEnvironment;
use crate::finding::Span;

#[derive(Clone, Debug, Default)]
pub struct AppSettings {
    pub context: AppContext,
    pub order: OrderSettings,
    pub gates: GateSettings,
}

/// What Argo CD knows of an app besides its source.
#[derive(Clone, Debug, Default)]
pub struct AppContext {
    pub name: Option<String>,
    /// The destination namespace.
    pub namespace: Option<String>,
    pub revision: Option<String>,
    /// What the destination cluster serves, as `group/version` and `group/version/Kind`.
    pub api_versions: Option<Vec<String>>,
    /// The sync options of the Application. Argo CD doesn't tell a plugin of them.
    pub sync_options: Vec<String>,
    /// Whether the Application itself was read, so that `sync_options` are all that it has.
    pub has_application: bool,
}

#[derive(Clone, Debug, Default)]
pub struct OrderSettings {
    pub infer: Infer,
    pub existing_waves: ExistingWaves,
    pub missing_refs: MissingRefs,
    pub schedule: Schedule,
    pub bystanders: Bystanders,
    pub order_apps: OrderApps,
    pub strict: bool,
    /// The codes of the findings to pass over.
    pub allow: Vec<String>,
    pub allow_span: Option<Span>,
    pub annotate_reasons: bool,
    pub ignore_keys: Vec<ForeignKey>,
    pub health_checked: Vec<String>,
    pub objects: Vec<ObjectRule>,
    /// The operator's rows, and then the app's.
    pub rules: Vec<RuleList>,
    /// Charts and OLM packages by name, each with what it brings.
    pub brings: Vec<(String, String)>,
    /// Whether the controller follows references to Applications of other namespaces.
    pub cross_namespace: bool,
    /// Whether Argo CD renders the app without the plugin, so that no declaration orders anything.
    pub is_native: bool,
}

impl OrderSettings {
    pub(super) fn from_layer(layer: &Layer) -> Self {
        let ignore_keys = layer.list(Setting::IgnoreKeys);
        let brings = layer.pairs(Setting::Brings).into_iter();
        Self {
            infer: layer.choice(Setting::Infer),
            existing_waves: layer.choice(Setting::ExistingWaves),
            missing_refs: layer.choice(Setting::MissingRefs),
            schedule: layer.choice(Setting::Schedule),
            bystanders: layer.choice(Setting::Bystanders),
            order_apps: layer.choice(Setting::OrderApps),
            strict: layer.switch(Setting::Strict),
            allow: layer.list(Setting::Allow),
            allow_span: layer.span(Setting::Allow),
            annotate_reasons: layer.switch(Setting::AnnotateReasons),
            ignore_keys: ignore_keys
                .iter()
                .filter_map(|key| ForeignKey::named(key))
                .collect(),
            health_checked: layer.list(Setting::HealthChecked),
            objects: layer.objects.clone(),
            rules: layer.rules.clone(),
            brings: brings.map(|pair| (pair.name, pair.value)).collect(),
            cross_namespace: layer.switch(Setting::CrossNamespace),
            is_native: false,
        }
    }

    /// These settings for an app without the plugin. What describes the objects stays, and what
    /// moves them goes.
    pub fn native(self) -> Self {
        Self {
            infer: Infer::Preserve,
            existing_waves: ExistingWaves::Keep,
            missing_refs: MissingRefs::Warn,
            schedule: Schedule::Earliest,
            bystanders: Bystanders::Early,
            order_apps: OrderApps::Controller,
            annotate_reasons: false,
            is_native: true,
            ..self
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Infer {
    #[default]
    Preserve,
    Full,
    None,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum ExistingWaves {
    #[default]
    Keep,
    Replace,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum MissingRefs {
    #[default]
    Error,
    Warn,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Schedule {
    #[default]
    Earliest,
    Fastest,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Bystanders {
    #[default]
    Early,
    Last,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum OrderApps {
    #[default]
    Waves,
    Controller,
}

#[derive(Clone, Debug, Default)]
pub struct GateSettings {
    pub wait_for: Vec<String>,
    /// Where the settings file gave `wait-for`, if that is the value in force.
    pub wait_for_span: Option<Span>,
    pub image: Option<String>,
    /// The timeout of a gate, in seconds.
    pub timeout: Option<u64>,
    pub service_account: Option<String>,
    pub service_account_span: Option<Span>,
}

impl GateSettings {
    pub(super) fn from_layer(layer: &Layer) -> Self {
        Self {
            wait_for: layer.list(Setting::WaitFor),
            wait_for_span: layer.span(Setting::WaitFor),
            image: layer.text(Setting::GateImage),
            timeout: layer.seconds(Setting::GateTimeout),
            service_account: layer.text(Setting::GateServiceAccount),
            service_account_span: layer.span(Setting::GateServiceAccount),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct SourceSettings {
    pub directory: Directory,
    pub helm: Helm,
    pub kustomize: Kustomize,
    /// The build environment, with the name, namespace and revision that are in force.
    pub environment: BuildEnvironment,
    spans: BTreeMap<Setting, Span>,
}

impl SourceSettings {
    pub(super) fn from_layer(layer: &Layer, environment: BuildEnvironment) -> Self {
        Self {
            directory: Directory::from_layer(layer),
            helm: Helm::from_layer(layer),
            kustomize: Kustomize::from_layer(layer),
            environment,
            spans: layer.spans(),
        }
    }

    /// Where a file gave a setting, if that is the value in force.
    pub fn span(&self, setting: Setting) -> Option<Span> {
        self.spans.get(&setting).cloned()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Directory {
    pub recurse: bool,
    pub include: Option<String>,
    pub exclude: Option<String>,
    pub disable_extension_filter: bool,
    pub jsonnet: Jsonnet,
}

impl Directory {
    fn from_layer(layer: &Layer) -> Self {
        Self {
            recurse: layer.switch(Setting::DirectoryRecurse),
            include: layer.text(Setting::DirectoryInclude),
            exclude: layer.text(Setting::DirectoryExclude),
            disable_extension_filter: layer.switch(Setting::DirectoryDisableExtensionFilter),
            jsonnet: Jsonnet::from_layer(layer),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Jsonnet {
    pub ext_vars: Vec<Pair>,
    pub tlas: Vec<Pair>,
    pub libs: Vec<String>,
}

impl Jsonnet {
    fn from_layer(layer: &Layer) -> Self {
        Self {
            ext_vars: layer.pairs(Setting::JsonnetExtVars),
            tlas: layer.pairs(Setting::JsonnetTlas),
            libs: layer.list(Setting::JsonnetLibs),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Helm {
    pub release_name: Option<String>,
    pub value_files: Vec<String>,
    pub ignore_missing_value_files: bool,
    pub values: Option<String>,
    pub values_object: Option<Json>,
    pub parameters: Vec<Pair>,
    pub file_parameters: Vec<Pair>,
    pub namespace: Option<String>,
    pub kube_version: Option<String>,
    pub api_versions: Vec<String>,
    pub skip_crds: bool,
    pub skip_tests: bool,
    pub skip_schema_validation: bool,
    pub pass_credentials: bool,
    /// The Helm version. Its only effect is to mark the source as a chart.
    version: Option<String>,
}

impl Helm {
    fn from_layer(layer: &Layer) -> Self {
        Self {
            release_name: layer.text(Setting::HelmReleaseName),
            value_files: layer.list(Setting::HelmValueFiles),
            ignore_missing_value_files: layer.switch(Setting::HelmIgnoreMissingValueFiles),
            values: layer.text(Setting::HelmValues),
            values_object: layer.mapping(Setting::HelmValuesObject),
            parameters: layer.pairs(Setting::HelmParameters),
            file_parameters: layer.pairs(Setting::HelmFileParameters),
            namespace: layer.text(Setting::HelmNamespace),
            kube_version: layer.text(Setting::HelmKubeVersion),
            api_versions: layer.list(Setting::HelmApiVersions),
            skip_crds: layer.switch(Setting::HelmSkipCrds),
            skip_tests: layer.switch(Setting::HelmSkipTests),
            skip_schema_validation: layer.switch(Setting::HelmSkipSchemaValidation),
            pass_credentials: layer.switch(Setting::HelmPassCredentials),
            version: layer.text(Setting::HelmVersion),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Kustomize {
    pub name_prefix: Option<String>,
    pub name_suffix: Option<String>,
    pub namespace: Option<String>,
    pub images: Vec<String>,
    pub replicas: Vec<Pair>,
    pub common_labels: Vec<Pair>,
    pub force_common_labels: bool,
    pub label_without_selector: bool,
    pub label_include_templates: bool,
    pub common_annotations: Vec<Pair>,
    pub force_common_annotations: bool,
    pub common_annotations_envsubst: bool,
    pub components: Vec<String>,
    pub ignore_missing_components: bool,
    pub patches: Vec<Json>,
    pub build_options: Vec<String>,
    pub kube_version: Option<String>,
    pub api_versions: Vec<String>,
    pub version: Option<String>,
}

impl Kustomize {
    fn from_layer(layer: &Layer) -> Self {
        Self {
            name_prefix: layer.text(Setting::KustomizeNamePrefix),
            name_suffix: layer.text(Setting::KustomizeNameSuffix),
            namespace: layer.text(Setting::KustomizeNamespace),
            images: layer.list(Setting::KustomizeImages),
            replicas: layer.pairs(Setting::KustomizeReplicas),
            common_labels: layer.pairs(Setting::KustomizeCommonLabels),
            force_common_labels: layer.switch(Setting::KustomizeForceCommonLabels),
            label_without_selector: layer.switch(Setting::KustomizeLabelWithoutSelector),
            label_include_templates: layer.switch(Setting::KustomizeLabelIncludeTemplates),
            common_annotations: layer.pairs(Setting::KustomizeCommonAnnotations),
            force_common_annotations: layer.switch(Setting::KustomizeForceCommonAnnotations),
            common_annotations_envsubst: layer.switch(Setting::KustomizeCommonAnnotationsEnvsubst),
            components: layer.list(Setting::KustomizeComponents),
            ignore_missing_components: layer.switch(Setting::KustomizeIgnoreMissingComponents),
            patches: layer.mappings(Setting::KustomizePatches),
            build_options: layer.list(Setting::KustomizeBuildOptions),
            kube_version: layer.text(Setting::KustomizeKubeVersion),
            api_versions: layer.list(Setting::KustomizeApiVersions),
            version: layer.text(Setting::KustomizeVersion),
        }
    }
}

const KUSTOMIZE_BUILD_OPTIONS: &str = "ARGOCD_DAG_KUSTOMIZE_BUILD_OPTIONS";
const HELM_ENABLE: &str = "ARGOCD_DAG_HELM_ENABLE";
const KUSTOMIZE_ENABLE: &str = "ARGOCD_DAG_KUSTOMIZE_ENABLE";
const JSONNET_ENABLE: &str = "ARGOCD_DAG_JSONNET_ENABLE";
pub const RULES: &str = "ARGOCD_DAG_RULES";
pub const HELM_VALUES_FILE_SCHEMES: &str = "ARGOCD_DAG_HELM_VALUES_FILE_SCHEMES";

#[derive(Clone, Debug)]
pub struct OperatorSettings {
    /// Argo CD's `kustomize.buildOptions`, word by word.
    pub kustomize_build_options: Vec<String>,
    /// Argo CD's `helm.valuesFileSchemes`. An item may have spaces around it.
    pub helm_values_file_schemes: Vec<String>,
    /// Argo CD's `helm.enable`, `kustomize.enable` and `jsonnet.enable`.
    pub helm_enabled: bool,
    pub kustomize_enabled: bool,
    pub jsonnet_enabled: bool,
    /// A file of `rules` for every app.
    pub rules_file: Option<PathBuf>,
    /// The absolute path of the directory in which a render may make temporary files.
    pub temp_dir: PathBuf,
}

impl OperatorSettings {
    pub fn from_variables(variables: &BTreeMap<String, String>, temp_dir: PathBuf) -> Self {
        let options = variables
            .get(KUSTOMIZE_BUILD_OPTIONS)
            .map_or("", String::as_str);
        // An empty value is not the default: it allows no URL at all.
        let schemes = variables
            .get(HELM_VALUES_FILE_SCHEMES)
            .map_or("https,http", String::as_str);
        // Argo CD takes any other word, even `True`, for off.
        let is_enabled = |name| {
            variables
                .get(name)
                .is_none_or(|value| value.is_empty() || value == "true")
        };
        Self {
            kustomize_build_options: options.split_whitespace().map(str::to_owned).collect(),
            helm_values_file_schemes: schemes.split(',').map(str::to_owned).collect(),
            helm_enabled: is_enabled(HELM_ENABLE),
            kustomize_enabled: is_enabled(KUSTOMIZE_ENABLE),
            jsonnet_enabled: is_enabled(JSONNET_ENABLE),
            rules_file: variables
                .get(RULES)
                .filter(|path| !path.is_empty())
                .map(PathBuf::from),
            temp_dir,
        }
    }

    pub fn allows_values_scheme(&self, scheme: &str) -> bool {
        self.helm_values_file_schemes
            .iter()
            .any(|allowed| allowed.trim().eq_ignore_ascii_case(scheme))
    }
}
