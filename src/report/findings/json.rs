//! `check -o json`. These types are a promise to scripts; `docs/commands.md` describes them.

use crate::finding::Finding;
use std::collections::HashMap;

use serde::Serialize;

use crate::app::App;
use crate::apps::AllApps;
use crate::finding::ObjectKey;
use crate::graph::ItemId;
use crate::report::json::{JSON_VERSION, to_json};

#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    findings: Vec<JsonFinding<'a>>,
}

#[derive(Serialize)]
struct JsonFinding<'a> {
    severity: &'static str,
    code: &'static str,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    apps: Option<Vec<&'a str>>,
    objects: Vec<String>,
    places: Vec<Place<'a>>,
    notes: &'a [String],
    help: &'a [String],
}

#[derive(Serialize)]
struct Place<'a> {
    file: &'a str,
    line: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    template: Option<&'a str>,
}

pub fn json(app: &App, findings: &[Finding]) -> String {
    let ids = app.ids_by_key();
    let findings = findings
        .iter()
        .map(|finding| convert(finding, titles(app, &ids, finding)));
    to_json(&Report {
        version: JSON_VERSION,
        findings: findings.collect(),
    })
}

pub fn json_of_apps(all: &AllApps) -> String {
    let mut findings = Vec::new();
    for found in &all.findings {
        findings.push(JsonFinding {
            apps: Some(found.apps.iter().map(|&app| all.name(app)).collect()),
            ..convert(&found.finding, found.objects.clone())
        });
    }
    to_json(&Report {
        version: JSON_VERSION,
        findings,
    })
}

fn titles(app: &App, ids: &HashMap<ObjectKey, ItemId>, finding: &Finding) -> Vec<String> {
    let mut objects = Vec::new();
    for affected in &finding.objects {
        objects.push(app[ids[&affected.key]].title());
    }
    objects.dedup();
    objects
}

fn convert(finding: &Finding, objects: Vec<String>) -> JsonFinding<'_> {
    let mut places = Vec::new();
    for label in &finding.labels {
        places.push(Place {
            file: label.span.file(),
            line: label.span.line(),
            template: label.span.template(),
        });
    }
    JsonFinding {
        severity: finding.severity.name(),
        code: finding.code.name(),
        message: &finding.message,
        apps: None,
        objects,
        places,
        notes: &finding.notes,
        help: &finding.help,
    }
}
