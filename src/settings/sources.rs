//! The settings of each kind of source, under the names that an Application has for them.

use serde::Deserialize;
use serde_json::Value as Json;

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Pair {
    pub name: String,
    pub value: String,
    /// Helm's `forceString`, or Jsonnet's `code`.
    pub marked: bool,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Directory {
    pub recurse: bool,
    pub include: Option<String>,
    pub exclude: Option<String>,
    pub jsonnet: Jsonnet,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Jsonnet {
    pub ext_vars: Vec<Pair>,
    pub tlas: Vec<Pair>,
    pub libs: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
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
    /// It only marks the source as a chart.
    version: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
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
