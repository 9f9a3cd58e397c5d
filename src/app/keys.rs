//! The names of this tool's annotations.

use crate::k8s::manifest::Object;

pub const PREFIX: &str = "argocd-dag/";

/// What users write, without the prefix.
pub const DECLARATIONS: [&str; 11] = [
    "depends-on",
    "depends-on-labels",
    "same-wave-as",
    "last",
    "phase",
    "id",
    "infer",
    "wait-for",
    "installs-crds",
    "rerun-on",
    "takes",
];

pub const DEPENDS_ON: &str = "argocd-dag/depends-on";
pub const REASON: &str = "argocd-dag/reason";
pub const WARNING: &str = "argocd-dag/warning";
/// What a second render needs to know of the first. Its value is one of the three below.
pub const GENERATED: &str = "argocd-dag/generated";

/// The object is part of a gate.
pub const GATE: &str = "gate";
/// Followed by the name that a renamed object had.
pub const FIRST_NAME: &str = "name=";
/// Followed by the wave that a Sync hook had before `existing-waves: replace` moved it.
pub const FIRST_WAVE: &str = "wave=";

pub fn is_gate(object: &Object) -> bool {
    object.annotation(GENERATED) == Some(GATE)
}

pub fn generated<'a>(object: &'a Object, what: &str) -> Option<&'a str> {
    object.annotation(GENERATED)?.strip_prefix(what)
}
