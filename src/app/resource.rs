//! One node of the order: an object, with what Argo CD makes of it.

use super::declared::Declared;
use super::keys;
use crate::argocd;
use crate::argocd::kinds::{self, KindId, Kinds};
use crate::argocd::phase::{self, Phases};
use crate::finding::{Code, Finding, Span};
use crate::k8s::manifest::Object;
use crate::settings::{AppSettings, ExistingWaves};

/// An index into the app's resources, and the resource's node in the graph.
pub type Id = usize;

pub struct Resource {
    pub object: Object,
    /// Objects that get the same wave: earlier copies of this one, or a gate's account and rights.
    pub followers: Vec<Object>,
    pub kind_id: KindId,
    pub group: String,
    pub kind: String,
    /// `None` for a cluster-scoped object. Empty where it names none and the app's destination is not known.
    pub namespace: Option<String>,
    /// The name in the output. For an object that stays nameless, its `generateName`.
    pub name: String,
    /// The name or `generateName` that the user wrote.
    pub first_name: String,
    /// How messages name it: the shortest reference that fits it alone.
    pub label: String,
    pub is_hook: bool,
    pub is_gate: bool,
    pub phases: Phases,
    /// The wave that Argo CD would read in the input.
    pub wave: i64,
    /// The wave that it starts from. A new gate has none, and takes that of the first object that waits for it.
    pub tier: Option<i64>,
    pub declared: Declared,
}

impl Resource {
    pub(super) fn new(object: Object, kinds: &mut Kinds, settings: &AppSettings) -> Self {
        let kind_id = kinds.of(&object);
        let kind = &kinds[kind_id];
        let written = object.metadata().text_at("namespace");
        // The scope of a custom kind may be a guess, which a namespace on the object overrules.
        let cluster = kind.cluster && (written.is_none() || kind.is_certain);
        let namespace = (!cluster).then(|| {
            written
                .or(settings.context.namespace.as_deref())
                .unwrap_or_default()
                .to_owned()
        });
        let name = object.name_or_prefix().to_owned();
        let first_name = keys::generated(&object, keys::FIRST_NAME)
            .unwrap_or(&name)
            .to_owned();
        let (is_hook, phases) = phase::classify(&object);
        let wave = argocd::written_wave(&object).map_or(0, |(wave, _)| wave);
        let tier = match settings.order.existing_waves {
            ExistingWaves::Replace if is_hook => keys::generated(&object, keys::FIRST_WAVE)
                .and_then(|first| first.parse().ok())
                .unwrap_or(wave),
            ExistingWaves::Replace if !phases.is_empty() => 0,
            _ => wave,
        };
        Self {
            label: format!("{}/{first_name}", kind.kind),
            group: kind.group.clone(),
            kind: kind.kind.clone(),
            followers: Vec::new(),
            is_gate: false,
            tier: Some(tier),
            declared: Declared::default(),
            object,
            kind_id,
            namespace,
            name,
            first_name,
            is_hook,
            phases,
            wave,
        }
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.kind == kind && self.group == group
    }

    pub fn is_custom(&self) -> bool {
        kinds::is_custom(&self.group)
    }

    /// Where its wave is written, or else its name.
    pub fn wave_span(&self) -> Span {
        argocd::written_wave(&self.object)
            .map_or_else(|| self.object.span(), |(_, entry)| entry.span())
    }

    /// Whether a successful sync applies it.
    pub fn is_applied(&self) -> bool {
        !self.phases.is_empty()
    }

    /// The namespace, or nothing.
    pub fn scope(&self) -> &str {
        self.namespace.as_deref().unwrap_or_default()
    }

    pub(super) fn move_to_declared_phase(&mut self) -> Option<Finding> {
        let phase = self.declared.phase.as_ref()?;
        if !self.is_hook {
            let message = format!(
                "{} has `phase`, which only moves an existing hook",
                self.label
            );
            let help = format!(
                "to make it a hook, write `{}: {}`",
                argocd::HOOK,
                phase.value.name()
            );
            return Some(
                Finding::error(Code::BadAnnotation, message)
                    .at(phase.span.clone())
                    .help(help),
            );
        }
        self.phases = phase.value.into();
        None
    }
}
