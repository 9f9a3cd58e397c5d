//! What the apps declare, resolved as the controller resolves it.

use std::collections::{HashMap, HashSet, VecDeque};

use crate::cluster::status::snapshot::{App, Snapshot};
use crate::graph::ItemId;
use crate::links::{AppKey, Linkable, Scope};

/// A selector can name thousands of apps for each of thousands. The nearest say enough.
const MOST_FOLLOWED: usize = 20;

/// Where a walk goes from an app.
enum Next {
    /// On to what that app depends on, too.
    Past,
    Beside,
    Stop,
}

/// A namespace is resolved only once it is asked about.
pub struct Dependencies<'a> {
    snapshot: &'a Snapshot,
    namespaces: HashMap<&'a str, (Scope, HashMap<AppKey, ItemId>)>,
}

impl<'a> Dependencies<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self {
            snapshot,
            namespaces: HashMap::new(),
        }
    }

    /// The unsettled apps that hold this one, at any distance. One that is held itself stands for
    /// all that it waits for.
    pub fn unsettled(&mut self, app: &'a App) -> Vec<&'a App> {
        let mut found = Vec::new();
        self.walk(app, |other| {
            found.extend(Some(other).filter(|other| !other.is_settled()));
            if found.len() == MOST_FOLLOWED {
                Next::Stop
            } else if other.core.wants_sync() {
                Next::Beside
            } else {
                Next::Past
            }
        });
        found
    }

    pub fn direct(&mut self, app: &'a App) -> Vec<&'a App> {
        let mut found = Vec::new();
        self.walk(app, |other| {
            found.push(other);
            Next::Beside
        });
        found
    }

    /// False with `hold: "false"`. Its namespace has been resolved by then.
    pub fn may_hold(&self, app: &App) -> bool {
        let resolved = self.namespaces.get(app.key().namespace.as_str());
        let member = resolved.and_then(|(scope, ids)| scope.members[*ids.get(app.key())?].as_ref());
        member.is_some_and(|member| !member.never_held)
    }

    /// Visits the nearest first.
    fn walk(&mut self, app: &'a App, mut visit: impl FnMut(&'a App) -> Next) {
        let (snapshot, namespace) = (self.snapshot, app.key().namespace.as_str());
        let entry = self.namespaces.entry(namespace);
        let (scope, ids) = entry.or_insert_with(|| resolve(snapshot, namespace));
        let Some(start) = ids.get(app.key()) else {
            return;
        };
        let mut seen = HashSet::from([start.node()]);
        let mut queue = VecDeque::from([start.node()]);
        while let Some(node) = queue.pop_front() {
            for link in scope.graph.before(node) {
                let item = scope.graph.item(link.earlier);
                let member = item.and_then(|item| scope.members[item].as_ref());
                let other = member.and_then(|member| snapshot.apps.get(&member.key));
                if !seen.insert(link.earlier) {
                    continue;
                }
                match other.map_or(Next::Past, &mut visit) {
                    Next::Past => queue.push_back(link.earlier),
                    Next::Beside => {}
                    Next::Stop => return,
                }
            }
        }
    }
}

fn resolve(snapshot: &Snapshot, namespace: &str) -> (Scope, HashMap<AppKey, ItemId>) {
    let apps = snapshot.apps.values().map(|app| Linkable {
        key: app.key(),
        profile: &app.core.profile,
    });
    let apps: Vec<_> = apps.filter(|app| app.key.namespace == namespace).collect();
    let scope = Scope::new(&apps, false);
    let members = scope.members.iter_enumerated();
    let ids = members.filter_map(|(id, member)| Some((member.as_ref()?.key.clone(), id)));
    let ids = ids.collect();
    (scope, ids)
}
