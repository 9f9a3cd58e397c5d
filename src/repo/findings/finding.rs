//! A finding, with the apps that it is about.

use std::collections::HashSet;

use crate::finding::{Finding, words};
use crate::repo::tree::{AppId, Part, Tree};

/// How many apps or objects one sentence names.
pub const NAMES_SHOWN: usize = 4;

#[derive(Clone)]
pub struct AppFinding {
    pub finding: Finding,
    pub apps: Vec<AppId>,
    /// The titles of objects.
    pub objects: Vec<String>,
    pub reach: Reach,
    /// For a finding about objects of several apps, which is of which. No label points at them, since
    /// that takes their manifests.
    pub parts: Vec<Part>,
    /// Its message doesn't name its app yet, so that it can be merged with those of others.
    pub is_of_one_app: bool,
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
    pub fn new(finding: Finding, apps: Vec<AppId>) -> Self {
        Self {
            finding,
            apps,
            objects: Vec::new(),
            reach: Reach::Everywhere,
            parts: Vec::new(),
            is_of_one_app: false,
        }
    }

    pub fn of_one_app(finding: Finding, app: AppId, reach: Reach) -> Self {
        Self {
            reach,
            is_of_one_app: true,
            ..Self::new(finding, vec![app])
        }
    }

    /// A finding about objects, which come app by app. `describe` is given each app and each title
    /// once.
    pub fn about_parts(
        tree: &Tree,
        parts: Vec<Part>,
        describe: impl FnOnce(&[AppId], &[String]) -> Finding,
    ) -> Self {
        let mut apps = Vec::from_iter(parts.iter().map(|part| part.app));
        apps.dedup();
        let mut seen = HashSet::new();
        let titles = parts
            .iter()
            .filter_map(|&part| Some(tree.object(part)?.title()));
        let objects = Vec::from_iter(titles.filter(|title| seen.insert(title.clone())));
        let finding = describe(&apps, &objects);
        Self {
            objects,
            parts,
            ..Self::new(finding, apps)
        }
    }
}

/// The names of apps for a sentence, such as `a, b, c, d and 4 more`.
pub fn names(tree: &Tree, apps: &[AppId]) -> String {
    words::some_of(apps.iter().map(|&id| &tree.apps[id].name), NAMES_SHOWN)
}
