//! What one object offers to other apps.

use super::model::Offer;
use crate::app::Resource;
use crate::k8s::kind::Kind;
use crate::k8s::well_known::{CLUSTER_ROLE, SUBSCRIPTION};
use crate::rules::Provision;

pub fn of(resource: &Resource, app_runs_workloads: bool) -> Vec<Offer> {
    let mut offers = Vec::new();
    offers.extend(Kind::defined_by(&resource.object).map(Offer::Kind));
    for crd in &resource.declared.installs_crds {
        offers.push(Offer::InstalledCrd(crd.value.clone()));
    }
    for provision in &resource.profile.provides {
        match provision {
            Provision::Package(package) => {
                offers.push(Offer::Package(package_name(resource), package.clone()));
            }
            Provision::Pods { .. } => offers.extend(chart_name(resource).map(Offer::Chart)),
            Provision::StatusRights(rights) if app_runs_workloads && resource.is(&CLUSTER_ROLE) => {
                offers.push(Offer::StatusRights(rights.clone()));
            }
            Provision::StorageClass {
                is_default: true, ..
            } => offers.push(Offer::DefaultStorageClass),
            Provision::Addresses => offers.push(Offer::Addresses),
            _ => {}
        }
    }
    offers
}

fn package_name(resource: &Resource) -> String {
    let subscribed = resource.object.root().text_at("spec.name");
    match subscribed {
        Some(name) if resource.is(&SUBSCRIPTION) => name.to_owned(),
        _ => resource.name.clone(),
    }
}

/// `cilium` of the label `helm.sh/chart: cilium-1.16.0-rc.1`.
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
