//! An Application in a cluster, as the controller, `status` and `sync` keep it, and the sync
//! operations that they write.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Deref;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::conditions::{ConditionType, WaitReason, WaitState, is_refusal};
use super::exchange::SyncRequest;
use super::notice::Notice;
use crate::app_deps::{AppNode, Member};
use crate::argocd::application::{AppKey, Application, Condition};
use crate::argocd::kinds::APPLICATION;
use crate::finding::ObjectKey;
use crate::yaml::Data;

/// How long a busy Argo CD's cache of a cluster may take to show what a sync has written. Until then
/// even a new comparison finds the old objects, which are OutOfSync and Healthy.
pub const CACHE_LAG: Duration = Duration::from_secs(30);

/// How long a rollout may take. Kubernetes gives a Deployment as long before it calls it failed, and
/// other workloads no limit.
pub const PROGRESS_DEADLINE: Duration = Duration::from_secs(600);

/// Its other fields are worked out before `Application::shrink` drops the list of objects.
#[derive(Clone, Debug)]
pub struct LiveApp {
    pub application: Application,
    pub node: AppNode,
    /// For each object that is OutOfSync, a hash of its name and of whether it is to be pruned, in
    /// ascending order.
    pub differing: Box<[u64]>,
    /// Whether each of its objects is Synced or to be pruned.
    has_only_leftovers: bool,
    /// Whether Argo CD would delete the app's objects with no approval.
    pub is_deletion_unguarded: bool,
    pub notice: Notice,
}

impl LiveApp {
    pub fn read<'a>(object: impl Data<'a>) -> Self {
        let application = Application::read(object);
        let status = &application.status;
        let differing = status.resources.iter().filter(|it| it.is_out_of_sync());
        let mut differing: Box<[u64]> = differing
            .map(|it| hash((&it.id, it.requires_pruning)))
            .collect();
        differing.sort_unstable();
        let is_guarded = status
            .resources
            .iter()
            .any(|it| it.requires_deletion_confirmation);
        Self {
            node: AppNode::new(&application, status.wanted_resources().map(|it| &it.id)),
            differing,
            has_only_leftovers: status
                .resources
                .iter()
                .all(|it| it.status == "Synced" || it.requires_pruning),
            is_deletion_unguarded: !is_guarded && !status.resources.is_empty(),
            notice: Notice::of(&application),
            application,
        }
    }

    /// Argo CD's report that the policy has refused a sync. The controller takes it away as soon as
    /// it sees it.
    pub fn refusal(&self) -> Option<&Condition> {
        self.status.conditions.iter().find(|it| is_refusal(it))
    }

    /// Whether it has automated sync, and the policy has refused that.
    pub fn is_refused(&self) -> bool {
        self.refusal().is_some() && self.spec.sync_policy.is_automated()
    }

    /// What the controller says that the app waits for.
    pub fn wait_state(&self) -> Option<WaitState> {
        serde_json::from_str(&self.condition_type(ConditionType::State)?.message).ok()
    }

    pub fn is_waiting_for(&self, reason: WaitReason) -> bool {
        self.wait_state().is_some_and(|it| it.reason == reason)
    }

    /// Whether Argo CD would be syncing it but for the policy, going by its conditions.
    pub fn is_held(&self) -> bool {
        (self.is_refused() || self.condition_type(ConditionType::Wait).is_some())
            && self.may_auto_sync()
            && self.status.is_out_of_sync()
            && self.is_compared()
    }

    /// Whether it is Synced, or would be but for objects that its automated sync may not prune.
    pub fn has_nothing_to_apply(&self) -> bool {
        self.status.is_synced() || (self.has_only_to_prune() && !self.spec.sync_policy.prunes())
    }

    /// Whether it is OutOfSync for nothing but objects that are left to prune.
    pub fn has_only_to_prune(&self) -> bool {
        self.has_only_leftovers && !self.differing.is_empty()
    }

    /// Whether an app that depends on this one must wait for it, going by the status alone.
    pub fn holds_up(&self, dependent: &Member) -> bool {
        match dependent.waits_only_for_changes() {
            true => self.has_change_on_its_way(self.is_known_healthy()),
            false => !self.is_settled(),
        }
    }

    /// Whether it has no change left to apply. What still differs after a sync of its present
    /// sources and revisions is drift.
    pub fn has_applied_all(&self) -> bool {
        let is_attempted = self.status.operation().is_some_and(|last| {
            last.is_of_everything()
                && last.has_sources_of(&self.spec)
                && last.revisions().of(&self.spec) == self.revisions()
        });
        // A recheck may have put the revisions of the last sync back into the status.
        let may_be_rewound = self.is_held() || (self.is_refreshing() && self.has_generate_paths());
        self.has_nothing_to_apply() || (is_attempted && !may_be_rewound)
    }

    /// Whether it has a change that it has yet to apply, is applying or has never been healthy with.
    /// If that can't be told, it has.
    pub fn has_change_on_its_way(&self, has_been_healthy: bool) -> bool {
        !has_been_healthy
            || self.is_being_deleted()
            || self.why_status_is_stale().is_some()
            || !self.has_applied_all()
    }

    /// Whether it has begun a sync, and has not been healthy since.
    pub fn is_rolling_out(&self, has_been_healthy: bool) -> bool {
        let status = &self.status;
        let has_begun =
            self.operation.is_some() || status.operation().is_some() || status.has_synced();
        has_begun && !has_been_healthy && !self.is_being_deleted()
    }

    /// Whether the status alone shows that it has been healthy with all that it has applied.
    pub fn is_known_healthy(&self) -> bool {
        let shown = self.condition_type(ConditionType::Baseline);
        if shown.is_some_and(|it| Some(&it.message) == self.baseline().as_ref()) {
            return true;
        }
        let status = &self.status;
        // Until the next comparison, the health is that of the objects before the sync.
        let is_compared_since = status.operation().is_none_or(|last| {
            last.has_succeeded() && status.reconciled_at.time() > last.finished_at.time()
        });
        let is_past_lag = status
            .last_sync_end()
            .is_none_or(|end| status.reconciled_at.time() >= Some(end + CACHE_LAG));
        let is_current = is_compared_since && (is_past_lag || self.has_changed_health_since_sync());
        status.health.status == "Healthy"
            && !self.is_syncing()
            && self.why_status_is_stale().is_none()
            && !self.has_failed()
            && !status.predates_last_sync()
            && (self.has_nothing_to_apply() || is_current)
    }

    /// Whether its health has changed since its last sync, which shows that Argo CD has seen the new
    /// objects.
    pub fn has_changed_health_since_sync(&self) -> bool {
        self.status.health.last_transition_time.time() > self.status.last_sync_end()
    }

    /// The message of [`ConditionType::Baseline`] for its last sync. `None` while one is yet to begin.
    pub fn baseline(&self) -> Option<String> {
        if self.operation.is_some() && self.status.running_operation().is_none() {
            return None;
        }
        let last = self.status.operation();
        let sync = json!({
            "healthyWith": last.map(|it| it.revisions().of(&self.spec)),
            "syncStartedAt": last.map(|it| &it.started_at),
        });
        Some(sync.to_string())
    }

    /// When an app that is ready will have been so for that long. `None` if its status has no times.
    pub fn soak_end(&self, soak: Duration) -> Option<SystemTime> {
        let healthy = self.status.health.last_transition_time.time();
        // The times are rounded down to whole seconds.
        Some(healthy.max(self.status.last_sync_end())? + Duration::from_secs(1) + soak)
    }

    /// Its newest revisions. During the controller's recheck the status may have those of the last
    /// sync, and `is_left_rewound` says that it still has them afterwards.
    pub fn wanted_revisions(&self, is_left_rewound: bool) -> Vec<String> {
        let may_be_rewound = is_left_rewound || (self.is_refreshing() && self.has_generate_paths());
        match self.wait_state().filter(|_| may_be_rewound) {
            Some(shown) => shown.revisions,
            None => self.revisions().to_vec(),
        }
    }

    /// Whether an automated sync could start now, if there were something to apply.
    pub fn may_auto_sync(&self) -> bool {
        self.spec.sync_policy.is_automated() && self.operation.is_none() && !self.is_being_deleted()
    }

    /// Whether the app is ready, with no refresh under way that may change that.
    pub fn is_settled(&self) -> bool {
        self.is_ready() && !self.is_refreshing()
    }

    /// Whether it lists an object, or its last sync came to it. The kind may be given as a plural.
    pub fn has_object(&self, id: &ObjectKey) -> bool {
        let tasks = self.status.operation().map_or(&[][..], |it| it.tasks());
        let listed = self.status.resources.iter().map(|resource| &resource.id);
        listed
            .chain(tasks.iter().map(|task| &task.id))
            .any(|own| own.is_same_object(id))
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
        if self.status.is_unknown() {
            return None;
        }
        let synced = self
            .status
            .operation()?
            .sync_result
            .as_ref()?
            .revisions
            .of(&self.spec);
        let mut pairs = self.revisions().iter().zip(synced);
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

/// A hash that lasts for one run.
pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The policy lets an operation with a username through.
pub const USERNAME: &str = "argocd-dag";
/// Argo CD's default for an automated sync.
const RETRIES: u32 = 5;

/// An operation inherits nothing from the spec, so this repeats all that auto-sync would write.
pub fn automated_sync(app: &Application, revisions: &[String]) -> Value {
    json!({
        "sync": pinned_sync(app, revisions, app.spec.sync_policy.prunes()),
        "retry": pinned_retry(app).unwrap_or_else(|| json!({"limit": RETRIES})),
        "initiatedBy": {"automated": true, "username": USERNAME},
    })
}

/// What Argo CD's server writes for `argocd app sync`.
pub(super) fn manual_sync(request: &SyncRequest, username: &str) -> Value {
    let mut sync = pinned_sync(&request.app, &request.revisions, request.prune);
    sync["syncStrategy"] = json!({"hook": {}});
    json!({
        "sync": sync,
        "retry": pinned_retry(&request.app).unwrap_or_else(|| json!({})),
        "initiatedBy": {"username": username},
    })
}

fn pinned_sync(app: &Application, revisions: &[String], prune: bool) -> Value {
    let (spec, policy) = (&app.spec, &app.spec.sync_policy);
    let mut sync = json!({
        "prune": prune.then_some(true),
        "syncOptions": Some(&policy.sync_options).filter(|options| !options.is_empty()),
    });
    // Unless these are pinned, the sync takes whatever is newest when it starts.
    let mut sources: Vec<Value> = spec
        .synced_sources()
        .iter()
        .map(|source| source.verbatim.to_json())
        .collect();
    if spec.has_source_list() {
        sync["sources"] = sources.into();
        sync["revisions"] = json!(Some(revisions).filter(|all| !all.is_empty()));
    } else {
        sync["source"] = sources.pop().into();
        sync["revision"] = json!(revisions.first().filter(|one| !one.is_empty()));
    }
    sync
}

/// The app's `retry` without `refresh`, which would unpin the revisions. See `is_superseded`.
pub(super) fn pinned_retry(app: &Application) -> Option<Value> {
    let mut retry = app.spec.sync_policy.retry.as_ref()?.verbatim.to_json();
    retry.as_object_mut()?.remove("refresh");
    Some(retry)
}

/// Whether a sync that the controller started is about to retry an old revision, although
/// `retry.refresh` asks for the newest. It is then ended, and the new revision waits its turn like
/// any other.
pub fn is_superseded(app: &Application) -> bool {
    let (Some(operation), Some(state)) = (&app.operation, app.status.operation()) else {
        return false;
    };
    let spec = &app.spec;
    state.awaits_retry()
        && operation.initiated_by.username == USERNAME
        && spec
            .sync_policy
            .retry
            .as_ref()
            .is_some_and(|retry| retry.refresh)
        && !app.status.is_unknown()
        && operation.sync.revisions.of(spec) != app.revisions()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_app_that_stays_out_of_sync_is_not_known_healthy_from_a_lagging_cache() {
        let at = |second: u32| format!("2025-03-01T08:00:{second:02}Z");
        for (sync, health_since, compared, is_known) in [
            ("OutOfSync", 0, 16, false),
            ("OutOfSync", 0, 40, true),
            ("OutOfSync", 15, 16, true),
            ("Synced", 0, 11, true),
        ] {
            let spec = json!({"source": {"path": "shop"}});
            let app = LiveApp::read(&json!({"spec": spec, "status": {
                "sync": {"status": sync, "comparedTo": spec},
                "health": {"status": "Healthy", "lastTransitionTime": at(health_since)},
                "operationState": {"phase": "Succeeded", "finishedAt": at(10)},
                "reconciledAt": at(compared),
            }}));
            assert_eq!(
                app.is_known_healthy(),
                is_known,
                "{sync}, compared at {compared}"
            );
        }
    }
}
