//! What a chart is told about the destination cluster.

use crate::argocd::environment::BuildEnvironment;
use crate::finding::{Code, Fallible, Finding};

/// Helm's flags for the cluster, with `prefix` before each name. The source's own versions replace
/// the cluster's.
pub fn flags(
    prefix: &str,
    kube_version: Option<&str>,
    api_versions: &[String],
    environment: &BuildEnvironment,
) -> Fallible<Vec<String>> {
    let mut flags = Vec::new();
    if let Some(version) = kube_version.or(environment.kube_version.as_deref()) {
        let version = numeric_version(version)?;
        flags.push(format!("--{prefix}kube-version={version}"));
    }
    let api_versions = match &environment.api_versions {
        _ if !api_versions.is_empty() => api_versions,
        Some(served) => served,
        None => &*environment.likely_api_versions,
    };
    for api_version in api_versions {
        flags.push(format!("--{prefix}api-versions={api_version}"));
    }
    Ok(flags)
}

/// `v1.31.2-eks-7f9249a` is `1.31.2`.
fn numeric_version(version: &str) -> Fallible<&str> {
    let bare = version.trim().trim_start_matches('v');
    let end = bare
        .find(|c: char| !c.is_ascii_digit() && c != '.')
        .unwrap_or(bare.len());
    let numbers = bare[..end].trim_end_matches('.');
    if !numbers.contains('.') || numbers.split('.').any(str::is_empty) {
        let message = format!("`{version}` is not a Kubernetes version");
        let help = "give `kubeVersion` as in `1.34.3`";
        return Err(Finding::error(Code::BadSetting, message).help(help).into());
    }
    Ok(numbers)
}
