//! A plan for a comment on a pull request.

use super::sheet::{Sheet, Tone};
use crate::finding::Finding;
use crate::report::findings;
use crate::report::markdown::{code, row, sentence, text};

/// Bytes of the table of waves. GitHub refuses a comment of more than 65,536 characters.
const LONGEST: usize = 40_000;

/// Without a sheet, the findings say why there is none.
pub fn write(sheet: Option<&Sheet>, found: &[Finding]) -> String {
    let mut out = "### Sync plan\n".to_owned();
    out += &sheet.map_or_else(
        || "\nThere is none, because of the errors below.\n".to_owned(),
        body,
    );
    if !found.is_empty() {
        out += &format!("\n#### Findings\n\n{}", findings::markdown(found));
    }
    out
}

fn body(sheet: &Sheet) -> String {
    let mut out = "\n| | Size | Estimate |\n|---|---|---|\n".to_owned();
    out.extend(
        sheet
            .figures
            .iter()
            .map(|figure| row(&figure.each_ref().map(|cell| text(cell)))),
    );
    if !sheet.critical_path.is_empty() {
        let path: Vec<String> = sheet.critical_path.iter().map(|name| code(name)).collect();
        out += &format!("\nCritical path: {}\n", path.join(" → "));
    }
    let mut rows = Vec::new();
    for section in &sheet.sections {
        let wave = format!("**{} wave {}**", section.phase.name(), section.wave);
        rows.push(row(&[wave, String::new(), sentence(&section.about)]));
        for one in &section.rows {
            let subject = if one.tone == Tone::Folded {
                text(&one.subject)
            } else {
                code(&one.subject)
            };
            rows.push(row(&[subject, text(&one.tag), sentence(&one.detail)]));
        }
        let caution = |caution: &String| row(&[String::new(), "⚠️".to_owned(), sentence(caution)]);
        rows.extend(section.caution.iter().map(caution));
    }
    if !rows.is_empty() {
        out += "\n| In order | | Details |\n|---|--:|---|\n";
    }
    for (at, line) in rows.iter().enumerate() {
        if out.len() + line.len() > LONGEST {
            out += &format!(
                "\n{} more rows don't fit in a comment; `argocd-dag plan` shows them.\n",
                rows.len() - at
            );
            break;
        }
        out += line;
    }
    for (remark, items) in &sheet.remarks {
        out += &format!("\n{}\n", sentence(remark));
        out.extend(items.iter().map(|item| format!("- {}\n", sentence(item))));
    }
    out
}
