//! The order that an app gets.

use super::steps::{self, Step};
use super::waves;
use crate::app::model::App;
use crate::graph::cause::{self, Cause};
use crate::graph::earliest::Layout;
use crate::graph::{ByItem, Graph, ItemId};

pub struct Plan {
    pub waves: ByItem<i64>,
    pub causes: ByItem<Cause>,
    /// The sync as Argo CD will run it.
    pub steps: Vec<Step>,
    /// The tier and wave of every node, including hubs.
    pub layout: Layout,
}

impl Plan {
    /// The graph must have no cycle.
    #[tracing::instrument(name = "plan", skip_all)]
    pub(in crate::app) fn new(graph: &Graph, app: &App) -> Self {
        let layout = waves::choose(graph, app);
        let waves = layout.item_waves(graph);
        Self {
            steps: steps::of(app, &waves),
            waves,
            causes: cause::causes(graph, &layout),
            layout,
        }
    }

    /// Whether an item gets another wave than it had.
    pub fn moves(&self, app: &App, id: ItemId) -> bool {
        self.waves[id] != app[id].wave
    }
}
