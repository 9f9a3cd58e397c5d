//! The annotations that this tool writes.

use std::fmt;

use crate::k8s::manifest::Object;

/// Where an Application's `spec.dependsOn` moves to.
pub const DEPENDS_ON: &str = "argocd-dag/depends-on";
pub const REASON: &str = "argocd-dag/reason";
pub const WARNING: &str = "argocd-dag/warning";
/// Its value is a [`Generated`].
pub const GENERATED: &str = "argocd-dag/generated";

/// What a second render needs to know of the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generated<'a> {
    /// The object is part of a gate.
    Gate,
    /// The name that a renamed object had.
    Name(&'a str),
    /// The wave that a hook had before `existing-waves: replace` moved it.
    Wave(i64),
}

impl<'a> Generated<'a> {
    pub fn of(object: &'a Object) -> Option<Self> {
        let text = object.annotation(GENERATED)?;
        match text.split_once('=') {
            None if text == "gate" => Some(Self::Gate),
            Some(("name", name)) => Some(Self::Name(name)),
            Some(("wave", wave)) => wave.parse().ok().map(Self::Wave),
            _ => None,
        }
    }
}

impl fmt::Display for Generated<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Gate => f.write_str("gate"),
            Self::Name(name) => write!(f, "name={name}"),
            Self::Wave(wave) => write!(f, "wave={wave}"),
        }
    }
}
