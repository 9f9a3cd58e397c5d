//! What an object needs, in terms that hold in any app.

use std::sync::Arc;

use serde::Deserialize;

use super::reference::FieldReference;
use super::rule::Rule;
use crate::finding::Severity;
use crate::k8s::kind_ref::KindRef;
use crate::k8s::rbac::Account;
use crate::k8s::volumes::ClassName;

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
            IfBroken::Note => Some(Severity::Note),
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
