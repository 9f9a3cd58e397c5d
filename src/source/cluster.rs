//! What a chart is told about the destination cluster.

use crate::finding::{Code, Fallible, Finding};
use crate::settings::Settings;

/// Helm's flags for it, with `prefix` before each name. The source's own versions replace the cluster's.
pub fn flags(
    prefix: &str,
    version: Option<&str>,
    apis: &[String],
    settings: &Settings,
) -> Fallible<Vec<String>> {
    let version = version
        .or(settings.environment.get("KUBE_VERSION"))
        .map(numbers)
        .transpose()?;
    let apis: Vec<&str> = match settings.environment.get("KUBE_API_VERSIONS") {
        Some(served) if apis.is_empty() => served.split(',').collect(),
        _ => apis.iter().map(String::as_str).collect(),
    };
    let version = version.map(|version| format!("--{prefix}kube-version={version}"));
    Ok(version
        .into_iter()
        .chain(
            apis.iter()
                .map(|api| format!("--{prefix}api-versions={api}")),
        )
        .collect())
}

/// `v1.31.2-eks-7f9249a` is `1.31.2`.
fn numbers(version: &str) -> Fallible<&str> {
    let bare = version.trim().trim_start_matches('v');
    let numbers = bare
        .split(|c: char| !c.is_ascii_digit() && c != '.')
        .next()
        .unwrap_or_default()
        .trim_end_matches('.');
    if !numbers.contains('.') || numbers.split('.').any(str::is_empty) {
        let finding = Finding::error(
            Code::BadSetting,
            format!("`{version}` is not a Kubernetes version"),
        );
        return Err(finding.help("give `kubeVersion` as in `1.34.3`").into());
    }
    Ok(numbers)
}
