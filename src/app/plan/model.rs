//! The order that an app gets.

use super::steps::Step;
use crate::app::model::App;
use crate::graph::cause::Cause;
use crate::graph::{ByItem, ItemId};

pub struct Plan {
    pub waves: ByItem<i64>,
    pub causes: ByItem<Cause>,
    /// The sync as Argo CD will run it.
    pub steps: Vec<Step>,
}

impl Plan {
    /// Whether an item gets another wave than it had.
    pub fn moves(&self, app: &App, id: ItemId) -> bool {
        self.waves[id] != app[id].wave
    }
}
