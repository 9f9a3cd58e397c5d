//! The diagnosis for programs. Apps are named `namespace/name`.

use serde::Serialize;

use super::phrases::{Wording, timestamp};
use crate::argocd::application::AppKey;
use crate::finding::ObjectKey;
use crate::status::Obstacle;
use crate::status::diagnose::{self, Position};
use crate::view::text::{JSON_VERSION, to_json};

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    settled: bool,
    causes: Vec<Cause<'a>>,
    apps: Vec<App<'a>>,
    unseen: Vec<Unseen<'a>>,
}

#[derive(Serialize)]
pub struct Cause<'a> {
    reason: String,
    message: &'a str,
    fault: bool,
    objects: Vec<Object<'a>>,
    source: Option<Object<'a>>,
    since: Option<String>,
    seconds: Option<u64>,
    apps: Vec<String>,
    behind: Vec<String>,
    chain: Vec<ChainLink<'a>>,
    advice: Vec<Advice<'a>>,
}

#[derive(Serialize)]
struct Object<'a> {
    group: &'a str,
    kind: &'a str,
    namespace: &'a str,
    name: &'a str,
}

#[derive(Serialize)]
struct ChainLink<'a> {
    app: String,
    position: &'static str,
    phase: Option<&'a str>,
    wave: Option<i64>,
    gate: Option<Object<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    webhook: Option<&'a str>,
}

#[derive(Serialize)]
struct Advice<'a> {
    text: &'a str,
    command: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct App<'a> {
    app: String,
    chosen: bool,
    state: String,
    sync: &'a str,
    health: &'a str,
    waits_for: Vec<String>,
    queued: Vec<Queued<'a>>,
}

#[derive(Serialize)]
struct Queued<'a> {
    #[serde(flatten)]
    object: Object<'a>,
    wave: i64,
    prune: bool,
}

#[derive(Serialize)]
struct Unseen<'a> {
    why: &'static str,
    message: String,
    resources: &'a [String],
    namespaces: &'a [String],
    apps: Vec<String>,
}

pub fn write(wording: &Wording) -> String {
    let diagnosis = wording.diagnosis;
    let unseen = diagnosis.unseen.iter().map(|it| unseen(wording, it));
    to_json(&Document {
        version: JSON_VERSION,
        settled: diagnosis.is_settled(),
        causes: causes(wording),
        apps: diagnosis.apps.iter().map(app).collect(),
        unseen: unseen.collect(),
    })
}

pub fn causes<'a>(wording: &Wording<'a>) -> Vec<Cause<'a>> {
    let causes = wording.diagnosis.causes.iter();
    causes.map(|it| cause(wording, it)).collect()
}

fn cause<'a>(wording: &Wording, cause: &'a diagnose::Cause) -> Cause<'a> {
    let problem = &cause.problem;
    let objects = problem.object.iter().chain(&problem.others);
    let advice = cause.advice.iter().map(|advice| Advice {
        text: &advice.text,
        command: wording.command(advice),
    });
    Cause {
        reason: problem.reason.to_string(),
        message: &problem.message,
        fault: problem.is_fault,
        objects: objects.map(object).collect(),
        source: problem.source.as_ref().map(object),
        since: problem.since.map(timestamp),
        seconds: problem.since.map(|time| wording.elapsed(time).as_secs()),
        apps: names(&cause.apps),
        behind: names(&cause.behind),
        chain: cause.chain.iter().map(step).collect(),
        advice: advice.collect(),
    }
}

fn step(step: &diagnose::ChainLink) -> ChainLink<'_> {
    let (position, wave) = match &step.wait.position {
        Position::Held => ("held", None),
        Position::Syncing(wave) => ("syncing", Some(wave)),
        Position::Retrying(wave) => ("retrying", Some(wave)),
        Position::Failed(wave) => ("failed", Some(wave)),
        Position::Unhealthy(_) => ("unhealthy", None),
        Position::Deleting => ("deleting", None),
        Position::Whole => ("whole", None),
    };
    ChainLink {
        app: step.app.to_string(),
        position,
        phase: wave.map(|wave| wave.phase.as_str()),
        wave: wave.and_then(|wave| wave.number),
        gate: step.wait.gate.as_ref().map(object),
        webhook: step.wait.webhook.as_deref(),
    }
}

fn app<'a>((key, status): (&AppKey, &'a diagnose::AppStatus)) -> App<'a> {
    let queued = status.queued.iter().map(|queued| Queued {
        object: object(&queued.id),
        wave: queued.wave,
        prune: queued.is_prune,
    });
    App {
        app: key.to_string(),
        chosen: status.is_chosen,
        state: status.state.to_string(),
        sync: &status.sync,
        health: &status.health,
        waits_for: names(status.waits.iter().filter_map(diagnose::Wait::app)),
        queued: queued.collect(),
    }
}

fn unseen<'a>(wording: &Wording, unseen: &'a diagnose::Unseen) -> Unseen<'a> {
    Unseen {
        why: match unseen.obstacle {
            Obstacle::OtherCluster(_) => "other-cluster",
            Obstacle::Forbidden => "forbidden",
            Obstacle::Failed(_) => "failed",
            Obstacle::NotSaved => "not-saved",
        },
        message: wording.unseen(unseen),
        resources: &unseen.resources,
        namespaces: &unseen.namespaces,
        apps: names(&unseen.apps),
    }
}

fn object(id: &ObjectKey) -> Object<'_> {
    Object {
        group: &id.group,
        kind: &id.kind,
        namespace: id.scope(),
        name: &id.name,
    }
}

fn names<'a>(keys: impl IntoIterator<Item = &'a AppKey>) -> Vec<String> {
    keys.into_iter().map(AppKey::to_string).collect()
}
