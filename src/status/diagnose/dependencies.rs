//! Which apps an app waits for, by the controller's graph and by what the controller says.

use std::collections::HashMap;

use crate::app_deps::{AppGraph, Member, Visit};
use crate::cluster::live_app::LiveApp;
use crate::status::lookup::Lookup;
use crate::status::snapshot::Snapshot;

/// The app that the controller says is in the way, if it is unsettled.
pub fn named_in_condition<'a>(lookup: &mut Lookup<'a>, app: &LiveApp) -> Option<&'a LiveApp> {
    let other = lookup.app(&app.wait_state()?.awaited_app()?).present()?;
    (!other.is_settled()).then_some(other)
}

/// How many dependencies of one app are followed, the nearest first. A selector can name thousands.
pub const MOST_FOLLOWED: usize = 20;

/// The graph of a namespace is built when it is first asked about.
pub struct Dependencies<'a> {
    snapshot: &'a Snapshot,
    graphs: HashMap<&'a str, AppGraph>,
}

impl<'a> Dependencies<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self {
            snapshot,
            graphs: HashMap::new(),
        }
    }

    /// The unsettled apps that hold this one, at any distance. One that is held itself stands for
    /// all that it waits for.
    pub fn unsettled(&mut self, app: &'a LiveApp) -> Vec<&'a LiveApp> {
        let mut found = Vec::new();
        self.walk(app, |member, other| {
            found.extend(Some(other).filter(|other| other.holds_up(member)));
            if found.len() == MOST_FOLLOWED {
                Visit::Stop
            } else if other.is_held() {
                Visit::NoFurther
            } else {
                Visit::Through
            }
        });
        found
    }

    pub fn direct(&mut self, app: &'a LiveApp) -> Vec<&'a LiveApp> {
        let apps = &self.snapshot.apps;
        let graph = self.graph(&app.key().namespace);
        let Some(member) = graph.member(app.key()) else {
            return Vec::new();
        };
        let direct = graph.direct_dependencies(member);
        direct.iter().map(|other| &apps[&other.key]).collect()
    }

    pub fn remaining_dependent(&mut self, app: &'a LiveApp) -> Option<&'a LiveApp> {
        let apps = &self.snapshot.apps;
        let graph = self.graph(&app.key().namespace);
        let member = graph.member(app.key())?;
        let application_of = |other: &Member| Some(&apps.get(&other.key)?.application);
        apps.get(&graph.remaining_dependent(member, application_of)?.key)
    }

    pub fn member(&mut self, app: &'a LiveApp) -> Option<&Member> {
        self.graph(&app.key().namespace).member(app.key())
    }

    fn walk(&mut self, app: &'a LiveApp, mut visit: impl FnMut(&Member, &'a LiveApp) -> Visit) {
        let apps = &self.snapshot.apps;
        let graph = self.graph(&app.key().namespace);
        if let Some(member) = graph.member(app.key()) {
            graph.walk_dependencies(member, |other| visit(member, &apps[&other.key]));
        }
    }

    fn graph(&mut self, namespace: &'a str) -> &AppGraph {
        let snapshot = self.snapshot;
        self.graphs.entry(namespace).or_insert_with(|| {
            let nodes = snapshot.apps.values().map(|app| &app.node);
            let nodes: Vec<_> = nodes
                .filter(|node| node.key.namespace == namespace)
                .collect();
            let place = snapshot.place_of_apps_file(namespace);
            let object = place.and_then(|place| snapshot.objects.get(&place));
            let file = object.and_then(|it| it.apps_file.as_deref());
            AppGraph::new(&nodes, file.as_slice(), false)
        })
    }
}
