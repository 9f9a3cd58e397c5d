//! What an object needs and provides, in terms that hold in any app.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Deserialize;

use super::injector::Marks;
use super::package::Package;
use super::reference::FieldReference;
use super::rule::{BuiltIn, Rule};
use crate::argocd::handling::Handling;
use crate::finding::Severity;
use crate::k8s::kind::{Kind, KindRef, SERVICE};
use crate::k8s::manifest::Object;
use crate::k8s::pod::{ClassName, PodSpec, Volumes};
use crate::k8s::rbac::{Account, Binding, ReferenceGrant, WebhookConfiguration};
use crate::k8s::selector::Selector;
use crate::yaml::Value;

#[derive(Clone, Copy)]
pub struct ObjectFacts<'a> {
    pub object: &'a Object,
    pub kind: &'a Kind,
    /// Empty for a cluster-scoped object, and where the app's destination is not known.
    pub namespace: &'a str,
    pub has_health_check: bool,
    pub pod: Option<&'a PodSpec>,
    pub volumes: &'a Volumes,
}

#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub needs: Vec<Need>,
    pub provides: Vec<Provision>,
    /// A Service that is Progressing until it has an address.
    pub is_load_balancer: bool,
    /// Argo CD calls it Suspended, and waits for ever.
    pub is_suspended: bool,
    /// An OLM Subscription with manual approval.
    pub awaits_approval: bool,
}

impl Profile {
    /// The words on a Job's command line, sorted.
    pub fn command_words(&self) -> &[String] {
        for provision in &self.provides {
            if let Provision::CommandWords(words) = provision {
                return words;
            }
        }
        &[]
    }
}

impl ObjectFacts<'_> {
    pub(super) fn is(&self, kind: &KindRef) -> bool {
        kind.matches(&self.kind.group, &self.kind.kind)
    }

    pub(super) fn is_load_balancer(&self) -> bool {
        self.is(&SERVICE) && self.object.root().text_at("spec.type") == Some("LoadBalancer")
    }

    pub(super) fn is_suspended(&self) -> bool {
        let is_set = |path| self.object.root().at(path).and_then(Value::as_bool) == Some(true);
        // The health checks of these pay no heed to it.
        let is_healthy = matches!(&*self.kind.kind, "CronJob" | "CronWorkflow" | "Prometheus");
        (is_set("spec.paused") || is_set("spec.suspend")) && !is_healthy
    }

    pub(super) fn is_autoscaler(&self) -> bool {
        matches!(
            self.kind.kind.as_str(),
            "HorizontalPodAutoscaler" | "VerticalPodAutoscaler" | "ScaledObject" | "ScaledJob"
        )
    }
}

/// The controllers of these groups add no finalizer to what users write.
const WITHOUT_FINALIZERS: [&str; 4] = [
    "cert-manager.io",
    "gateway.networking.k8s.io",
    "metallb.io",
    "monitoring.coreos.com",
];

/// Whether the deletion of a custom resource may wait for its controller. Most finalizers are added
/// in the cluster, where no manifest shows them.
pub fn may_have_finalizer(group: &str, handling: Handling) -> bool {
    handling.has_finalizers || !WITHOUT_FINALIZERS.contains(&group)
}

#[derive(Clone, Debug)]
pub struct Need {
    pub rule: Arc<Rule>,
    pub target: Target,
    pub if_broken: IfBroken,
    pub if_unmet: IfUnmet,
    /// Whether the provider needs the object too, so that the two share a wave.
    pub is_mutual: bool,
}

impl Need {
    pub fn new(rule: &Arc<Rule>, target: Target, if_broken: IfBroken) -> Self {
        Self {
            rule: Arc::clone(rule),
            target,
            if_broken,
            if_unmet: IfUnmet::Ignore,
            is_mutual: false,
        }
    }

    /// Whether without it the sync fails, the object never turns healthy, or pods are made wrongly.
    pub fn is_hard(&self) -> bool {
        // Within an app these two do no harm, since Argo CD pulls them forward.
        self.rule.is(BuiltIn::Namespace)
            || self.rule.is(BuiltIn::Crd)
            || self.if_broken <= IfBroken::Likely
    }
}

#[derive(Clone, Debug)]
pub enum Target {
    Object(ObjectName),
    /// An object, and under a rule of its own whatever produces that object.
    ObjectOrProducer(ObjectName, Arc<Rule>),
    /// The workloads behind a Service.
    Backends(ObjectName),
    /// Every object of a kind in a namespace.
    Every {
        kind: KindRef,
        namespace: String,
    },
    /// The CRD of its own kind.
    Definition,
    /// The workloads that may update its status.
    Controller,
    /// The bindings and roles of a ServiceAccount.
    Rights(Account),
    /// The claims that its pods mount.
    Claims,
    StorageClass(ClassName),
    /// Whatever a field names by convention.
    Reference(Box<FieldReference>),
    /// A Service that its pods call, and the workloads behind it.
    Host(ObjectName),
    /// Any pool of addresses for LoadBalancer Services.
    AddressPool,
    /// The mutating webhooks that its pods ask for, by these marks or by those of their Namespace.
    Injectors(Box<Marks>),
    /// Everything else in its tier, since it may never turn healthy.
    EndOfTier,
}

impl Target {
    /// The object that is needed, where it is one with a name.
    pub fn object(&self) -> Option<&ObjectName> {
        match self {
            Self::Object(object) | Self::ObjectOrProducer(object, _) => Some(object),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct ObjectName {
    pub kind: KindRef,
    pub scope: Scope,
    pub name: String,
}

impl ObjectName {
    pub fn new(kind: KindRef, namespace: &str, name: &str) -> Self {
        Self {
            kind,
            scope: Scope::Within(namespace.to_owned()),
            name: name.to_owned(),
        }
    }
}

/// Where to look for a name. It plays no part for a cluster-scoped kind.
#[derive(Clone, Debug)]
pub enum Scope {
    /// The empty namespace is the app's destination.
    Within(String),
    /// This namespace first, and then any.
    Anywhere(String),
}

impl Scope {
    pub fn namespace(&self) -> &str {
        match self {
            Self::Within(namespace) | Self::Anywhere(namespace) => namespace,
        }
    }
}

/// What to say if hand-written waves or phases put the object first. The gravest sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum IfBroken {
    /// The sync hangs or fails.
    Warn,
    /// It does if a guess at the need is right, which is not enough for a warning.
    #[serde(skip)]
    Likely,
    /// The sync may hang or fail.
    Note,
    Harmless,
}

impl Rule {
    /// How grave it is where this rule doesn't hold, if that is worth a finding.
    pub fn severity(&self, if_broken: IfBroken) -> Option<Severity> {
        match if_broken {
            _ if self.silent => None,
            IfBroken::Warn => Some(Severity::Warning),
            IfBroken::Likely | IfBroken::Note => Some(Severity::Note),
            IfBroken::Harmless => None,
        }
    }
}

impl IfBroken {
    pub fn warn_if(is_harmful: bool) -> Self {
        if is_harmful {
            Self::Warn
        } else {
            Self::Harmless
        }
    }
}

/// What follows if nothing in the app meets a need.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum IfUnmet {
    /// The needed object is taken to be in the cluster already.
    #[default]
    Ignore,
    /// A custom resource of the app may supply it.
    SeekSupplier,
    /// The object may never turn healthy.
    GoLast,
}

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
    /// A Namespace's marks, which may ask an injector to change its pods.
    Marks(Box<Marks>),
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
