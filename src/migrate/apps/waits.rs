//! What the controller makes apps wait for already, and which further waits would hang.

use petgraph::algo::kosaraju_scc;

use crate::apps::{AllApps, AppId, AppNeed, Wait};
use crate::graph::ItemId;
use crate::migrate::order::Relation;

/// An app as an item of a [`Relation`].
pub fn item(app: AppId) -> ItemId {
    ItemId::new(app.index())
}

/// The waits that the controller enforces already.
pub fn enforced(all: &AllApps) -> Relation {
    let mut enforced = Relation::new(all.tree.apps.len());
    for &(on, app) in all.controller_edges.iter().filter(|(on, app)| on != app) {
        enforced.add(item(on), item(app));
    }
    enforced
}

/// Whether a child needs its own parent. The parent has applied that by the time that it creates
/// the child, or else its waves are at fault. Waiting for the parent would hang the child.
pub fn is_for_parent(all: &AllApps, need: &AppNeed) -> bool {
    all.tree.is_ancestor(need.on, need.app)
}

/// Tells the needs that lie on a loop, of needs and of all that makes apps wait.
///
/// No need of a loop can be declared, not even one. Apps that need each other get ready side by
/// side, and if either is held until the other is ready, neither ever is.
pub struct Loops<'a> {
    all: &'a AllApps,
    /// The strongly connected component of each milestone of the sync.
    components: Vec<usize>,
}

impl<'a> Loops<'a> {
    pub fn new(all: &'a AllApps) -> Self {
        let mut timeline = all.schedule.timeline().clone();
        let is_wait = |wait: Wait| !matches!(wait, Wait::Need { .. });
        timeline
            .graph
            .retain_edges(|graph, edge| is_wait(graph[edge]));
        for need in all.needs.iter().filter(|need| !is_for_parent(all, need)) {
            let (on, app) = (need.on, need.app);
            // One that is never declared, or is declared in its own way, only keeps the app from
            // being ready.
            if all.tree.is_ancestor(app, on) || need.evidence.iter().all(|it| it.is_declared()) {
                timeline.add(timeline.ready(on), timeline.ready(app), Wait::Controller);
            } else {
                timeline.add(timeline.settled(on), timeline.start(app), Wait::Controller);
            }
        }
        let mut components = vec![0; timeline.graph.node_count()];
        for (position, milestones) in kosaraju_scc(&timeline.graph).into_iter().enumerate() {
            for milestone in milestones {
                components[milestone.index()] = position;
            }
        }
        Self { all, components }
    }

    pub fn has(&self, need: &AppNeed) -> bool {
        let timeline = self.all.schedule.timeline();
        let (settled, start) = (timeline.settled(need.on), timeline.start(need.app));
        self.all.tree.is_ancestor(need.app, need.on)
            || self.components[settled.index()] == self.components[start.index()]
    }
}
