//! What an object provides, besides itself.

use std::collections::BTreeSet;

use super::package::Package;
use crate::k8s::grant::ReferenceGrant;
use crate::k8s::kind_ref::KindRef;
use crate::k8s::rbac::Binding;
use crate::k8s::selector::Selector;
use crate::k8s::webhook::WebhookConfiguration;

#[derive(Clone, Debug)]
pub enum Provision {
    /// An object that its controller makes. Without a namespace, it is in that of its producer.
    Product {
        kind: KindRef,
        namespace: Option<String>,
        name: String,
    },
    /// Pods that keep running, so that they can stand behind a Service or be a controller.
    Pods {
        service_account: String,
        labels: Vec<(String, String)>,
    },
    /// A Service, for the pods that this matches.
    Service(Selector),
    /// A role for some ServiceAccounts.
    Binding(Binding),
    /// A role's right to update the status of resources, which marks their controller.
    StatusRights(StatusRights),
    /// A role's right to create PersistentVolumes, which marks a provisioner.
    VolumeRights,
    /// A role's right to approve OLM's install plans.
    ApprovalRights,
    /// Addresses for LoadBalancer Services.
    Addresses,
    Grant(ReferenceGrant),
    /// The kinds of an operator that it installs.
    Package(Package),
    StorageClass {
        is_default: bool,
        binds_at_once: bool,
    },
    Webhooks(WebhookConfiguration),
    /// The words on a Job's command line, any of which may name an object that it works on.
    CommandWords(Vec<String>),
    /// A custom resource may bring about objects that no rule knows of.
    Unknown,
}

/// The right to update the status of each of these resources, in each of these API groups.
#[derive(Clone, Debug)]
pub struct StatusRights {
    pub groups: BTreeSet<String>,
    /// Plurals, or `*`.
    pub resources: BTreeSet<String>,
}
