//! What was declared between apps, and what was not.

use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct Summary {
    /// How many items of `depends-on` were written.
    pub written: usize,
    /// The Applications and sets that got them.
    pub edited: usize,
    pub by_hand: Vec<ByHand>,
    /// By the app or set that needs, the apps that it needs.
    pub left_out: BTreeMap<Obstacle, BTreeMap<String, BTreeSet<String>>>,
    /// The apps whose dependencies are only listed, since they have no automated sync to hold.
    pub manual: Vec<String>,
    /// Whether some Application names one that its parent doesn't hold, and the parent may or may
    /// not go through the plugin.
    pub may_need_warn: bool,
    /// Apps that were not read in full, and may need more.
    pub unread: usize,
    pub may_lack_apps: bool,
    /// How many errors the apps had before the migration.
    pub errors: usize,
}

/// The dependencies of an Application or a set that can't be edited in place.
pub struct ByHand {
    pub title: String,
    pub file: String,
    pub value: String,
}

/// Why a need gets no dependency.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    Loop,
    /// A line in the set's template would hold its other apps too.
    SomeMembers,
    /// The set has apps that couldn't be found.
    UnknownMembers,
    /// The needed app is in another namespace or another Argo CD, or has no Application here.
    Unseen,
    /// The app has `argocd-dag/hold: "false"`.
    OptedOut,
    /// Its set starts its syncs, so the controller can't hold them.
    RollingSync,
}

impl Summary {
    pub(super) fn leave_out(&mut self, obstacle: Obstacle, app: &str, on: String) {
        let apps = self.left_out.entry(obstacle).or_default();
        apps.entry(app.to_owned()).or_default().insert(on);
    }
}
