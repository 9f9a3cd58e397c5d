//! Findings as text, in the manner of rustc. The text is styled; `anstream` strips that where it
//! doesn't belong.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer};

use super::snippet::{MAX_LINE_LENGTH, snippet};
use crate::finding::{Finding, Severity, words};
use crate::limits::FINDINGS_SHOWN;
use crate::report::escape::printable;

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
        // A note may hold the many lines of a renderer's own message.
        let lines: Vec<String> = note.lines().map(printable).collect();
        group = group.element(Level::NOTE.message(lines.join("\n")));
    }
    for help in &finding.help {
        group = group.element(Level::HELP.message(printable(help)));
    }
    let renderer = Renderer::styled().term_width(TERMINAL_WIDTH);
    renderer.render(&[group])
}
