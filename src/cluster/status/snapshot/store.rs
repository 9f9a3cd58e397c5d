//! All that has been read, and what could not be.

use std::collections::BTreeMap;

use serde_json::Value;

use super::id::{APPLICATIONS, Collection};
use super::object::Object;
use crate::argocd::application::{AppKey, Application, Parents};
use crate::argocd::kinds::APPLICATION;
use crate::cluster::live_app::LiveApp;

#[derive(Clone, Debug)]
pub enum Item {
    App(Box<LiveApp>),
    Object(Box<Object>),
}

impl Item {
    pub fn read(group: &str, kind: &str, object: &Value) -> Self {
        if APPLICATION.matches(group, kind) {
            return Self::App(Box::new(read_app(object)));
        }
        Self::Object(Box::new(Object::read(group, kind, object)))
    }

    /// Saves memory where there are thousands of apps. `is_named` picks those to keep whole.
    pub fn trimmed(mut self, is_named: impl Fn(&AppKey) -> bool) -> Self {
        if let Self::App(app) = &mut self
            && app.is_settled()
            && !is_named(app.key())
        {
            app.application.shrink();
        }
        self
    }
}

/// What came of reading a collection from a cluster.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// What is not in the snapshot doesn't exist.
    Complete,
    Forbidden,
    Failed(String),
}

#[derive(Default)]
pub struct Snapshot {
    pub apps: BTreeMap<AppKey, LiveApp>,
    /// Each object, under the collection that holds it alone.
    pub objects: BTreeMap<Collection, Object>,
    pub coverage: BTreeMap<Collection, Coverage>,
    /// The address of the cluster that was read. `None` for files.
    pub server: Option<String>,
}

impl Snapshot {
    pub fn parents(&self) -> Parents<'_> {
        Parents::new(self.apps.values().map(|app| &app.application))
    }

    /// `resource` is as the object was asked for, which its kind may not give.
    pub fn insert(&mut self, resource: &str, item: Item) {
        match item {
            Item::App(app) => _ = self.apps.insert(app.key().clone(), *app),
            Item::Object(object) => _ = self.objects.insert(address(resource, &object), *object),
        }
    }

    pub fn remove(&mut self, resource: &str, item: &Item) {
        match item {
            Item::App(app) => _ = self.apps.remove(app.key()),
            Item::Object(object) => _ = self.objects.remove(&address(resource, object)),
        }
    }

    pub fn clear(&mut self, collection: &Collection) {
        if collection.resource == APPLICATIONS {
            let namespace = &collection.namespace;
            self.apps
                .retain(|key, _| !namespace.is_empty() && key.namespace != *namespace);
        }
        let inside = self.within(collection).map(|(address, _)| address.clone());
        for address in inside.collect::<Vec<_>>() {
            self.objects.remove(&address);
        }
    }

    pub fn within(&self, collection: &Collection) -> impl Iterator<Item = (&Collection, &Object)> {
        let onwards = self.objects.range(collection.clone()..);
        onwards.take_while(move |(address, _)| collection.contains(address))
    }

    /// A wider collection that was read counts. One that was refused doesn't, since a right may
    /// hold for one namespace alone.
    pub fn coverage_of(&self, collection: &Collection) -> Option<&Coverage> {
        let mut known = collection
            .with_wider()
            .into_iter()
            .filter_map(|it| self.coverage.get(&it));
        let complete = known.find(|coverage| **coverage == Coverage::Complete);
        complete.or(self.coverage.get(collection))
    }
}

fn read_app(object: &Value) -> LiveApp {
    let mut app = LiveApp::read(object);
    let Application { spec, status, .. } = &mut app.application;
    // A saved status that was cut down has no `comparedTo`, and is taken to be up to date.
    status
        .sync
        .compared_to
        .get_or_insert_with(|| spec.to_compared());
    status.clear_false_namespaces();
    app
}

fn address(resource: &str, object: &Object) -> Collection {
    Collection {
        name: object.id.name.clone(),
        ..Collection::new(resource, object.id.scope())
    }
}
