//! The settings of each kind of source, under the names that an Application has for them.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::layer::Layer;
use super::setting::Setting;
use super::shape::Pair;
use crate::argocd::environment::BuildEnvironment;
use crate::finding::Span;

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
