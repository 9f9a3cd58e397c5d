//! What Argo CD tells a plugin through its environment.

use std::collections::BTreeMap;

#[derive(Clone, Debug, Default)]
pub struct Environment(BTreeMap<String, String>);

impl Environment {
    pub fn of_process() -> Self {
        let text =
            std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Self(text.filter(|(name, _)| name.starts_with("ARGOCD_") || name.starts_with("KUBE_")).collect())
    }

    /// Argo CD sets a variable to the empty string where it has no value.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }
}
