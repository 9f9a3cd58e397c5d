//! What is kept of one object for the needs of other apps.

use crate::app::Resource;
use crate::app::catalog::Indexed;
use crate::k8s::well_known::CLUSTER_ROLE;
use crate::rules::{Package, PackageKind, Provision};

/// `app_runs_workloads` says whether the app can be the controller that one of its roles is for.
pub fn provisions(resource: &Resource, app_runs_workloads: bool) -> Box<[Provision]> {
    let mut kept = Vec::new();
    for provision in &resource.profile.provides {
        match provision {
            Provision::Product { .. }
            | Provision::Package(_)
            | Provision::StorageClass { .. }
            | Provision::Addresses => kept.push(provision.clone()),
            Provision::StatusRights(_) if app_runs_workloads && resource.is(&CLUSTER_ROLE) => {
                kept.push(provision.clone())
            }
            // A workload from a chart marks the app as holding that package. Within an app this
            // adds nothing, since an operator's chart holds the CRDs that it uses.
            Provision::Pods { .. } => {
                let chart = chart_name(resource)
                    .map(|name| Package::new(PackageKind::RenderedChart, &name));
                kept.extend(chart.map(Provision::Package));
            }
            _ => {}
        }
    }
    kept.into()
}

/// The labels of a custom resource that belong to its operator, such as `strimzi.io/cluster`.
pub fn operator_labels(resource: &Resource) -> Box<[(String, String)]> {
    if !resource.is_custom() || resource.is_app_or_set() {
        return Box::default();
    }
    let is_general = |key: &str| {
        !key.contains('/') || key.starts_with("helm.sh/") || key.contains("kubernetes.io/")
    };
    let labels = resource
        .labels()
        .into_iter()
        .filter(|(key, _)| !is_general(key));
    labels
        .map(|(key, value)| (key.to_owned(), value.to_owned()))
        .collect()
}

/// The chart's name from its label: `cilium` for `helm.sh/chart: cilium-1.16.0-rc.1`.
fn chart_name(resource: &Resource) -> Option<String> {
    let labels = resource.object.metadata().get("labels")?;
    let chart = labels.get("helm.sh/chart")?.text()?;
    let starts_version = |word: &&str| {
        let digits = word.trim_start_matches('v');
        digits.starts_with(|c: char| c.is_ascii_digit()) && digits.contains('.')
    };
    let words: Vec<&str> = chart
        .split('-')
        .take_while(|word| !starts_version(word))
        .collect();
    Some(words.join("-"))
}
