//! Which app writes the spec of which.

use std::collections::HashMap;

use crate::cluster::application::Application;
use crate::cluster::store::{Record, Store};
use crate::links::AppKey;

#[derive(Clone, Copy)]
pub struct Parent<'a> {
    pub record: &'a Record,
    /// It lists the child, or the child's set, as Synced.
    pub has_applied: bool,
}

pub struct Parents<'a>(HashMap<&'a AppKey, Parent<'a>>);

impl<'a> Parents<'a> {
    pub fn new(store: &'a Store) -> Self {
        let parent = |record: &'a Record, child| Parent {
            record,
            has_applied: record.app.unsynced_children.binary_search(child).is_err(),
        };
        let mut of_apps = HashMap::new();
        let mut of_sets = HashMap::new();
        for record in store.records() {
            let profile = &record.app.profile;
            for child in &profile.children {
                if store
                    .get(child)
                    .is_some_and(|child| is_tracked_by(&child.app, &record.app))
                {
                    of_apps.insert(child, parent(record, child));
                }
            }
            // Sets aren't watched, so there is no tracking id to confirm this by. An app in another
            // namespace or for another cluster could claim any set.
            for set in &profile.child_sets {
                if set.namespace == record.app.key.namespace && profile.destination == "in-cluster"
                {
                    of_sets.insert(
                        (set.namespace.as_str(), set.name.as_str()),
                        parent(record, set),
                    );
                }
            }
        }
        for Record { app, .. } in store.records() {
            if let Some(set) = &app.profile.set
                && let Some(&parent) = of_sets.get(&(app.key.namespace.as_str(), set.as_str()))
            {
                of_apps.insert(&app.key, parent);
            }
        }
        Self(of_apps)
    }

    /// An app's parent, that one's parent, and so on. An app may manage itself.
    pub fn ancestors(&self, app: &Application) -> Vec<Parent<'a>> {
        let mut ancestors: Vec<Parent> = Vec::new();
        let mut key = &app.key;
        while let Some(&parent) = self.0.get(key) {
            key = &parent.record.app.key;
            if *key == app.key || ancestors.iter().any(|known| known.record.app.key == *key) {
                break;
            }
            ancestors.push(parent);
        }
        ancestors
    }
}

fn is_tracked_by(child: &Application, parent: &Application) -> bool {
    let AppKey { namespace, name } = &parent.key;
    match child.tracker.split_once('_') {
        Some(tracker) => tracker == (namespace, name),
        None => child.tracker == *name,
    }
}
