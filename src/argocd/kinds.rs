//! Argo CD's own kinds, and the order in which it applies kinds within a wave.

use crate::k8s::kind_ref::KindRef;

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
