//! Finds the objects that make an app unhealthy.

use super::diagnosis::{Blocker, Position, Problem, Reason, Wait};
use super::inspect::{Verdict, inspect};
use crate::argocd::IGNORE_HEALTH;
use crate::argocd::application::{AppKey, ResourceStatus};
use crate::cluster::live_app::LiveApp;
use crate::finding::{ObjectKey, words};
use crate::status::lookup::Lookup;

/// What keeps an app unhealthy while no sync is under way. It is never empty.
pub fn waits<'a>(lookup: &mut Lookup<'a>, app: &'a LiveApp) -> Vec<Wait> {
    let health = match app.status.health.status.as_str() {
        "" => "Unknown",
        health => health,
    };
    let is_inline = app
        .status
        .resources
        .iter()
        .any(|it| !it.health().is_empty());
    let (mut likely, mut unlikely) = (Vec::new(), Vec::new());
    for resource in app
        .status
        .resources
        .iter()
        .filter(|resource| !resource.is_hook)
    {
        if is_inline {
            if !["", "Healthy", "Missing"].contains(&resource.health()) {
                likely.push(resource);
            }
        } else if AppKey::of_application(&resource.id).is_some()
            || lookup.is_checked(&resource.id)
            || lookup.has_verdict(app, &resource.id)
        {
            likely.push(resource);
        } else if resource.id.is_custom() {
            // The operator may have given Argo CD a check for it.
            unlikely.push(resource);
        }
    }

    let (mut blockers, mut unknown) = (Vec::new(), Vec::new());
    for resources in [likely, unlikely] {
        for resource in resources {
            match judge(lookup, app, resource) {
                Judgement::Blocks(blocker) => blockers.push(blocker),
                Judgement::Unknown(gist) => unknown.push((&resource.id, gist)),
                Judgement::Healthy => {}
            }
        }
        if !blockers.is_empty() {
            break;
        }
    }
    if blockers.is_empty() {
        blockers.push(by_elimination(health, &unknown).into());
    }

    let is_fault = |blocker: &Blocker| matches!(blocker, Blocker::Problem(it) if it.is_fault);
    let lacks_fault = health == "Degraded" && !blockers.iter().any(is_fault);
    let mut waits = Vec::new();
    for mut blocker in blockers {
        if let Blocker::Problem(problem) = &mut blocker {
            problem.is_fault |= lacks_fault;
            problem.since = app
                .status
                .health
                .last_transition_time
                .time()
                .or(problem.since);
        }
        waits.push(blocker.at(Position::Unhealthy(health.to_owned())));
    }
    waits
}

/// `unknown` are the objects that were not seen to be healthy.
fn by_elimination(health: &str, unknown: &[(&ObjectKey, Option<String>)]) -> Problem {
    let reason = Reason::Reported(health.to_owned());
    if let [(only, Some(gist))] = unknown {
        return Problem::delay(reason, gist).about(only);
    }
    let mut message = "Argo CD doesn't say which object it is".to_owned();
    if !unknown.is_empty() {
        let names = unknown.iter().map(|(id, _)| id.to_string());
        message += &format!("; look at {}", words::some_of(names, 4));
    }
    Problem::delay(reason, message)
}

enum Judgement {
    Healthy,
    Unknown(Option<String>),
    Blocks(Blocker),
}

fn judge(lookup: &mut Lookup, app: &LiveApp, resource: &ResourceStatus) -> Judgement {
    if is_ignored(lookup, app, &resource.id) {
        return Judgement::Healthy;
    }
    let verdict = match AppKey::of_application(&resource.id).filter(|_| lookup.is_local(app)) {
        Some(key) => match lookup.app(&key).present() {
            // An app that manages itself is no part of its own health.
            Some(child) if child.is_settled() || key == *app.key() => Verdict::Healthy,
            Some(_) => return Judgement::Blocks(Blocker::App(key)),
            None => Verdict::Unknown(None),
        },
        None => inspect(lookup, app, &resource.id),
    };
    match verdict {
        Verdict::Unhealthy(mut problem) => {
            problem.is_fault |= resource.health() == "Degraded";
            Judgement::Blocks(Blocker::Problem(problem))
        }
        _ if !resource.health().is_empty() => {
            let reason = Reason::Reported(resource.health().to_owned());
            let mut problem = Problem::delay(reason, resource.health_message());
            problem.is_fault = resource.health() == "Degraded";
            Judgement::Blocks(problem.about(&resource.id).into())
        }
        // Argo CD leaves a missing object out of the health.
        Verdict::Healthy | Verdict::Absent => Judgement::Healthy,
        Verdict::Unknown(gist) => Judgement::Unknown(gist),
    }
}

/// Whether Argo CD leaves an object out of its app's health.
fn is_ignored(lookup: &mut Lookup, app: &LiveApp, id: &ObjectKey) -> bool {
    if let Some(key) = AppKey::of_application(id).filter(|_| lookup.is_local(app)) {
        let child = lookup.app(&key).present();
        return child.is_some_and(|it| it.annotation(IGNORE_HEALTH) == Some("true"));
    }
    lookup
        .object(app, id)
        .present()
        .is_some_and(|it| it.ignores_health)
}
