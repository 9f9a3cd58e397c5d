//! The flags that describe a release, besides its values.

use crate::finding::Fallible;
use crate::settings::SourceSettings;
use crate::source::cluster;

/// The flags of the release. Each value is joined to its flag, so that none can pass for a flag
/// itself.
pub fn flags(settings: &SourceSettings) -> Fallible<Vec<String>> {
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
