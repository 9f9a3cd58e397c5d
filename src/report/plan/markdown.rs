//! A plan for a comment on a pull request.

use super::report::PlanReport;
use super::sections::{RowKind, Section};
use crate::finding::Finding;
use crate::report::findings::markdown as list_findings;
use crate::report::markdown::{code, sentence, table_row, text};

/// Bytes up to the end of the table of waves. GitHub refuses a comment of more than 65,536
/// characters.
const MAX_LENGTH: usize = 40_000;

/// Without a report, the findings say why there is none.
pub fn write(report: Option<&PlanReport>, findings: &[Finding]) -> String {
    let mut out = "### Sync plan\n".to_owned();
    match report {
        Some(report) => out += &body(report),
        None => out += "\nThere is none, because of the errors below.\n",
    }
    if !findings.is_empty() {
        out += &format!("\n#### Findings\n\n{}", list_findings(findings));
    }
    out
}

fn body(report: &PlanReport) -> String {
    let mut out = "\n| | Size | Estimate |\n|---|---|---|\n".to_owned();
    for figure in &report.figures {
        out += &table_row(&[&text(figure.name), &text(&figure.size), &text(&figure.time)]);
    }
    if !report.critical_path.is_empty() {
        let path: Vec<String> = report.critical_path.iter().map(|name| code(name)).collect();
        out += &format!("\nCritical path: {}\n", path.join(" → "));
    }
    append_waves(&mut out, &report.sections);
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
