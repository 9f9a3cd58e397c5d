//! A plan for a comment on a pull request.

use super::report::PlanReport;
use super::sections::{RowKind, Section};
use crate::finding::Finding;
use crate::report::findings::markdown as list_findings;
use crate::report::markdown::{code, sentence, table_row, text};

/// Bytes of the table of waves. With the findings and the notes, a comment stays below the 65,536
/// characters that GitHub takes.
const MAX_LENGTH: usize = 36_000;

/// Without a report, the findings say why there is none.
pub fn write(report: Option<&PlanReport>, findings: &[Finding]) -> String {
    let mut out = "### Sync plan\n".to_owned();
    match report {
        Some(report) => out += &body(report),
        None => out += "\nThere is no plan, because of the errors below.\n",
    }
    if !findings.is_empty() {
        out += &format!("\n#### Findings\n\n{}", list_findings(findings, false));
    }
    out
}

/// A change starts with what it breaks. The findings are the new ones, with the errors first.
pub fn of_change(report: &PlanReport, findings: &[Finding]) -> String {
    let (errors, others) = findings.split_at(findings.partition_point(Finding::is_error));
    let mut out = String::new();
    if !errors.is_empty() {
        out += &format!("### What breaks\n\n{}\n", list_findings(errors, true));
    }
    if !others.is_empty() {
        out += &format!("### What may go wrong\n\n{}\n", list_findings(others, true));
    }
    out += "### Sync plan\n";
    let mut plan = String::new();
    append_waves(&mut plan, &report.sections);
    out + &plan + &notes(report) + &figures(report)
}

fn body(report: &PlanReport) -> String {
    let mut out = figures(report);
    append_waves(&mut out, &report.sections);
    out + &notes(report)
}

fn figures(report: &PlanReport) -> String {
    let mut out = "\n| | Size | Estimate |\n|---|---|---|\n".to_owned();
    for figure in &report.figures {
        out += &table_row(&[&text(figure.name), &text(&figure.size), &text(&figure.time)]);
    }
    if !report.critical_path.is_empty() {
        let path: Vec<String> = report.critical_path.iter().map(|name| code(name)).collect();
        out += &format!("\nCritical path: {}\n", path.join(" → "));
    }
    out
}

fn notes(report: &PlanReport) -> String {
    let mut out = String::new();
    for note in &report.notes {
        out += &format!("\n{}\n", sentence(&note.sentence));
        for item in &note.items {
            out += &format!("- {}\n", sentence(item));
        }
    }
    out
}

/// Adds the table of waves, with as many of its rows as fit.
fn append_waves(out: &mut String, sections: &[Section]) {
    let rows: Vec<String> = sections.iter().flat_map(section_rows).collect();
    if rows.is_empty() {
        return;
    }
    *out += "\n| In order | | Details |\n|---|--:|---|\n";
    for (index, row) in rows.iter().enumerate() {
        if out.len() + row.len() > MAX_LENGTH {
            let hidden = rows.len() - index;
            *out += &format!(
                "\n{hidden} more rows don't fit in a comment; `argocd-dag plan` shows them.\n"
            );
            return;
        }
        *out += row;
    }
}

fn section_rows(section: &Section) -> Vec<String> {
    let heading = format!("**{}**", section.title);
    let mut rows = vec![table_row(&[&heading, "", &sentence(&section.summary)])];
    for row in &section.rows {
        let title = if row.kind == RowKind::Folded {
            text(&row.title)
        } else {
            code(&row.title)
        };
        let detail = sentence(&row.detail);
        rows.push(table_row(&[&title, &text(&row.tag), &detail]));
    }
    if let Some(warning) = &section.warning {
        rows.push(table_row(&["", "⚠️", &sentence(warning)]));
    }
    rows
}
