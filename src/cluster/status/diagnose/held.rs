//! What the controller holds an app for.

use super::dependencies::Dependencies;
use super::problem::{Blocker, Position, Problem, Reason, Wait};
use crate::argocd::application::{AppKey, Condition};
use crate::cluster::conditions::{ConditionType, is_refusal};
use crate::cluster::live_app::LiveApp;
use crate::cluster::status::lookup::Lookup;

/// Whether the controller holds an app. While it asks Argo CD once more, the refusal is gone and
/// only its own condition is left.
pub fn is_held(app: &LiveApp) -> bool {
    app.wants_sync() || (app.is_refreshing() && app.condition_type(ConditionType::Wait).is_some())
}

/// What a held app waits for. It is never empty.
pub fn waits<'a>(
    lookup: &mut Lookup<'a>,
    dependencies: &mut Dependencies<'a>,
    app: &'a LiveApp,
) -> Vec<Wait> {
    if let Some(error) = app.condition_type(ConditionType::Error) {
        return vec![problem_of(error).at(Position::Held)];
    }
    let mut others = dependencies.unsettled(app);
    // The controller's message may name a parent, or an app of another namespace.
    if let Some(named) = named_in_condition(lookup, app)
        && !others.iter().any(|other| other.key() == named.key())
    {
        others.push(named);
    }
    if others.is_empty() {
        let refusal = app.status.conditions.iter().find(|it| is_refusal(it));
        let condition_type = app.condition_type(ConditionType::Wait);
        let message = condition_type.map_or(
            "its sync is held, and the controller gives no reason",
            |it| &it.message,
        );
        let since = condition_type.or(refusal).and_then(|it| it.since.time());
        let problem = Problem::delay(Reason::Held, message).since(since);
        return vec![problem.at(Position::Held)];
    }
    let wait = |other: &LiveApp| Blocker::App(other.key().clone()).at(Position::Held);
    others.into_iter().map(wait).collect()
}

/// The app in `Waits for db, which …`, if it is unsettled.
pub fn named_in_condition<'a>(lookup: &mut Lookup<'a>, app: &LiveApp) -> Option<&'a LiveApp> {
    let message = &app.condition_type(ConditionType::Wait)?.message;
    let (name, _) = message.strip_prefix("Waits for ")?.split_once(", which ")?;
    let (namespace, name) = name.split_once('/').unwrap_or((&app.key().namespace, name));
    let other = lookup.app(&AppKey::new(namespace, name)).present()?;
    (!other.is_settled()).then_some(other)
}

pub fn problem_of(condition: &Condition) -> Problem {
    let reason = Reason::Condition(condition.kind.clone());
    Problem::fault(reason, &condition.message).since(condition.since.time())
}
