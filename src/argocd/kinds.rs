//! What Argo CD knows of kinds: its own, the order in which it applies them, and which ones a wave
//! waits for.

use wildmatch::WildMatch;

use crate::k8s::kind::KindRef;

pub static APPLICATION: KindRef = KindRef::fixed("argoproj.io", "Application");
pub static APPLICATION_SET: KindRef = KindRef::fixed("argoproj.io", "ApplicationSet");
pub static APP_PROJECT: KindRef = KindRef::fixed("argoproj.io", "AppProject");

/// Whether a kind exists wherever Argo CD runs.
pub fn is_argocd(group: &str, kind: &str) -> bool {
    [&APPLICATION, &APPLICATION_SET, &APP_PROJECT]
        .iter()
        .any(|own| own.matches(group, kind))
}

const APPLY_ORDER: &[&str] = &[
    "Namespace",
    "NetworkPolicy",
    "ResourceQuota",
    "LimitRange",
    "PodSecurityPolicy",
    "PodDisruptionBudget",
    "ServiceAccount",
    "Secret",
    "SecretList",
    "ConfigMap",
    "StorageClass",
    "PersistentVolume",
    "PersistentVolumeClaim",
    "CustomResourceDefinition",
    "ClusterRole",
    "ClusterRoleList",
    "ClusterRoleBinding",
    "ClusterRoleBindingList",
    "Role",
    "RoleList",
    "RoleBinding",
    "RoleBindingList",
    "Service",
    "DaemonSet",
    "Pod",
    "ReplicationController",
    "ReplicaSet",
    "Deployment",
    "HorizontalPodAutoscaler",
    "StatefulSet",
    "Job",
    "CronJob",
    "IngressClass",
    "Ingress",
    "APIService",
];

/// Where a kind comes within a wave. Kinds that Argo CD doesn't list tie at the end.
pub fn apply_rank(kind: &str) -> usize {
    APPLY_ORDER
        .iter()
        .position(|&listed| listed == kind)
        .unwrap_or(usize::MAX)
}

/// Whether Argo CD has a health check for a kind, of its own or among the user's `extra` patterns.
pub fn is_checked(group: &str, kind: &str, extra: &[String]) -> bool {
    let name = format!("{group}/{kind}");
    for line in include_str!("health-checked.txt").lines() {
        if line.starts_with('#') {
            continue;
        }
        if line == name || (line.contains('*') && WildMatch::new(line).matches(&name)) {
            return true;
        }
    }
    is_listed(group, kind, extra)
}

/// The patterns are `Kind`, `group/Kind` or `Kind.group`, with wildcards.
pub fn is_listed(group: &str, kind: &str, patterns: &[String]) -> bool {
    let spellings = [
        format!("{group}/{kind}"),
        format!("{kind}.{group}"),
        kind.to_owned(),
    ];
    patterns.iter().any(|pattern| {
        let pattern = WildMatch::new_case_insensitive(pattern);
        spellings.iter().any(|spelling| pattern.matches(spelling))
    })
}
