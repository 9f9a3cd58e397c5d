//! A finding, with the apps that it is about.

use crate::finding::{Finding, words};
use crate::repo::tree::{AppId, Tree};

/// How many apps or objects one sentence names.
pub const NAMES_SHOWN: usize = 4;

#[derive(Clone)]
pub struct AppFinding {
    pub finding: Finding,
    pub apps: Vec<AppId>,
    /// The titles of objects.
    pub objects: Vec<String>,
    pub reach: Reach,
}

/// Which commands show a finding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Everywhere,
    /// A fault of one app or set. It fails `check`; the other commands warn, and show the rest.
    Broken,
    /// It is about the inside of one app, and left to `check` and `explain`.
    WithinApp,
}

impl AppFinding {
    pub(super) fn new(finding: Finding, apps: Vec<AppId>) -> Self {
        Self {
            finding,
            apps,
            objects: Vec::new(),
            reach: Reach::Everywhere,
        }
    }
}

/// The names of apps for a sentence, such as `a, b, c, d and 4 more`.
pub fn names(tree: &Tree, apps: &[AppId]) -> String {
    words::some_of(apps.iter().map(|&id| &tree.apps[id].name), NAMES_SHOWN)
}
