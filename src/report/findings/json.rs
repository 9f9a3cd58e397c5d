//! `check -o json`. These types are a promise to scripts; `docs/commands.md` describes them.

use serde::Serialize;

use crate::app::App;
use crate::finding;
use crate::report::{JSON_VERSION, title, to_json};

#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    findings: Vec<Finding<'a>>,
}

#[derive(Serialize)]
struct Finding<'a> {
    severity: &'static str,
    code: &'static str,
    message: &'a str,
    objects: Vec<String>,
    places: Vec<Place<'a>>,
    notes: &'a [String],
    help: &'a [String],
}

#[derive(Serialize)]
struct Place<'a> {
    file: &'a str,
    line: usize,
}

pub fn json(app: &App, findings: &[finding::Finding]) -> String {
    let findings = findings.iter().map(|one| {
        let mut objects: Vec<String> = one
            .subjects
            .iter()
            .map(|subject| title(&app[subject.resource]))
            .collect();
        objects.dedup();
        Finding {
            severity: one.severity.name(),
            code: one.code.name(),
            message: &one.message,
            objects,
            places: one
                .labels
                .iter()
                .map(|label| Place {
                    file: label.span.file(),
                    line: label.span.line(),
                })
                .collect(),
            notes: &one.notes,
            help: &one.help,
        }
    });
    to_json(&Report {
        version: JSON_VERSION,
        findings: findings.collect(),
    })
}
