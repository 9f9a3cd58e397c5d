//! What the operator of the sidecar decides for all apps.
//!
//! An Application can't set these variables: its own all start with `ARGOCD_ENV_`.

use std::collections::BTreeMap;
use std::path::PathBuf;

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
