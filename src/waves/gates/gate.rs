//! A gate, and who waits for it.

use std::sync::Arc;

use super::target::Target;
use crate::argocd::phase::Phase;
use crate::finding::Span;
use crate::graph::{ItemId, Origin};
use crate::k8s::manifest::Object;
use crate::waves::resource::Resource;

/// A hook Job that waits for something. Its account and rights go in the same wave, so the whole
/// gate is one item of the order.
pub struct Gate {
    pub id: ItemId,
    pub job: Resource,
    /// Its ServiceAccount, roles and bindings.
    pub access: Vec<Object>,
    /// The wave that it starts from. A new gate has none, and takes that of its first waiter.
    pub tier: Option<i64>,
    /// `None` for a gate of an earlier render that nothing waits for any more.
    pub demand: Option<Demand>,
}

impl Gate {
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        std::iter::once(&self.job.object).chain(&self.access)
    }

    pub fn waiters(&self) -> &[Waiter] {
        self.demand.as_ref().map_or(&[], |demand| &demand.waiters)
    }

    /// The item of the `wait-for` setting that asked for this gate, if one did. Such a gate comes
    /// before everything.
    pub fn whole_app(&self) -> Option<&str> {
        self.demand.as_ref()?.whole_app.as_deref()
    }
}

/// What one gate waits for, and which objects wait for it.
pub struct Demand {
    pub target: Target,
    pub phase: Phase,
    /// Whether any item that shares the gate asks for the end of the rollout too.
    pub awaits_rollout: bool,
    pub waiters: Vec<Waiter>,
    pub whole_app: Option<String>,
    /// The objects of this app without which the gate can't pass.
    pub prerequisites: Vec<ItemId>,
    /// The text of the first `wait-for` item that asked for the gate.
    pub text: String,
    pub span: Option<Span>,
}

pub struct Waiter {
    pub id: ItemId,
    pub origin: Arc<Origin>,
}
