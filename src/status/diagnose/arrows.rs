//! How the apps are tied to each other, whether or not they are waiting just now.

use std::collections::BTreeMap;

use super::dependencies::Dependencies;
use super::diagnosis::{Diagnosis, Position};
use crate::argocd::application::AppKey;
use crate::cluster::live_app::{LiveApp, USERNAME};
use crate::status::snapshot::{Awaited, Snapshot};

/// Past this many arrows a picture is of no use, and only those of present waits are added.
const MOST_ARROWS: usize = 50_000;

#[derive(Debug, PartialEq, Eq)]
pub struct Arrow {
    /// The dependency, or the parent.
    pub earlier: AppKey,
    pub later: AppKey,
    pub relationship: Relationship,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Relationship {
    #[strum(to_string = "The controller holds it")]
    Controller,
    #[strum(to_string = "A gate waits for it")]
    Gate,
    #[strum(to_string = "It is declared, and the parent's waves order them")]
    Waves,
    #[strum(to_string = "It is declared, but nothing seems to enforce it")]
    NotHeld,
    #[strum(to_string = "It fails on that app's webhook")]
    Webhook,
    #[strum(to_string = "The parent applies the child")]
    Parent,
}

pub fn arrows(snapshot: &Snapshot, diagnosis: &Diagnosis) -> Vec<Arrow> {
    let mut ties: BTreeMap<(AppKey, AppKey), Relationship> = BTreeMap::new();
    let parents = snapshot.parents();
    for child in snapshot.apps.keys() {
        if let Some(parent) = parents.direct(child) {
            ties.insert((parent.clone(), child.clone()), Relationship::Parent);
        }
    }
    let has_controller = snapshot.apps.values().any(has_met_controller);
    let mut dependencies = Dependencies::new(snapshot);
    for (key, app) in &snapshot.apps {
        if ties.len() > MOST_ARROWS {
            break;
        }
        let tasks = app
            .status
            .operation()
            .into_iter()
            .flat_map(|operation| operation.tasks());
        let targets = tasks.filter_map(|task| AppKey::of_application(&Awaited::of_task(task)?.id));
        for target in targets.filter(|_| app.spec.destination.is_in_cluster()) {
            let target = AppKey::new(&key.namespace, &target.name);
            ties.insert((target, key.clone()), Relationship::Gate);
        }
        let is_held = dependencies.member(app).is_some_and(|it| it.holds(app));
        for other in dependencies.direct(app) {
            let parent = parents.direct(key);
            let relationship = if has_controller && is_held {
                Relationship::Controller
            } else if parent.is_some() && parent == parents.direct(other.key()) {
                Relationship::Waves
            } else {
                Relationship::NotHeld
            };
            let pair = (other.key().clone(), key.clone());
            ties.entry(pair).or_insert(relationship);
        }
    }
    for (key, status) in &diagnosis.apps {
        for wait in &status.waits {
            let Some(other) = wait.app() else { continue };
            // A parent waits for its child, and an app that is deleted for its dependent.
            let backward = (key.clone(), other.clone());
            let is_backward = wait.gate.is_none() && wait.position != Position::Held;
            let pair = match is_backward && ties.contains_key(&backward) {
                true => backward,
                false => (other.clone(), key.clone()),
            };
            let relationship = match (&wait.gate, &wait.webhook) {
                (Some(_), _) => Relationship::Gate,
                (None, Some(_)) => Relationship::Webhook,
                (None, None) => Relationship::Controller,
            };
            ties.entry(pair).or_insert(relationship);
        }
    }

    let mut arrows = Vec::new();
    for ((earlier, later), relationship) in ties {
        let exists = |key| diagnosis.apps.contains_key(key);
        if earlier != later && exists(&earlier) && exists(&later) {
            arrows.push(Arrow {
                earlier,
                later,
                relationship,
            });
        }
    }
    arrows
}

/// Whether the controller holds the app, or started its last sync.
fn has_met_controller(app: &LiveApp) -> bool {
    let last = app.status.operation_state.as_ref();
    app.is_held() || last.is_some_and(|last| last.operation.initiated_by.username == USERNAME)
}
