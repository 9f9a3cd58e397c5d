//! Findings as the page shows them.

use serde::Serialize;

use crate::finding::{Finding, Label};
use crate::report::escape::printable;
use crate::report::picture::labels::shorten;
use crate::report::picture::prose::Prose;

const MAX_SHOWN: usize = 300;
const MAX_QUOTE_LENGTH: usize = 200;

#[derive(Serialize)]
pub struct ShownFinding {
    severity: &'static str,
    code: &'static str,
    message: Prose,
    labels: Vec<ShownLabel>,
    notes: Vec<Prose>,
}

#[derive(Serialize)]
struct ShownLabel {
    location: String,
    quote: String,
    text: Prose,
}

/// The most severe first.
pub fn shown(findings: &[Finding]) -> Vec<ShownFinding> {
    let mut sorted: Vec<&Finding> = findings.iter().collect();
    sorted.sort_by_key(|finding| finding.severity);
    sorted.into_iter().take(MAX_SHOWN).map(show).collect()
}

fn show(finding: &Finding) -> ShownFinding {
    let note_lines = finding.notes.iter().flat_map(|note| note.lines());
    let mut notes: Vec<Prose> = note_lines.map(Prose::of).collect();
    for help in &finding.help {
        notes.push(Prose::of(&format!("help: {help}")));
    }
    ShownFinding {
        severity: finding.severity.name(),
        code: finding.code.name(),
        message: Prose::of(&finding.message),
        labels: finding.labels.iter().map(show_label).collect(),
        notes,
    }
}

/// Like a message in a terminal, it quotes one line of the span at most.
fn show_label(label: &Label) -> ShownLabel {
    let first_line = label.span.quote().lines().next().unwrap_or_default();
    let quote = match &label.focus {
        Some(item) if !first_line.contains(item) && label.span.quote().contains(item) => item,
        _ => first_line,
    };
    ShownLabel {
        location: printable(&label.span.to_string()),
        quote: shorten(quote, MAX_QUOTE_LENGTH),
        text: Prose::of(&label.text),
    }
}
