//! What one decision does to one app: an action, and the conditions and the notice that it is to
//! show.

use std::borrow::Cow;

use super::notice::NoticeChange;
use super::prerequisites::Wait;
use super::record::Record;
use super::refresh::Reset;
use crate::app_deps::Member;
use crate::argocd::application::AppKey;
use crate::cluster::conditions::{ConditionType, WaitReason, WaitState};
use crate::cluster::live_app::LiveApp;
use crate::finding::Severity;

/// What the controller does to an app. The more urgent sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    Sync,
    /// Refresh it so that Argo CD says whether it wants a sync.
    Recheck,
    Refresh,
    /// End a sync that would retry an old revision.
    Terminate,
    ApproveDeletion,
}

#[derive(Debug)]
pub struct Change<'a> {
    pub app: &'a LiveApp,
    pub action: Option<Action>,
    /// The revisions that a sync applies.
    pub revisions: &'a [String],
    /// What it changes in the status, if the action is a recheck.
    pub reset: Option<Reset<'a>>,
    /// Why it waits, if it does.
    pub reason: Option<WaitReason>,
    /// All the conditions of the controller that the app is to have, with their messages.
    pub conditions: Vec<(ConditionType, Cow<'a, str>)>,
    pub notice: Option<NoticeChange>,
}

impl<'a> Change<'a> {
    pub fn new(
        member: &Member,
        record: &'a Record,
        next: Next<'a>,
        warning: Option<String>,
        neighbours: Option<&'a str>,
    ) -> Self {
        let app = &record.app;
        let mut conditions = Vec::new();
        let reason = next.wait.as_ref().map(|wait| wait.reason);
        if let Some(wait) = next.wait {
            let state = WaitState {
                reason: wait.reason,
                waits_for: wait.waits_for.map(AppKey::to_string),
                revisions: wanted_revisions(record),
                has_turn: next.has_turn,
                last_clean: member.soak.and_then(|_| record.last_clean.0.clone()),
            };
            let state = serde_json::to_string(&state).expect("it has no maps");
            conditions.push((ConditionType::Wait, wait.message.into()));
            conditions.push((ConditionType::State, state.into()));
        }
        let error = member.summary(Severity::Error);
        conditions.extend(error.map(|message| (ConditionType::Error, message.into())));
        conditions.extend(warning.map(|message| (ConditionType::Warning, message.into())));
        let baseline = member
            .has_changes_awaited
            .then(|| baseline(record))
            .flatten();
        conditions.extend(baseline.map(|message| (ConditionType::Baseline, message.into())));
        conditions.extend(neighbours.map(|message| (ConditionType::Graph, message.into())));
        Self {
            app,
            action: next.action,
            revisions: next.revisions,
            reset: None,
            reason,
            conditions,
            notice: None,
        }
    }

    pub fn is_shown(&self, condition_type: ConditionType) -> bool {
        let shown = self.app.condition_type(condition_type);
        let wanted = self.conditions.iter().find(|it| it.0 == condition_type);
        shown.map(|it| it.message.as_str()) == wanted.map(|it| it.1.as_ref())
    }

    /// Whether it does more than bring what the UI draws up to date.
    pub fn is_urgent(&self) -> bool {
        let mut types = ConditionType::ALL.into_iter();
        self.action.is_some()
            || self.app.refusal().is_some()
            || types.any(|it| it != ConditionType::Graph && !self.is_shown(it))
            || self.notice == Some(NoticeChange::Remove)
    }
}

/// One for an earlier sync is left standing. It says nothing false, and to remove it takes a write.
fn baseline(record: &Record) -> Option<String> {
    let app = &record.app;
    let shown = || Some(app.condition_type(ConditionType::Baseline)?.message.clone());
    let present = record.has_been_healthy.then(|| app.baseline());
    present.flatten().or_else(shown)
}

fn wanted_revisions(record: &Record) -> Vec<String> {
    match record.app.is_being_deleted() {
        true => Vec::new(),
        false => record
            .app
            .wanted_revisions(record.refreshes.is_left_rewound),
    }
}

#[derive(Default)]
pub struct Next<'a> {
    pub action: Option<Action>,
    pub revisions: &'a [String],
    pub wait: Option<Wait<'a>>,
    /// While it waits, one of its set's places is kept for it.
    pub has_turn: bool,
}

impl<'a> Next<'a> {
    pub fn action(action: Action) -> Self {
        Self {
            action: Some(action),
            ..Self::default()
        }
    }

    pub fn wait(wait: Wait<'a>) -> Self {
        Self {
            wait: Some(wait),
            ..Self::default()
        }
    }
}
