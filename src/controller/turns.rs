//! `at-once`: which apps of a set may start their syncs.
//!
//! Replicas have no leader, and a write guards only its own app. So an app first claims a turn in its
//! conditions, and starts only once the watch shows that all the claims fit. Of two apps, the one that
//! claimed later has then seen the other's claim, or its sync.

use std::collections::HashMap;
use std::time::SystemTime;

use super::chain::chain;
use super::prerequisites::Wait;
use super::record::Record;
use super::store::Store;
use crate::argocd::application::AppKey;
use crate::cluster::conditions::WaitReason;
use crate::cluster::live_app::{LiveApp, PROGRESS_DEADLINE};
use crate::declare::rollout::AtOnce;

pub enum Turn<'a> {
    Start,
    /// It is to show a claim, but may not start yet.
    Claim,
    Wait(Wait<'a>),
}

/// The state of each set that has been asked about in one decision, by its namespace and name.
#[derive(Default)]
pub struct Turns<'a>(Option<HashMap<(&'a str, &'a str), Rollout<'a>>>);

#[derive(Default)]
struct Rollout<'a> {
    app_count: usize,
    /// The apps that are rolling out, in the order of their keys.
    occupants: Vec<&'a Record>,
    /// The other apps that show a claim, in the same order.
    claims: Vec<&'a AppKey>,
    /// How many more get one in this decision.
    new_claims: usize,
}

impl<'a> Turns<'a> {
    /// For an app that has nothing else to wait for.
    pub fn ask(
        &mut self,
        store: &'a Store,
        record: &'a Record,
        at_once: AtOnce,
        now: SystemTime,
    ) -> Turn<'a> {
        let sets = self.0.get_or_insert_with(|| rollouts(store));
        let Some(rollout) = set_of(&record.app).and_then(|set| sets.get_mut(&set)) else {
            return Turn::Start;
        };
        // The fix of one that is stuck may depend on this app, which then goes in its place.
        let mut stuck = rollout.occupants.iter().filter(|it| is_stuck(&it.app, now));
        if stuck.any(|it| end_of_wait(store, it) == Some(record.app.key())) {
            return Turn::Start;
        }
        let limit = at_once.of(rollout.app_count);
        rollout
            .grant(record, limit)
            .unwrap_or_else(|| Turn::Wait(rollout.wait(record, limit)))
    }
}

impl<'a> Rollout<'a> {
    fn grant(&mut self, record: &Record, limit: usize) -> Option<Turn<'a>> {
        let key = record.app.key();
        if record.app.is_rolling_out(record.has_been_healthy) {
            // It keeps its place for its fix. More may be sick than there are places, if they were so
            // before the limit came.
            let is_ahead = |other: &&&Record| match other.demand.is_held {
                true => other.app.key() < key && could_start(other),
                false => why_halted(&other.app).is_none() || other.app.operation.is_some(),
            };
            return (self.occupants.iter().filter(is_ahead).count() < limit).then_some(Turn::Start);
        }
        let free = limit.saturating_sub(self.occupants.len());
        match self.claims.binary_search(&key) {
            Ok(_) if self.claims.len() <= free => Some(Turn::Start),
            Ok(position) => (position < free).then_some(Turn::Claim),
            Err(_) if self.claims.len() + self.new_claims < free => {
                self.new_claims += 1;
                Some(Turn::Claim)
            }
            Err(_) => None,
        }
    }

    /// It names no app that is merely under way, or each of those would mean a write to all the rest.
    fn wait(&self, waiter: &Record, limit: usize) -> Wait<'a> {
        let set = waiter.app.set_name().unwrap_or_default();
        let reason = WaitReason::AwaitingTurn;
        let mut others = self
            .occupants
            .iter()
            .filter(|it| it.app.key() != waiter.app.key());
        let Some((halted, why)) = others.find_map(|it| Some((it, why_halted(&it.app)?))) else {
            let message =
                format!("Waits for its turn: ApplicationSet/{set} rolls out {limit} at once");
            return Wait::new(reason, &message);
        };
        let rest =
            format!("{why} and keeps its place: ApplicationSet/{set} rolls out {limit} at once");
        Wait::for_app(reason, halted, waiter, &rest)
    }
}

fn rollouts(store: &Store) -> HashMap<(&str, &str), Rollout<'_>> {
    let mut sets: HashMap<_, Rollout> = HashMap::new();
    for record in store.records() {
        let Some(set) = set_of(&record.app) else {
            continue;
        };
        let rollout = sets.entry(set).or_default();
        rollout.app_count += 1;
        if record.app.is_rolling_out(record.has_been_healthy) {
            rollout.occupants.push(record);
        } else if record.turn_since.is_some() {
            rollout.claims.push(record.app.key());
        }
    }
    sets
}

fn set_of(app: &LiveApp) -> Option<(&str, &str)> {
    Some((&app.key().namespace, app.set_name()?))
}

/// The app at the end of the chain of dependencies that a held app shows that it waits for.
fn end_of_wait<'a>(store: &'a Store, waiter: &'a Record) -> Option<&'a AppKey> {
    let chain = chain(store, waiter, |it| it == WaitReason::DependencyNotReady);
    Some(chain[1..].last()?.app.key())
}

fn is_stuck(app: &LiveApp, now: SystemTime) -> bool {
    let since = app.status.health.last_transition_time.time();
    let since = since
        .max(app.status.last_sync_end())
        .filter(|_| app.status.health.status != "Healthy");
    has_failed(app) || since.is_some_and(|since| now > since + PROGRESS_DEADLINE)
}

/// Whether a held app shows nothing in its way but the other apps' turns.
fn could_start(record: &Record) -> bool {
    let state = record.shown_wait.as_ref();
    state.is_none_or(|it| it.has_turn || it.reason == WaitReason::AwaitingTurn)
}

/// Why an app that is rolling out won't get ready by itself. It ends "Waits for db, which …".
fn why_halted(app: &LiveApp) -> Option<&'static str> {
    if has_failed(app) {
        Some("has failed")
    } else if app.status.health.status == "Suspended" {
        Some("is Suspended")
    } else {
        (app.status.is_unknown() || app.skips_reconcile()).then_some("is not being compared")
    }
}

fn has_failed(app: &LiveApp) -> bool {
    app.has_failed() || app.status.health.status == "Degraded"
}
