//! The words that the views of a run share.

use std::time::Duration;

use crate::argocd::application::AppKey;
use crate::finding::words;
use crate::report::status::shorten;
use crate::sync::{Entry, Outcome, Run, Stage, Wait, Work};

const MOST_NAMES: usize = 5;

/// Calls apps by their name alone if those of the run are all in one namespace.
pub struct Names(Option<String>);

impl Names {
    pub fn new(run: &Run) -> Self {
        let mut namespaces = run.entries.keys().map(|key| &key.namespace);
        let first = namespaces.next();
        Self(
            first
                .filter(|&first| namespaces.all(|other| other == first))
                .cloned(),
        )
    }

    pub(super) fn one(&self, key: &AppKey) -> String {
        match self.0.as_ref() == Some(&key.namespace) {
            true => key.name.clone(),
            false => key.to_string(),
        }
    }

    pub(super) fn some<'a>(&self, keys: impl IntoIterator<Item = &'a AppKey>) -> String {
        let names: Vec<String> = keys.into_iter().map(|key| self.one(key)).collect();
        words::some_of(names.iter(), MOST_NAMES)
    }

    /// What there is to say of an app beside its `result`. It may be empty.
    pub(super) fn detail(&self, entry: &Entry) -> String {
        match &entry.stage {
            Stage::Ended(Outcome::Failed(fault)) => shorten(&fault.to_string()),
            Stage::Ended(Outcome::Skipped(other)) => format!("it waited for {}", self.one(other)),
            Stage::Ended(_) => entry.remark.unwrap_or_default().to_owned(),
            Stage::Waiting(wait) => self.wait(wait),
            Stage::Joined => "Argo CD is refreshing it".to_owned(),
            Stage::Starting => "its sync has been asked for".to_owned(),
            Stage::Syncing => "its sync is under way".to_owned(),
            Stage::Settling => "it is not healthy yet".to_owned(),
        }
    }

    fn wait(&self, wait: &Wait) -> String {
        match wait {
            Wait::Dependency(other) | Wait::Child(other) => {
                format!("it waits for {}", self.one(other))
            }
            Wait::Parent(parent) => format!("it waits for {} to apply its spec", self.one(parent)),
            Wait::Declaration => "it waits for a dependency that doesn't exist yet".to_owned(),
            Wait::Comparison => "it waits for Argo CD to compare it".to_owned(),
            Wait::OtherSync => "a sync that this run didn't start is under way".to_owned(),
            Wait::Soak(end) => format!(
                "its dependencies soak until {}",
                humantime::format_rfc3339_seconds(*end)
            ),
            Wait::Place => {
                "it waits for its turn, because of the limit on apps that roll out at once"
                    .to_owned()
            }
        }
    }
}

/// The word for where an app has got to, which programs may read.
pub fn result(entry: &Entry) -> &'static str {
    match &entry.stage {
        Stage::Ended(Outcome::Ready) => "ready",
        Stage::Ended(Outcome::Synced) => "synced",
        Stage::Ended(Outcome::Failed(_)) => "failed",
        Stage::Ended(Outcome::Skipped(_)) => "skipped",
        Stage::Ended(Outcome::Deleted) => "deleted",
        Stage::Starting | Stage::Syncing | Stage::Settling | Stage::Waiting(Wait::OtherSync) => {
            "running"
        }
        Stage::Joined | Stage::Waiting(_) => "waiting",
    }
}

/// Why a row of the plan is no plain sync. Empty if it is one.
pub fn remark(work: &Work) -> String {
    match work {
        Work::Sync => String::new(),
        Work::Maybe(condition) => format!("synced {condition}"),
        Work::Await(why) => format!("waited for, since it {why}"),
        Work::Refused(fault) => format!("not synced: {fault}"),
    }
}

pub fn seconds(duration: Duration) -> String {
    format!("{} s", duration.as_secs())
}
