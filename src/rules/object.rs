//! What rules are given of an object, and what they give back.

use super::need::Need;
use super::provision::Provision;
use crate::k8s::kind::Kind;
use crate::k8s::kind_ref::KindRef;
use crate::k8s::manifest::Object;
use crate::k8s::pod::PodSpec;
use crate::k8s::volumes::Volumes;
use crate::k8s::well_known::SERVICE;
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
        // A suspended CronJob is Healthy.
        (is_set("spec.paused") || is_set("spec.suspend")) && self.kind.kind != "CronJob"
    }

    pub(super) fn is_autoscaler(&self) -> bool {
        matches!(
            self.kind.kind.as_str(),
            "HorizontalPodAutoscaler" | "VerticalPodAutoscaler" | "ScaledObject" | "ScaledJob"
        )
    }
}
