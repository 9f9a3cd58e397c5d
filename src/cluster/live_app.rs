//! An Application in a cluster, as the controller and `status` keep it, with the conditions and the
//! sync operation that the controller writes.

use std::ops::Deref;

use serde_json::{Value, json};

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

/// A part of the message in `deploy/controller/policy.yaml`.
const REFUSAL: &str = "held by argocd-dag";

/// Whether a condition is Argo CD's report that the policy refused its automated sync.
pub fn is_refusal(condition: &Condition) -> bool {
    condition.kind == "SyncError" && condition.message.contains(REFUSAL)
}

/// A type of condition that the controller owns. Argo CD's UI takes the severity from the last word
/// of the name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConditionType {
    Wait,
    Error,
    Warning,
}

impl ConditionType {
    pub const ALL: [Self; 3] = [Self::Wait, Self::Error, Self::Warning];

    pub fn name(self) -> &'static str {
        match self {
            Self::Wait => "DependencyWait",
            Self::Error => "DependencyError",
            Self::Warning => "DependencyWarning",
        }
    }
}

/// The message of each of the controller's conditions on one app.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OwnConditions {
    pub wait: Option<String>,
    pub error: Option<String>,
    pub warning: Option<String>,
}

impl OwnConditions {
    pub fn get(&self, condition_type: ConditionType) -> Option<&str> {
        match condition_type {
            ConditionType::Wait => self.wait.as_deref(),
            ConditionType::Error => self.error.as_deref(),
            ConditionType::Warning => self.warning.as_deref(),
        }
    }
}

/// The policy lets an operation with a username through.
pub const USERNAME: &str = "argocd-dag";
/// Argo CD's default for an automated sync.
const RETRIES: u32 = 5;

/// An operation inherits nothing from the spec, so this repeats all that auto-sync would write.
pub fn automated_sync(app: &Application) -> Value {
    let (spec, policy) = (&app.spec, &app.spec.sync_policy);
    let mut sync = json!({
        "prune": policy.prunes(),
        "syncOptions": Some(&policy.sync_options).filter(|options| !options.is_empty()),
    });
    // Unless these are pinned, the sync takes whatever is newest when it starts.
    let mut sources: Vec<Value> = spec
        .synced_sources()
        .iter()
        .map(|source| source.verbatim.to_json())
        .collect();
    let revisions = app.status.sync.revisions.of(spec);
    if spec.has_source_list() {
        sync["sources"] = sources.into();
        sync["revisions"] = json!(Some(revisions).filter(|all| !all.is_empty()));
    } else {
        sync["source"] = sources.pop().into();
        sync["revision"] = json!(revisions.first().filter(|one| !one.is_empty()));
    }
    let mut retry = match &policy.retry {
        Some(retry) => retry.verbatim.to_json(),
        None => json!({"limit": RETRIES}),
    };
    // `refresh` would unpin them again. See `is_superseded`.
    if let Some(retry) = retry.as_object_mut() {
        retry.remove("refresh");
    }
    json!({"sync": sync, "retry": retry, "initiatedBy": {"automated": true, "username": USERNAME}})
}

/// Whether a sync that the controller started is about to retry an old revision, although
/// `retry.refresh` asks for the newest. It is then ended, and the new revision waits its turn like
/// any other.
pub fn is_superseded(app: &Application) -> bool {
    let (Some(operation), Some(state)) = (&app.operation, app.status.operation()) else {
        return false;
    };
    let (spec, sync) = (&app.spec, &app.status.sync);
    state.awaits_retry()
        && operation.initiated_by.username == USERNAME
        && spec
            .sync_policy
            .retry
            .as_ref()
            .is_some_and(|retry| retry.refresh)
        && sync.status != "Unknown"
        && operation.sync.revisions.of(spec) != sync.revisions.of(spec)
}
