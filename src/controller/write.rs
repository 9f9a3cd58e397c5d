//! Turns a change into the requests that make it.

use std::time::SystemTime;

use serde_json::{Value, json};

use super::change::{Action, Change};
use super::notice::NoticeChange;
use super::refresh::Reset;
use crate::argocd::application::{AppKey, Condition, DELETION_APPROVED, REFRESH, Timestamp};
use crate::cluster::client::Event;
use crate::cluster::conditions::{ConditionType, WaitReason, is_refusal};
use crate::cluster::live_app::{self, LiveApp};
use crate::cluster::notice::{self, Annotation, Notice};

pub struct Write {
    pub key: AppKey,
    pub uid: String,
    /// The version of the app that the decision was based on. The patch fails on any other.
    pub resource_version: String,
    pub action: Option<Action>,
    /// A JSON merge patch.
    pub patch: Value,
    /// The Events to record once the patch has succeeded.
    pub events: Vec<Event>,
    pub timestamp: String,
    /// Which reminder of a request it is, or 0.
    pub reminders: usize,
}

impl Write {
    pub fn new(change: &Change, now: SystemTime) -> Self {
        let app = change.app;
        let timestamp = humantime::format_rfc3339_seconds(now).to_string();
        let conditions = conditions(change, &timestamp);
        let mut patch = json!({
            "metadata": {"resourceVersion": app.metadata.resource_version},
            "status": {"conditions": (!conditions.is_empty()).then_some(conditions)},
        });
        match change.action {
            Some(Action::Sync) => {
                patch["operation"] = live_app::automated_sync(app, change.revisions);
                // Otherwise the list of resources of an earlier selective sync would apply to this
                // one.
                patch["status"]["operationState"] = Value::Null;
            }
            Some(Action::Recheck | Action::Refresh) => {
                patch["metadata"]["annotations"] = json!({REFRESH: "normal"});
                match change.reset {
                    Some(Reset::Revisions(revisions)) if app.spec.has_source_list() => {
                        patch["status"]["sync"] = json!({"revisions": revisions});
                    }
                    Some(Reset::Revisions(revisions)) => {
                        patch["status"]["sync"] = json!({"revision": revisions[0]});
                    }
                    Some(Reset::LastSync) => patch["status"]["operationState"] = Value::Null,
                    None => {}
                }
            }
            Some(Action::Terminate) => {
                patch["status"]["operationState"] = json!({"phase": "Terminating"});
            }
            Some(Action::ApproveDeletion) => {
                // Argo CD takes no earlier time, and the controller's clock may be behind.
                let since = &app.metadata.deletion_timestamp;
                patch["metadata"]["annotations"] = json!({DELETION_APPROVED: since});
            }
            None => {}
        }
        for (key, value) in notice_annotations(&app.notice, change.notice.as_ref()) {
            patch["metadata"]["annotations"][key] = value.into();
        }
        Self {
            key: app.key().clone(),
            uid: app.metadata.uid.clone(),
            resource_version: app.metadata.resource_version.clone(),
            action: change.action,
            patch,
            events: events(change),
            timestamp,
            reminders: 0,
        }
    }

    /// A write that only gives Argo CD a new version of the app, through a field that Argo CD no
    /// longer uses.
    pub fn reminder(app: &LiveApp, reminders: usize, now: SystemTime) -> Self {
        let timestamp = humantime::format_rfc3339_seconds(now).to_string();
        Self {
            key: app.key().clone(),
            uid: app.metadata.uid.clone(),
            resource_version: app.metadata.resource_version.clone(),
            action: None,
            patch: json!({
                "metadata": {"resourceVersion": app.metadata.resource_version},
                "status": {"observedAt": timestamp},
            }),
            events: Vec::new(),
            timestamp,
            reminders,
        }
    }
}

/// The annotations to set, or with `None` to remove.
fn notice_annotations<'a>(
    shown: &Notice,
    change: Option<&'a NoticeChange>,
) -> Vec<(&'static str, Option<&'a str>)> {
    let mut annotations = Vec::new();
    match change {
        Some(NoticeChange::Show(text)) => {
            annotations.push((notice::CONTENT, Some(text.as_str())));
            // Only with a new notice, since a set may keep the text and strip the icon.
            if shown.content == Annotation::Absent && shown.icon == Annotation::Absent {
                annotations.push((notice::ICON, Some("fa-clock")));
            }
        }
        Some(NoticeChange::Remove) => {
            annotations.extend(shown.content.is_ours().then_some((notice::CONTENT, None)));
            annotations.extend(shown.icon.is_ours().then_some((notice::ICON, None)));
        }
        None => {}
    }
    annotations
}

/// A merge patch replaces the whole list, so Argo CD's own conditions are repeated. Its report of
/// the refusal is not, since an ordinary wait is no error.
fn conditions(change: &Change, now: &str) -> Vec<Condition> {
    let mut conditions = Vec::new();
    for condition in &change.app.status.conditions {
        let is_ours = ConditionType::ALL
            .iter()
            .any(|condition_type| condition_type.name() == condition.kind);
        if !is_ours && !is_refusal(condition) {
            conditions.push(condition.clone());
        }
    }
    for &(condition_type, ref message) in &change.conditions {
        // The time outlasts a change of message, so that it says how long the app has been held.
        let since = change
            .app
            .condition_type(condition_type)
            .map_or(now, |shown| &shown.since.0);
        conditions.push(Condition {
            kind: condition_type.name().to_owned(),
            message: message.to_string(),
            since: Timestamp(since.to_owned()),
        });
    }
    // Argo CD sorts the list, and would write it again if that changed it.
    conditions
        .sort_by(|left, right| (&left.kind, &left.message).cmp(&(&right.kind, &right.message)));
    conditions
}

fn events(change: &Change) -> Vec<Event> {
    let mut events = Vec::new();
    for &(condition_type, ref message) in &change.conditions {
        let is_worth_telling = match condition_type {
            ConditionType::Wait => change.reason != Some(WaitReason::Refreshing),
            ConditionType::State | ConditionType::Baseline | ConditionType::Graph => false,
            ConditionType::Error | ConditionType::Warning => true,
        };
        let shown = change.app.condition_type(condition_type);
        if is_worth_telling && shown.is_none_or(|shown| shown.message != *message) {
            let is_warning = condition_type != ConditionType::Wait;
            events.push(Event {
                is_warning,
                reason: condition_type.name(),
                message: message.to_string(),
            });
        }
    }
    let (reason, message) = match change.action {
        Some(Action::Sync) => (
            "DependenciesReady",
            "Started the sync: its dependencies are ready",
        ),
        Some(Action::Terminate) => (
            "SyncSuperseded",
            "Ended the retries: there is a newer revision",
        ),
        Some(Action::ApproveDeletion) => {
            ("DependentsGone", "Approved the deletion: nothing needs it")
        }
        Some(Action::Recheck | Action::Refresh) | None => return events,
    };
    events.push(Event {
        is_warning: false,
        reason,
        message: message.to_owned(),
    });
    events
}
