//! What is left of an app's numbers once those that can go are gone.

use std::collections::HashSet;

use super::edit::Cuts;
use crate::app::{App, Resource};
use crate::argocd::phase::Phase;
use crate::graph::ByItem;

/// The numbers that can go, and what is left without them.
pub struct Removal {
    pub cuts: Cuts,
    /// Whether it takes `existing-waves: replace` to be rid of the rest.
    pub replaces_waves: bool,
    pub new_tiers: ByItem<i64>,
}

impl Removal {
    /// `left` is the app without those numbers.
    pub fn new(cuts: Cuts, app: &App, left: &App) -> Self {
        let is_ordinary = |it: &Resource| it.is_applied() && !it.is_hook;
        let pairs = || app.catalog.iter().map(|(id, old)| (old, &left[id]));
        let in_sync = pairs().filter(|(old, _)| old.phases.contains(Phase::Sync));
        let old_tiers: HashSet<i64> = in_sync.map(|(old, _)| old.tier).collect();
        let some_go = pairs().any(|(old, new)| is_ordinary(old) && old.tier != new.tier);
        let some_stay = pairs().any(|(_, new)| is_ordinary(new) && new.tier != 0);
        // Removing a patch's number may uncover the object's own. With `replace`, a second run
        // leaves that alone.
        let some_appear = pairs().any(|(old, new)| new.tier != old.tier && new.tier != 0);
        let replaces_waves = some_stay && (some_go || old_tiers.len() > 1) || some_appear;
        let new_tier = |(_, new): (_, &Resource)| {
            if replaces_waves && is_ordinary(new) {
                0
            } else {
                new.tier
            }
        };
        Self {
            cuts,
            replaces_waves,
            new_tiers: pairs().map(new_tier).collect(),
        }
    }
}
