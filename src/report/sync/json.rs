//! A plan and a result for programs. Apps are named `namespace/name`.

use serde::Serialize;

use super::phrases::{self, Names};
use crate::argocd::application::AppKey;
use crate::report::status::{self, Wording};
use crate::sync::{self, Run, Work};
use crate::view::text::{JSON_VERSION, to_json};

#[derive(Serialize)]
struct Plan<'a> {
    version: u32,
    apps: Vec<Row<'a>>,
    ready: Vec<String>,
    notes: &'a [String],
}

#[derive(Serialize)]
struct Row<'a> {
    app: String,
    step: usize,
    action: &'static str,
    from: &'a [String],
    to: &'a [String],
    seconds: Option<u64>,
    after: Vec<String>,
    message: String,
}

#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    succeeded: bool,
    apps: Vec<App<'a>>,
    causes: Vec<status::json::Cause<'a>>,
}

#[derive(Serialize)]
struct App<'a> {
    app: String,
    result: &'static str,
    revisions: &'a [String],
    seconds: Option<u64>,
    message: String,
}

pub fn plan(plan: &sync::Plan) -> String {
    let rows = plan.rows.iter().map(|row| Row {
        app: row.key.to_string(),
        step: row.step,
        action: match row.work {
            Work::Sync => "sync",
            Work::Maybe(_) => "maybe",
            Work::Await(_) => "wait",
            Work::Refused(_) => "refuse",
        },
        from: &row.from,
        to: &row.to,
        seconds: row.seconds,
        after: row.after.iter().map(AppKey::to_string).collect(),
        message: phrases::remark(&row.work),
    });
    to_json(&Plan {
        version: JSON_VERSION,
        apps: rows.collect(),
        ready: plan.ready.iter().map(AppKey::to_string).collect(),
        notes: &plan.notes,
    })
}

pub fn result(run: &Run, names: &Names, causes: Option<&Wording>) -> String {
    let apps = run.entries.iter().map(|(key, entry)| App {
        app: key.to_string(),
        result: phrases::result(entry),
        revisions: entry.pin.as_ref().map_or(&[], |pin| &pin.revisions),
        seconds: entry.duration().map(|it| it.as_secs()),
        message: names.detail(entry),
    });
    to_json(&Report {
        version: JSON_VERSION,
        succeeded: run.has_succeeded(),
        apps: apps.collect(),
        causes: causes.map(status::json::causes).unwrap_or_default(),
    })
}
