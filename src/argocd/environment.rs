//! What Argo CD tells a renderer about an app, which its manual calls the build environment.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::application::{Application, Parameters, Plugin, Source, parse_parameters};

/// Argo CD puts this before the name of each entry in `plugin.env`.
const PLUGIN_ENV_PREFIX: &str = "ARGOCD_ENV_";

/// What a renderer is told about an app. It comes from the variables that Argo CD gives the
/// sidecar, or from an Application.
#[derive(Clone, Debug, Default)]
pub struct BuildEnvironment {
    pub app_name: Option<String>,
    /// The destination namespace.
    pub namespace: Option<String>,
    pub project: Option<String>,
    /// The commit.
    pub revision: Option<String>,
    pub repo_url: Option<String>,
    pub source_path: Option<String>,
    pub target_revision: Option<String>,
    /// The version of the destination cluster.
    pub kube_version: Option<String>,
    /// What the destination cluster serves, as `group/version` and `group/version/Kind`.
    pub api_versions: Option<Vec<String>>,
    /// What a chart is told if that is not known. Nothing else may rely on it.
    pub likely_api_versions: Arc<[String]>,
    /// The app's sync options. They are known only from an Application, since no variable holds
    /// them.
    pub sync_options: Option<Vec<String>>,
    /// The entries of `plugin.env`, by the names that the Application gives them.
    pub plugin_env: BTreeMap<String, String>,
    /// Argo CD's variables that have no field here. Only a user's `$NAME` reads them.
    pub other_variables: BTreeMap<String, String>,
}

impl BuildEnvironment {
    pub fn from_variables(variables: &BTreeMap<String, String>) -> Self {
        let mut environment = Self::default();
        for (name, value) in variables {
            // Argo CD sets a variable to the empty string where it has no value.
            if !value.is_empty() {
                environment.read_variable(name, value.clone());
            }
        }
        environment
    }

    fn read_variable(&mut self, name: &str, value: String) {
        match name {
            "ARGOCD_APP_NAME" => self.app_name = Some(value),
            "ARGOCD_APP_NAMESPACE" => self.namespace = Some(value),
            "ARGOCD_APP_PROJECT_NAME" => self.project = Some(value),
            "ARGOCD_APP_REVISION" => self.revision = Some(value),
            "ARGOCD_APP_SOURCE_REPO_URL" => self.repo_url = Some(value),
            "ARGOCD_APP_SOURCE_PATH" => self.source_path = Some(value),
            "ARGOCD_APP_SOURCE_TARGET_REVISION" => self.target_revision = Some(value),
            "KUBE_VERSION" => self.kube_version = Some(value),
            "KUBE_API_VERSIONS" => {
                self.api_versions = Some(value.split(',').map(str::to_owned).collect());
            }
            _ => {
                if let Some(name) = name.strip_prefix(PLUGIN_ENV_PREFIX) {
                    self.plugin_env.insert(name.to_owned(), value);
                } else if name.starts_with("ARGOCD_APP_") {
                    self.other_variables.insert(name.to_owned(), value);
                }
            }
        }
    }

    /// What a user's `$NAME` stands for, but for the entries of `plugin.env`.
    fn variable(&self, name: &str) -> Option<String> {
        match name {
            "ARGOCD_APP_NAME" => self.app_name.clone(),
            "ARGOCD_APP_NAMESPACE" => self.namespace.clone(),
            "ARGOCD_APP_PROJECT_NAME" => self.project.clone(),
            "ARGOCD_APP_REVISION" => self.revision.clone(),
            "ARGOCD_APP_SOURCE_REPO_URL" => self.repo_url.clone(),
            "ARGOCD_APP_SOURCE_PATH" => self.source_path.clone(),
            "ARGOCD_APP_SOURCE_TARGET_REVISION" => self.target_revision.clone(),
            "KUBE_VERSION" => self.kube_version.clone(),
            "KUBE_API_VERSIONS" => self.api_versions.as_ref().map(|list| list.join(",")),
            _ => self.other_variables.get(name).cloned(),
        }
    }

    /// Takes what an Application says of itself and of one source. What no Application knows
    /// stays: the cluster's versions, and the commit of a branch.
    pub fn set_application(&mut self, application: &Application, source: &Source) {
        self.app_name = Some(application.key().name.clone());
        self.namespace = application.spec.destination.namespace().map(str::to_owned);
        self.project = application.spec.project().map(str::to_owned);
        self.repo_url = source.repo_url().map(str::to_owned);
        self.source_path = source.path().map(str::to_owned);
        self.target_revision = source.target_revision().map(str::to_owned);
        self.sync_options = Some(application.spec.sync_policy.sync_options.clone());
        if let Some(commit) = source.commit() {
            self.revision = Some(commit.to_owned());
        }
    }

    /// An entry's value may name Argo CD's own variables, but not another entry.
    pub fn add_plugin_env(&mut self, plugin: &Plugin) {
        for entry in &plugin.env {
            let value = expand(&entry.value, |name| self.variable(name));
            self.plugin_env.insert(entry.name.clone(), value);
        }
    }

    /// Expands the app's variables in a source's setting, as Argo CD does. Those of the process
    /// stay out of reach.
    pub fn substitute(&self, text: &str) -> String {
        expand(text, |name| self.app_variable(name))
    }

    fn app_variable(&self, name: &str) -> Option<String> {
        if let Some(name) = name.strip_prefix(PLUGIN_ENV_PREFIX) {
            return self.plugin_env.get(name).cloned();
        }
        match name.strip_prefix("ARGOCD_APP_")? {
            "NAME" | "NAMESPACE" | "REVISION" => self.variable(name),
            // These follow the revision in force, which a setting may have replaced.
            "REVISION_SHORT" => self.short_revision(7),
            "REVISION_SHORT_8" => self.short_revision(8),
            rest if rest.starts_with("PROJECT_NAME") || rest.starts_with("SOURCE_") => {
                self.variable(name)
            }
            _ => None,
        }
    }

    fn short_revision(&self, length: usize) -> Option<String> {
        let revision = self.revision.as_deref()?;
        Some(revision[..revision.floor_char_boundary(length)].to_owned())
    }
}

/// The plugin parameters among the variables that Argo CD gives the sidecar.
pub fn parameters(variables: &BTreeMap<String, String>) -> Parameters {
    match variables.get("ARGOCD_APP_PARAMETERS") {
        Some(json) if !json.is_empty() => parse_parameters(json),
        _ => Ok(Vec::new()),
    }
}

/// Replaces `$NAME` and `${NAME}` by Go's rules, as Argo CD does: `$$` is `$`, and an unknown
/// name vanishes.
fn expand(text: &str, value_of: impl Fn(&str) -> Option<String>) -> String {
    let mut expanded = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('$') {
        expanded.push_str(before);
        let (name, after_name) = split_name(after);
        if name == "$" {
            expanded.push('$');
        } else if let Some(value) = value_of(name) {
            expanded.push_str(&value);
        }
        rest = after_name;
    }
    expanded + rest
}

/// Splits what follows a `$` into a name and the rest. The name is `$` where the sign stays.
fn split_name(text: &str) -> (&str, &str) {
    if let Some(inner) = text.strip_prefix('{') {
        // Go drops a `${` that is never closed.
        return inner.split_once('}').unwrap_or(("", inner));
    }
    // The shell's special variables have names of one character.
    if text.starts_with(|c: char| c.is_ascii_digit() || "*#$@!?-".contains(c)) {
        return text.split_at(1);
    }
    let length = text
        .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .unwrap_or(text.len());
    if length == 0 {
        return ("$", text);
    }
    text.split_at(length)
}

#[cfg(test)]
mod tests {
    #[test]
    fn variables_expand_as_in_go() {
        let cases = [
            ("$A-${A}b $Ab.", "x-xb ."),
            ("$$A $ é$é $", "$A $ é$é $"),
            ("$2a$10 $?", "a0 "),
            ("${} ${A", " A"),
        ];
        let value_of = |name: &str| (name == "A").then(|| "x".to_owned());
        for (text, expanded) in cases {
            assert_eq!(super::expand(text, value_of), expanded);
        }
    }
}
