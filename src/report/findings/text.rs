//! Findings as text, in the manner of rustc. The text is styled; `anstream` strips that where it doesn't belong.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

use crate::finding::{Finding, Label, Severity, words};
use crate::limits::FINDINGS_SHOWN;
use crate::report::plain;

/// Characters of a line beyond which it is not quoted.
const WIDEST: usize = 400;

/// The first few dozen findings, and a count of all.
pub fn text<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> String {
    let findings: Vec<&Finding> = findings.into_iter().collect();
    let mut out: String = findings
        .iter()
        .take(FINDINGS_SHOWN)
        .map(|finding| one(finding) + "\n\n")
        .collect();
    if findings.len() > 1 {
        let tally = [Severity::Error, Severity::Warning, Severity::Note]
            .into_iter()
            .filter_map(|severity| {
                let number = findings
                    .iter()
                    .filter(|finding| finding.severity == severity)
                    .count();
                (number > 0).then(|| words::count(number, severity.name()))
            });
        out += &words::some_of(tally.collect::<Vec<_>>().into_iter(), 3);
        if findings.len() > FINDINGS_SHOWN {
            out += &format!(
                ", of which {} are not shown; `check -o json` lists all",
                findings.len() - FINDINGS_SHOWN
            );
        }
        out.push('\n');
    }
    out
}

fn one(finding: &Finding) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    // A note may hold the many lines of a renderer's own message.
    let lines = |text: &String| text.lines().map(plain).collect::<Vec<_>>().join("\n");
    let group = Group::with_title(
        level
            .primary_title(plain(&finding.message))
            .id(finding.code.name()),
    )
    .elements(
        finding
            .labels
            .iter()
            .enumerate()
            .map(|(number, label)| place(label, number == 0)),
    )
    .elements(
        finding
            .notes
            .iter()
            .map(|note| Level::NOTE.message(lines(note))),
    )
    .elements(
        finding
            .help
            .iter()
            .map(|help| Level::HELP.message(plain(help))),
    );
    Renderer::styled().term_width(WIDEST + 20).render(&[group])
}

/// The one line of a label's span that holds its focus, at its own column.
fn place(label: &Label, is_primary: bool) -> Element<'static> {
    let (span, quote) = (&label.span, label.span.quote());
    let focus = label
        .focus
        .as_deref()
        .and_then(|focus| find_item(quote, focus));
    let start = focus.as_ref().map_or(0, |focus| {
        quote[..focus.start].rfind('\n').map_or(0, |at| at + 1)
    });
    let text = quote[start..].lines().next().unwrap_or_default();
    let line = span.line() + quote[..start].matches('\n').count();
    let indent = if start == 0 { span.column() - 1 } else { 0 };
    if text.is_empty() || indent + text.len() > WIDEST {
        return Origin::path(plain(span.file()))
            .line(line)
            .char_column(indent + 1)
            .into();
    }
    let marked = focus.map_or(0..text.len(), |focus| {
        focus.start - start..(focus.end - start).min(text.len())
    });
    let kind = if is_primary {
        AnnotationKind::Primary
    } else {
        AnnotationKind::Context
    };
    let words = Some(plain(&label.text)).filter(|words| !words.is_empty());
    let mark = kind
        .span(indent + marked.start..indent + marked.end)
        .label(words);
    Snippet::source(format!("{:indent$}{text}", ""))
        .path(plain(span.file()))
        .line_start(line)
        .annotation(mark)
        .into()
}

/// Where an item of a list stands in an annotation, as a whole word.
fn find_item(quote: &str, item: &str) -> Option<Range<usize>> {
    let joins = |c: char| c.is_alphanumeric() || "-./*".contains(c);
    let after_key = quote.find(':').unwrap_or(0);
    let mut places = quote.match_indices(item).map(|(at, _)| at..at + item.len());
    places.find(|at| {
        at.start > after_key
            && !quote[..at.start].ends_with(joins)
            && !quote[at.end..].starts_with(joins)
    })
}
