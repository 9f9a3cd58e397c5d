//! What `status` has found.

use std::collections::BTreeMap;

use super::problem::{Problem, Wait};
use crate::argocd::application::AppKey;
use crate::cluster::status::lookup::Obstacle;
use crate::finding::ObjectKey;

#[derive(Debug, PartialEq, Eq)]
pub struct Diagnosis {
    /// The apps that were asked about, and those that they wait for.
    pub apps: BTreeMap<AppKey, AppStatus>,
    /// Faults first, and then those that hold up more apps.
    pub causes: Vec<Cause>,
    pub unseen: Vec<Unseen>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct AppStatus {
    pub is_chosen: bool,
    pub state: State,
    pub sync: String,
    pub health: String,
    pub waits: Vec<Wait>,
    /// What its sync has yet to apply or prune, in order.
    pub queued: Vec<Queued>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum State {
    Settled,
    /// The app may settle by itself.
    Progressing,
    /// The app waits for other apps, or at a gate.
    Waiting,
    Stuck,
    /// Its sync has ended badly.
    Failed,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Queued {
    pub id: ObjectKey,
    pub wave: i64,
    pub is_prune: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Cause {
    /// The problem as the first of `apps` has it, but with the earliest start time of any of them.
    pub problem: Problem,
    /// The apps that have the problem.
    pub apps: Vec<AppKey>,
    /// The apps that wait for those, at any distance, the nearest first.
    pub behind: Vec<AppKey>,
    /// The waits that lead from the farthest app that was asked about to the problem.
    pub chain: Vec<ChainLink>,
    pub advice: Vec<Advice>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct ChainLink {
    pub app: AppKey,
    pub wait: Wait,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Advice {
    pub text: String,
    /// A program and its arguments, or nothing.
    pub command: Vec<String>,
    /// The command is for another cluster than the one that was read.
    pub is_remote: bool,
}

/// All that one obstacle hides.
#[derive(Debug, PartialEq, Eq)]
pub struct Unseen {
    pub obstacle: Obstacle,
    pub resources: Vec<String>,
    pub namespaces: Vec<String>,
    pub apps: Vec<AppKey>,
}

impl Diagnosis {
    pub fn chosen(&self) -> impl Iterator<Item = (&AppKey, &AppStatus)> {
        self.apps.iter().filter(|(_, app)| app.is_chosen)
    }

    pub fn is_settled(&self) -> bool {
        self.chosen().all(|(_, app)| app.state == State::Settled)
    }
}
