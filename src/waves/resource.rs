//! An object, with what Argo CD and the rules make of it.

use crate::argocd;
use crate::argocd::kinds::{APPLICATION, APPLICATION_SET};
use crate::argocd::phase::{Phase, Phases, Timing};
use crate::declare::declarations::{Declarations, Written};
use crate::declare::key::Generated;
use crate::declare::reference::CrdName;
use crate::finding::{ObjectKey, Span};
use crate::graph::ItemId;
use crate::k8s::kind::{self, CONFIG_MAP, KindId, KindRef, Kinds, SECRET, SERVICE};
use crate::k8s::manifest::Object;
use crate::k8s::pod::{PodSpec, Volumes};
use crate::rules::{ObjectFacts, Profile, Provision};
use crate::settings::{AppSettings, ExistingWaves};

pub struct Resource {
    pub object: Object,
    /// Earlier copies of the object, which Argo CD drops. They get the same changes.
    pub duplicates: Vec<Object>,
    pub kind_id: KindId,
    pub group: String,
    pub kind: String,
    /// `None` for a cluster-scoped object. Empty where it names none and the app's destination is
    /// not known.
    pub namespace: Option<String>,
    /// The name in the output. For an object that stays nameless, its `generateName`.
    pub name: String,
    /// The name or `generateName` that the user wrote.
    pub written_name: String,
    /// Its position among the objects with the same written name.
    pub occurrence: usize,
    /// How messages name it: the shortest reference that fits it alone.
    pub label: String,
    pub is_hook: bool,
    pub phases: Phases,
    /// The wave that Argo CD would read in the input.
    pub wave: i64,
    /// The hand-written wave that ordering starts from.
    pub tier: i64,
    pub has_health_check: bool,
    pub pod: Option<PodSpec>,
    pub volumes: Volumes,
    pub profile: Profile,
    pub declared: Declarations,
    pub implied: Implied,
}

/// What the tool takes an object to ask for, although nobody wrote it there.
#[derive(Default)]
pub struct Implied {
    /// Set if the object has no name and `Replace=true`, and so goes last. The span is its
    /// `generateName`.
    pub last: Option<Span>,
    /// The object depends on these installers, and waits for its CRD.
    pub installers: Vec<Installer>,
}

/// An object whose `installs-crds` lists the kind of another.
pub struct Installer {
    pub id: ItemId,
    pub crd: Written<CrdName>,
}

impl Resource {
    /// Reads an object's identity, phases and wave. `load` reads the rest.
    pub(super) fn new(object: Object, kinds: &Kinds, settings: &AppSettings) -> Self {
        let kind_id = kinds.of(&object);
        let kind = &kinds[kind_id];
        let written_namespace = object.metadata().text_at("namespace");
        let namespace = if kind.is_cluster_scoped(written_namespace) {
            None
        } else {
            let destination = settings.context.namespace.as_deref();
            Some(
                written_namespace
                    .or(destination)
                    .unwrap_or_default()
                    .to_owned(),
            )
        };
        let generated = Generated::of(&object);
        let name = object.name_or_prefix().to_owned();
        let written_name = match generated {
            Some(Generated::Name(before)) => before.to_owned(),
            _ => name.clone(),
        };
        let Timing { is_hook, phases } = Timing::of(&object);
        let wave = argocd::written_wave(&object).map_or(0, |(wave, _)| wave);
        let tier = match (settings.order.existing_waves, generated) {
            (ExistingWaves::Replace, Some(Generated::Wave(before))) if is_hook => before,
            (ExistingWaves::Replace, _) if !is_hook && !phases.is_empty() => 0,
            _ => wave,
        };
        Self {
            label: format!("{}/{written_name}", kind.kind),
            group: kind.group.clone(),
            kind: kind.kind.clone(),
            object,
            duplicates: Vec::new(),
            kind_id,
            namespace,
            name,
            written_name,
            occurrence: 0,
            is_hook,
            phases,
            wave,
            tier,
            has_health_check: false,
            pod: None,
            volumes: Volumes::default(),
            profile: Profile::default(),
            declared: Declarations::default(),
            implied: Implied::default(),
        }
    }

    pub(super) fn facts<'a>(&'a self, kinds: &'a Kinds) -> ObjectFacts<'a> {
        ObjectFacts {
            object: &self.object,
            kind: &kinds[self.kind_id],
            namespace: self.scope(),
            has_health_check: self.has_health_check,
            pod: self.pod.as_ref(),
            volumes: &self.volumes,
        }
    }

    /// Its key as the user wrote it, which stays the same through every stage.
    pub fn key(&self) -> ObjectKey {
        ObjectKey {
            group: self.group.clone(),
            kind: self.kind.clone(),
            namespace: self.namespace.clone(),
            name: self.written_name.clone(),
            occurrence: self.occurrence,
        }
    }

    /// Its key in the cluster, where its name may be a generated one.
    pub fn live_key(&self) -> ObjectKey {
        ObjectKey {
            name: self.name.clone(),
            occurrence: 0,
            ..self.key()
        }
    }

    /// Its label, with the name that it has in the cluster.
    pub fn title(&self) -> String {
        match self.label.strip_suffix(&self.written_name) {
            Some(prefix) => format!("{prefix}{}", self.name),
            None => self.label.clone(),
        }
    }

    pub fn is(&self, kind: &KindRef) -> bool {
        kind.matches(&self.group, &self.kind)
    }

    pub fn is_app_or_set(&self) -> bool {
        self.is(&APPLICATION) || self.is(&APPLICATION_SET)
    }

    pub fn is_custom(&self) -> bool {
        kind::is_custom(&self.group)
    }

    /// Whether a successful sync applies it.
    pub fn is_applied(&self) -> bool {
        !self.phases.is_empty()
    }

    /// Whether an inferred rule may move it.
    pub fn may_move(&self) -> bool {
        self.is_applied() && !self.declared.opts_out
    }

    /// Whether a wave waits until it is healthy. Most Services are healthy at once, and whoever
    /// orders Applications gives Argo CD a check for them.
    pub fn can_hold_wave(&self) -> bool {
        if self.is(&SERVICE) {
            return self.profile.is_load_balancer;
        }
        self.has_health_check || self.is(&APPLICATION)
    }

    /// Whether it is a custom resource that may bring about objects that no rule knows of.
    pub fn may_supply(&self) -> bool {
        self.profile
            .provides
            .iter()
            .any(|provision| matches!(provision, Provision::Unknown))
    }

    /// Its first phase and its tier, which sort as the input orders them.
    pub fn written_place(&self) -> (Option<Phase>, i64) {
        (self.phases.first(), self.tier)
    }

    pub fn starts_pods(&self) -> bool {
        self.pod.as_ref().is_some_and(|pod| pod.starts)
    }

    /// The namespace, or an empty string for a cluster-scoped object.
    pub fn scope(&self) -> &str {
        self.namespace.as_deref().unwrap_or_default()
    }

    /// Where its wave is written, or else its name.
    pub fn wave_span(&self) -> Span {
        match argocd::written_wave(&self.object) {
            Some((_, entry)) => entry.span(),
            None => self.object.span(),
        }
    }

    /// The place of the annotation or field that puts it in the last wave of its phase, if any.
    pub fn last(&self) -> Option<&Span> {
        self.declared.last.as_ref().or(self.implied.last.as_ref())
    }

    /// Whether it has a dependency or a wait, declared or implied.
    pub fn has_dependencies(&self) -> bool {
        self.declared.has_needs() || !self.implied.installers.is_empty()
    }

    pub fn asks_for_order(&self) -> bool {
        self.declared.asks_for_order() || self.has_dependencies() || self.last().is_some()
    }

    /// The name of a ConfigMap or Secret without the hash that Kustomize's generators add.
    pub fn unhashed_name(&self) -> Option<&str> {
        if !self.is(&CONFIG_MAP) && !self.is(&SECRET) {
            return None;
        }
        without_hash(&self.name)
    }
}

/// A name without the hash that Kustomize's generators add, if it ends in one.
pub fn without_hash(name: &str) -> Option<&str> {
    let (stem, hash) = name.rsplit_once('-')?;
    let is_hash = hash.len() == 10 && hash.chars().all(|c| "2456789bcdfghkmt".contains(c));
    is_hash.then_some(stem)
}
