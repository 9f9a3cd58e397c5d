//! An Application: what the controller keeps of it, and what its status says of its objects.

use std::collections::HashSet;
use std::time::SystemTime;

use serde_json::Value;

use super::fields::{number, owned, time};
use super::id::ObjectId;
use super::operation::Operation;
use crate::cluster::application::{Application, Condition, USERNAME};
use crate::k8s::json::items;
use crate::links::{AppKey, is_automated};

#[derive(Clone, Debug)]
pub struct App {
    pub core: Application,
    pub created: Option<SystemTime>,
    pub health_since: Option<SystemTime>,
    pub is_automated: bool,
    pub prunes: bool,
    /// The `argocd` command takes its name without a namespace.
    pub is_beside_argo_cd: bool,
    /// The controller holds it, or started its last sync.
    pub has_met_controller: bool,
    pub resources: Vec<Resource>,
    pub operation: Option<Operation>,
    /// When each sync of its history started and ended.
    pub history: Vec<(SystemTime, SystemTime)>,
}

/// An entry of `status.resources`.
#[derive(Clone, Debug)]
pub struct Resource {
    pub id: ObjectId,
    pub wave: i64,
    pub is_hook: bool,
    pub is_out_of_sync: bool,
    pub needs_pruning: bool,
    /// Empty unless Argo CD keeps it here, as it did before 3.0.
    pub health: String,
    pub health_message: String,
}

impl App {
    pub(super) fn read(app: &Value) -> Self {
        let (spec, status) = (&app["spec"], &app["status"]);
        let mut core = Application::read(app);
        // A status that was cut down before it was saved is taken at its word.
        core.is_compared |= status["sync"]["comparedTo"].is_null();
        let period = |it: &Value| Some((time(&it["deployStartedAt"])?, time(&it["deployedAt"])?));
        let starter = &status["operationState"]["operation"]["initiatedBy"]["username"];
        let home = status["controllerNamespace"].as_str();
        let mut read = Self {
            created: time(&app["metadata"]["creationTimestamp"]),
            health_since: time(&status["health"]["lastTransitionTime"]),
            is_automated: is_automated(spec),
            prunes: spec["syncPolicy"]["automated"]["prune"] == true,
            is_beside_argo_cd: home.is_none_or(|home| home == core.key.namespace),
            has_met_controller: core.refused.is_some() || starter == USERNAME,
            resources: items(&status["resources"])
                .iter()
                .map(Resource::read)
                .collect(),
            operation: Operation::read(app),
            history: items(&status["history"])
                .iter()
                .filter_map(period)
                .collect(),
            core,
        };
        read.clear_false_namespaces();
        read
    }

    /// A sync's result gives the destination's namespace even to a cluster-scoped object.
    fn clear_false_namespaces(&mut self) {
        let ids = self.resources.iter().map(|resource| &resource.id);
        let global: HashSet<_> = ids
            .filter(|id| id.namespace.is_empty())
            .map(|id| (id.group.as_str(), id.kind.as_str()))
            .collect();
        for task in self.operation.iter_mut().flat_map(|it| &mut it.tasks) {
            if global.contains(&(task.id.group.as_str(), task.id.kind.as_str())) {
                task.id.namespace.clear();
            }
        }
    }

    /// Frees the long lists, which only an app that is unsettled or is to be measured needs.
    pub(super) fn forget_objects(&mut self) {
        self.resources = Vec::new();
        if let Some(operation) = &mut self.operation {
            operation.tasks.retain(|task| task.is_gate);
            operation.tasks.shrink_to_fit();
        }
    }

    pub fn key(&self) -> &AppKey {
        &self.core.key
    }

    /// Ready as the controller means it, with no refresh under way.
    pub fn is_settled(&self) -> bool {
        self.core.unready().is_none() && !self.core.is_refreshing && self.running().is_none()
    }

    pub fn running(&self) -> Option<&Operation> {
        self.operation.as_ref().filter(|it| it.is_running())
    }

    /// A revision that Argo CD has seen since its last sync began.
    pub fn newer_revision(&self) -> Option<&str> {
        let synced = &self.operation.as_ref()?.revisions;
        let mut pairs = self.core.sources.iter().map(|it| &it.revision).zip(synced);
        let is_newer = |(seen, synced): &(&String, &String)| {
            seen != synced && !seen.is_empty() && !synced.is_empty() && self.core.sync != "Unknown"
        };
        Some(pairs.find(is_newer)?.0)
    }

    pub fn condition(&self, kind: &str) -> Option<&Condition> {
        self.core.conditions.iter().find(|it| it.kind == kind)
    }

    pub fn resource(&self, id: &ObjectId) -> Option<&Resource> {
        self.resources.iter().find(|resource| resource.id == *id)
    }
}

impl Resource {
    fn read(entry: &Value) -> Self {
        Self {
            id: ObjectId::read(entry),
            wave: number(&entry["syncWave"]),
            is_hook: entry["hook"] == true,
            is_out_of_sync: entry["status"] == "OutOfSync",
            needs_pruning: entry["requiresPruning"] == true,
            health: owned(&entry["health"]["status"]),
            health_message: owned(&entry["health"]["message"]),
        }
    }
}
