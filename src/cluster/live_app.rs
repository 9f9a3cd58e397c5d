//! An Application in a cluster, as the controller and `status` keep it.

use std::ops::Deref;

use serde_json::Value;

use super::conditions::{ConditionType, is_refusal};
use crate::app_deps::AppNode;
use crate::argocd::application::{AppKey, Application, Condition};
use crate::argocd::kinds::APPLICATION;

#[derive(Clone, Debug)]
pub struct LiveApp {
    pub application: Application,
    /// Its node in the graph, which is worked out before `Application::shrink` drops the list of
    /// objects.
    pub node: AppNode,
    pub revisions: Vec<SourceRevision>,
}

/// One source, with the revision that Argo CD last found there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceRevision {
    pub revision: String,
    target: String,
    repository: String,
    chart: String,
}

impl LiveApp {
    pub fn read(object: &Value) -> Self {
        let application = Application::read(object);
        let objects = application.status.wanted_resources().map(|it| &it.id);
        Self {
            node: AppNode::new(&application, objects),
            revisions: source_revisions(&application),
            application,
        }
    }

    /// Whether the policy has refused the automated sync that Argo CD wants.
    pub fn is_refused(&self) -> bool {
        self.status.conditions.iter().any(is_refusal) && self.spec.sync_policy.is_automated()
    }

    /// Whether Argo CD would be syncing it but for the policy.
    pub fn wants_sync(&self) -> bool {
        self.is_refused()
            && self.status.sync.status == "OutOfSync"
            && self.operation.is_none()
            && !self.is_being_deleted()
            && self.is_compared()
    }

    /// Whether the app is ready, with no refresh under way that may change that.
    pub fn is_settled(&self) -> bool {
        self.is_ready() && !self.is_refreshing()
    }

    pub fn condition_type(&self, condition_type: ConditionType) -> Option<&Condition> {
        self.status.condition(condition_type.name())
    }

    /// The child apps that its sync is waiting for.
    pub fn awaited_children(&self) -> Vec<AppKey> {
        // The last wave is marked Running even after the sync has ended.
        let state = self
            .status
            .operation_state
            .as_ref()
            .filter(|_| self.operation.is_some());
        let tasks = state.into_iter().flat_map(|state| state.tasks());
        let awaited = tasks.filter(|task| task.id.kind == APPLICATION.kind() && task.is_running());
        awaited
            .map(|task| AppKey::new(task.id.scope(), &task.id.name))
            .collect()
    }

    /// A revision that Argo CD has seen since its last sync began.
    pub fn newer_revision(&self) -> Option<&str> {
        if self.status.sync.status == "Unknown" {
            return None;
        }
        let synced = self
            .status
            .operation()?
            .sync_result
            .as_ref()?
            .revisions
            .of(&self.spec);
        let mut pairs = self.revisions.iter().map(|it| &it.revision).zip(synced);
        let (newer, _) = pairs
            .find(|(seen, synced)| seen != synced && !seen.is_empty() && !synced.is_empty())?;
        Some(newer)
    }
}

impl Deref for LiveApp {
    type Target = Application;

    fn deref(&self) -> &Application {
        &self.application
    }
}

fn source_revisions(app: &Application) -> Vec<SourceRevision> {
    let revisions = app.status.sync.revisions.of(&app.spec);
    let sources = app.spec.synced_sources();
    let read = sources.iter().enumerate().map(|(position, source)| {
        let url = source.repo_url().unwrap_or_default();
        SourceRevision {
            revision: revisions.get(position).cloned().unwrap_or_default(),
            target: source.target_revision().unwrap_or("HEAD").to_owned(),
            repository: url
                .trim_end_matches('/')
                .trim_end_matches(".git")
                .to_owned(),
            chart: source.chart().unwrap_or_default().to_owned(),
        }
    });
    read.collect()
}
