//! Findings as text in the manner of rustc, as JSON, as GitHub's workflow commands, and as
//! Markdown.
//!
//! The JSON types are a promise to scripts, which `docs/reference/json.md` describes.

use std::collections::HashMap;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer};
use serde::Serialize;

use super::markdown::{code, sentence};
use crate::finding::{Code, Finding, ObjectKey, Severity, words};
use crate::graph::ItemId;
use crate::limits::FINDINGS_SHOWN;
use crate::repo::{AppFinding, Tree};
use crate::view::snippet::{MAX_LINE_LENGTH, snippet};
use crate::view::text::{JSON_VERSION, printable, to_json};
use crate::waves::App;

/// Room for the longest quoted line and its number, so that the renderer cuts nothing.
const TERMINAL_WIDTH: usize = MAX_LINE_LENGTH + 20;

/// The first few dozen findings, and a count of all.
pub fn text<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> String {
    let findings: Vec<&Finding> = findings.into_iter().collect();
    let mut out = String::new();
    for finding in findings.iter().take(FINDINGS_SHOWN) {
        out += &render(finding);
        out += "\n\n";
    }
    if findings.len() > 1 {
        out += &totals(&findings);
        out.push('\n');
    }
    out
}

/// What `check` prints. `old` is the name of the old side, and how many findings it has too.
pub fn of_check(findings: &[Finding], subject: &str, old: Option<(&str, usize)>) -> String {
    let mut out = match old {
        _ if !findings.is_empty() => text(findings),
        Some(_) => format!("No new findings in {subject}.\n"),
        None => format!("No findings in {subject}.\n"),
    };
    if let Some(sentence) = old.and_then(|(name, count)| old_ones(count, name)) {
        out += &printable(&sentence);
        out.push('\n');
    }
    out
}

/// The sentence that stands for the findings which the old side has too.
pub fn old_ones(count: usize, old_name: &str) -> Option<String> {
    let findings = words::count(count, "finding");
    let verb = if count == 1 { "is" } else { "are" };
    (count > 0).then(|| format!("{findings} that `{old_name}` has too {verb} not shown."))
}

/// `2 errors and 1 warning`
fn totals(findings: &[&Finding]) -> String {
    let mut counts = Vec::new();
    for severity in [Severity::Error, Severity::Warning, Severity::Note] {
        let count = findings
            .iter()
            .filter(|finding| finding.severity == severity)
            .count();
        if count > 0 {
            counts.push(words::count(count, severity.name()));
        }
    }
    let mut totals = words::some_of(counts.iter(), counts.len());
    if findings.len() > FINDINGS_SHOWN {
        let hidden = findings.len() - FINDINGS_SHOWN;
        totals += &format!(", of which {hidden} are not shown; `check -o json` lists all");
    }
    totals
}

fn render(finding: &Finding) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let title = level.primary_title(printable(&finding.message));
    let mut group = Group::with_title(title.id(finding.code.name()));
    for (index, label) in finding.labels.iter().enumerate() {
        let kind = if index == 0 {
            AnnotationKind::Primary
        } else {
            AnnotationKind::Context
        };
        group = group.element(snippet(label, kind));
    }
    for note in &finding.notes {
        // A renderer's own message may have many lines. A name in it may have broken one, so each
        // starts with a mark of ours.
        let lines: Vec<String> = match finding.code {
            Code::Renderer => note.lines().map(printable).collect(),
            _ => vec![printable(note)],
        };
        let text = lines.join("\n> ").replace("> \n", ">\n");
        group = group.element(Level::NOTE.message(text));
    }
    for help in &finding.help {
        group = group.element(Level::HELP.message(printable(help)));
    }
    let renderer = Renderer::styled().term_width(TERMINAL_WIDTH);
    renderer.render(&[group])
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report<'a> {
    version: u32,
    findings: Vec<JsonFinding<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    old_findings: Option<usize>,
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
    report(findings.collect(), None)
}

/// For findings whose objects are not at hand.
pub fn json_without_app(findings: &[Finding]) -> String {
    let titles = |finding: &Finding| {
        finding
            .objects
            .iter()
            .map(|it| it.key.to_string())
            .collect()
    };
    report(
        findings.iter().map(|it| convert(it, titles(it))).collect(),
        None,
    )
}

/// Without a tree, the findings don't list their apps.
pub fn json_of_apps(tree: Option<&Tree>, all: &[AppFinding], old_count: Option<usize>) -> String {
    let mut findings = Vec::new();
    for found in all {
        findings.push(JsonFinding {
            apps: tree.map(|tree| {
                found
                    .apps
                    .iter()
                    .map(|&app| &*tree.apps[app].name)
                    .collect()
            }),
            ..convert(&found.finding, found.objects.clone())
        });
    }
    report(findings, old_count)
}

fn report(findings: Vec<JsonFinding>, old_findings: Option<usize>) -> String {
    to_json(&Report {
        version: JSON_VERSION,
        findings,
        old_findings,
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

/// `is_file` tells a file's name from that of a stream, in which GitHub can show no line.
pub fn github(findings: &[Finding], is_file: impl Fn(&str) -> bool) -> String {
    findings
        .iter()
        .map(|finding| command(finding, &is_file))
        .collect()
}

/// `::error title=…,file=…,line=…::message`
fn command(finding: &Finding, is_file: impl Fn(&str) -> bool) -> String {
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let title = format!("argocd-dag: {}", finding.code.name());
    let mut properties = format!("title={}", escape_property(&title));
    let mut lines = vec![finding.message.clone()];
    for (index, label) in finding.labels.iter().enumerate() {
        // A command has one place, so any others go into its message.
        if index == 0 && is_file(label.span.file()) {
            let file = escape_property(label.span.file());
            properties += &format!(",file={file},line={}", label.span.line());
            if !label.text.is_empty() {
                lines.push(label.text.clone());
            }
        } else {
            if index == 0
                && let Some(template) = label.span.template()
            {
                properties += &format!(",file={}", escape_property(template));
            }
            let line = format!("at {} {}", label.span, label.text);
            lines.push(line.trim_end().to_owned());
        }
    }
    for note in &finding.notes {
        for line in note.lines() {
            lines.push(format!("note: {line}"));
        }
    }
    for help in &finding.help {
        lines.push(format!("help: {help}"));
    }
    let lines: Vec<String> = lines.iter().map(|line| escape_data(line)).collect();
    format!("::{level} {properties}::{}\n", lines.join("%0A"))
}

fn escape_data(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn escape_property(text: &str) -> String {
    escape_data(text).replace(':', "%3A").replace(',', "%2C")
}

/// Bytes of one list of findings in a comment.
const MAX_LIST_LENGTH: usize = 10_000;

/// The first few dozen findings, as a list. `has_notes` says whether it shows their notes too.
pub fn markdown(findings: &[Finding], has_notes: bool) -> String {
    let mut out = String::new();
    for (position, finding) in findings.iter().enumerate() {
        let item = list_item(finding, has_notes);
        if position == FINDINGS_SHOWN || out.len() + item.len() > MAX_LIST_LENGTH {
            let hidden = findings.len() - position;
            return out + &format!("- and {hidden} more, which `argocd-dag check -o json` lists\n");
        }
        out += &item;
    }
    out
}

fn list_item(finding: &Finding, has_notes: bool) -> String {
    let (severity, name) = (finding.severity.name(), finding.code.name());
    let mut item = format!("- **{severity}** `{name}`: {}", sentence(&finding.message));
    if let Some(label) = finding.labels.first() {
        item += &format!(" ({})", code(&label.span.to_string()));
    }
    item.push('\n');
    for note in finding.notes.iter().filter(|_| has_notes) {
        item += &format!("  - {}\n", sentence(note));
    }
    for help in &finding.help {
        item += &format!("  - help: {}\n", sentence(help));
    }
    item
}
