//! Follows a failure to call a webhook to the app and the pod that should serve it.

use std::sync::LazyLock;

use regex::Regex;

use super::diagnosis::{Blocker, Problem, Reason, Wait};
use super::inspect::{WORKLOADS, inspect};
use crate::cluster::live_app::LiveApp;
use crate::finding::ObjectKey;
use crate::status::lookup::Lookup;

/// How the API server words it, for admission and for conversion. A quote may have been escaped.
static FAILED_CALL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"failed calling webhook \\?"([^"\\]+)|conversion webhook for (\S+), Kind=\w+ failed"#,
    )
    .expect("the pattern is valid")
});
static SERVICE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"https://([a-z0-9-]+)\.([a-z0-9-]+)\.svc\b").expect("the pattern is valid")
});

/// The part of a message that tells of a failed call. It quotes nothing of the object.
pub fn failed_call(message: &str) -> Option<&str> {
    Some(&message[FAILED_CALL.find(message)?.start()..])
}

/// What a wait comes down to. One that is not about a webhook stays as it is.
pub fn follow(lookup: &mut Lookup, app: &LiveApp, wait: Wait) -> Vec<Wait> {
    let Some(problem) = wait.problem() else {
        return vec![wait];
    };
    let Some(call) = failed_call(&problem.message) else {
        return vec![wait];
    };
    let name = FAILED_CALL
        .captures(call)
        .map(|it| it.extract::<1>().1[0].to_owned());
    let service = SERVICE
        .captures(call)
        .map(|it| ObjectKey::new("", "Service", &it[2], &it[1]));
    let mut blockers = match &service {
        Some(service) => behind(lookup, app, service),
        None => Vec::new(),
    };
    if blockers.is_empty() {
        let failure = Problem {
            source: service,
            ..Problem::fault(Reason::WebhookFailed, call).since(problem.since)
        };
        blockers.push(failure.into());
    }
    let through_webhook = |on: Blocker| Wait {
        webhook: name.clone(),
        on,
        ..wait.clone()
    };
    blockers.into_iter().map(through_webhook).collect()
}

/// What keeps a webhook's Service from answering: the app that has it, or in the app itself the
/// workloads of that namespace.
fn behind(lookup: &mut Lookup, app: &LiveApp, service: &ObjectKey) -> Vec<Blocker> {
    if app.has_object(service) {
        let ids = app.status.resources.iter().map(|resource| &resource.id);
        let workloads = ids.filter(|id| {
            id.namespace == service.namespace && WORKLOADS.contains(&id.kind.as_str())
        });
        let problems = workloads.filter_map(|id| inspect(lookup, app, id).problem());
        return problems.map(Blocker::from).collect();
    }
    let Some(host) = lookup.app_with(app, service) else {
        return Vec::new();
    };
    // An app that is healthy and merely has a change to apply explains nothing.
    let lacks_service = host
        .status
        .resource(service)
        .is_some_and(|it| it.is_out_of_sync());
    let is_down = host.status.health.status != "Healthy" || lacks_service;
    Vec::from_iter((is_down && !host.is_settled()).then(|| Blocker::App(host.key().clone())))
}
