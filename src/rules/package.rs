//! Which API groups a package brings. Only its name tells: `grafana-operator` brings
//! `grafana.integreatly.org`.

use std::collections::BTreeSet;

#[derive(Clone, Debug)]
pub struct Package {
    pub manager: Manager,
    /// Those of its name that may also be in the name of a group.
    pub words: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Manager {
    Crossplane,
    Olm,
}

/// Words that many packages and groups have.
const COMMON_WORDS: [&str; 33] = [
    "ai",
    "api",
    "app",
    "apps",
    "certified",
    "cloud",
    "cluster",
    "co",
    "com",
    "community",
    "config",
    "contrib",
    "core",
    "coreos",
    "crossplane",
    "dev",
    "family",
    "for",
    "io",
    "k8s",
    "m",
    "management",
    "manager",
    "net",
    "openshift",
    "operator",
    "operators",
    "org",
    "provider",
    "redhat",
    "rh",
    "sh",
    "upbound",
];

/// Products whose API groups bear another name: a part of the package's name, and a word of a
/// group.
const OTHER_NAMES: [(&str, &str); 19] = [
    ("advanced-cluster-management", "open"),
    ("amq-streams", "strimzi"),
    ("argocd", "argoproj"),
    ("cloudnative-pg", "cnpg"),
    ("crunchy", "crunchydata"),
    ("elasticsearch-eck", "elastic"),
    ("gitops", "argoproj"),
    ("kubevirt", "hco"),
    ("oadp", "velero"),
    ("odf", "ocs"),
    ("odf", "noobaa"),
    ("pipelines", "tekton"),
    ("rhacs", "stackrox"),
    ("rhbk", "keycloak"),
    ("rhods", "opendatahub"),
    ("rhsso", "keycloak"),
    ("serverless", "knative"),
    ("servicemesh", "maistra"),
    ("servicemesh", "sailoperator"),
];

/// The groups of Crossplane itself, and those that OpenShift has before any Subscription.
const PLATFORM_GROUPS: [&str; 19] = [
    "apiextensions.crossplane.io",
    "ops.crossplane.io",
    "pkg.crossplane.io",
    "protection.crossplane.io",
    "apps.openshift.io",
    "authorization.openshift.io",
    "autoscaling.openshift.io",
    "build.openshift.io",
    "console.openshift.io",
    "image.openshift.io",
    "machine.openshift.io",
    "machineconfiguration.openshift.io",
    "monitoring.coreos.com",
    "network.openshift.io",
    "project.openshift.io",
    "route.openshift.io",
    "security.openshift.io",
    "template.openshift.io",
    "user.openshift.io",
];

fn telling_words(text: &str) -> BTreeSet<String> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric());
    words
        .filter(|word| !word.is_empty() && !COMMON_WORDS.contains(word))
        .map(str::to_owned)
        .collect()
}

impl Package {
    /// `image` is the Provider's package, such as `registry/upbound/provider-gcp-storage:v1`.
    pub fn crossplane(name: &str, image: &str) -> Self {
        let repository = image.rsplit('/').next().unwrap_or(image);
        let repository = repository.split([':', '@']).next().unwrap_or(repository);
        let mut words = telling_words(repository);
        if words.is_empty() {
            words = telling_words(name);
        }
        Self {
            manager: Manager::Crossplane,
            words,
        }
    }

    pub fn olm(name: &str) -> Self {
        let mut words = telling_words(name);
        for (part, word) in OTHER_NAMES {
            if name.contains(part) {
                words.insert(word.to_owned());
            }
        }
        Self {
            manager: Manager::Olm,
            words,
        }
    }

    /// What a package that brings an API group would be like, unless none would.
    pub fn for_group(group: &str) -> Option<Self> {
        if PLATFORM_GROUPS.contains(&group) || group.ends_with(".k8s.io") {
            return None;
        }
        let is_crossplane = group.ends_with(".crossplane.io") || group.ends_with(".upbound.io");
        let manager = if is_crossplane {
            Manager::Crossplane
        } else {
            Manager::Olm
        };
        Some(Self {
            manager,
            words: telling_words(group),
        })
    }
}
