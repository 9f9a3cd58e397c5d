//! The kinds and names that the code treats in a way of their own.

use super::kind_ref::KindRef;

const ADMISSION: &str = "admissionregistration.k8s.io";
/// The annotation in which kubectl keeps a copy of the whole object, with any secret in it.
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
pub const RBAC: &str = "rbac.authorization.k8s.io";

pub const CLAIM: KindRef = KindRef::fixed("", "PersistentVolumeClaim");
pub const CLUSTER_ROLE: KindRef = KindRef::fixed(RBAC, "ClusterRole");
pub const CLUSTER_ROLE_BINDING: KindRef = KindRef::fixed(RBAC, "ClusterRoleBinding");
pub const CONFIG_MAP: KindRef = KindRef::fixed("", "ConfigMap");
pub const CONSTRAINT_TEMPLATE: KindRef =
    KindRef::fixed("templates.gatekeeper.sh", "ConstraintTemplate");
pub const CRD: KindRef = KindRef::fixed("apiextensions.k8s.io", "CustomResourceDefinition");
pub const JOB: KindRef = KindRef::fixed("batch", "Job");
pub const MUTATING_WEBHOOKS: KindRef = KindRef::fixed(ADMISSION, "MutatingWebhookConfiguration");
pub const NAMESPACE: KindRef = KindRef::fixed("", "Namespace");
pub const POD: KindRef = KindRef::fixed("", "Pod");
pub const REFERENCE_GRANT: KindRef = KindRef::fixed("gateway.networking.k8s.io", "ReferenceGrant");
pub const ROLE: KindRef = KindRef::fixed(RBAC, "Role");
pub const ROLE_BINDING: KindRef = KindRef::fixed(RBAC, "RoleBinding");
pub const SECRET: KindRef = KindRef::fixed("", "Secret");
pub const SERVICE: KindRef = KindRef::fixed("", "Service");
pub const SERVICE_ACCOUNT: KindRef = KindRef::fixed("", "ServiceAccount");
pub const STORAGE_CLASS: KindRef = KindRef::fixed("storage.k8s.io", "StorageClass");
pub const SUBSCRIPTION: KindRef = KindRef::fixed("operators.coreos.com", "Subscription");
pub const VALIDATING_WEBHOOKS: KindRef =
    KindRef::fixed(ADMISSION, "ValidatingWebhookConfiguration");
