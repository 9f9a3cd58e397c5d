//! Needs with their providers.

use std::sync::Arc;

use index_vec::IndexVec;

use crate::app::model::App;
use crate::graph::ItemId;
use crate::rules::{IfBroken, Need, Rule};

index_vec::define_index_type! {
    /// A set of providers. Many needs may share one, and so share its hubs in the graph.
    pub struct SetId = u32;
}

#[derive(Default)]
pub struct Matches {
    pub met: Vec<Match>,
    pub behind_services: Vec<ServiceMatch>,
    pub sets: IndexVec<SetId, Vec<ItemId>>,
    /// Objects that need something that the render doesn't show.
    pub unsupplied: Vec<ItemId>,
    /// Objects that may never turn healthy.
    pub late: Vec<ItemId>,
    pub(super) unmet: Vec<Unmet>,
}

pub struct Match {
    pub needer: ItemId,
    pub providers: Providers,
    pub rule: Arc<Rule>,
    pub if_broken: IfBroken,
}

#[derive(Clone, Copy)]
pub enum Providers {
    One(ItemId),
    Set(SetId),
}

/// The workloads behind the Services that one declared dependency matches.
pub struct ServiceMatch {
    pub dependent: ItemId,
    pub workloads: SetId,
    /// Those that it can't mean.
    pub except: Vec<ItemId>,
}

/// A need that nothing in the app meets.
pub struct Unmet {
    pub needer: ItemId,
    /// Among that object's needs.
    pub(super) position: usize,
}

impl Unmet {
    pub fn need<'a>(&self, app: &'a App) -> &'a Need {
        &app[self.needer].profile.needs[self.position]
    }
}

impl Matches {
    pub fn into_unmet(self) -> Vec<Unmet> {
        self.unmet
    }

    /// `None` if it would be empty.
    pub(super) fn add_set(&mut self, mut members: Vec<ItemId>) -> Option<SetId> {
        if members.is_empty() {
            return None;
        }
        members.sort_unstable();
        members.dedup();
        Some(self.sets.push(members))
    }

    pub(super) fn add(
        &mut self,
        needer: ItemId,
        providers: Providers,
        rule: &Arc<Rule>,
        if_broken: IfBroken,
    ) {
        self.met.push(Match {
            needer,
            providers,
            rule: Arc::clone(rule),
            if_broken,
        });
    }
}
