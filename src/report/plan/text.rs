//! A plan for a terminal.

use super::sheet::{Row, Sheet, Tone};
use crate::report::plain;
use crate::report::terminal::{CYAN, FAINT, GREEN, NORMAL, RED, STRONG, YELLOW, columns, paint};

pub fn write(sheet: &Sheet) -> String {
    let cells = |row: &Row| {
        let style = match row.tone {
            Tone::Unmoved => NORMAL,
            Tone::Moved => CYAN,
            Tone::Folded => FAINT,
            Tone::Created => GREEN,
            Tone::Updated => YELLOW,
            Tone::Pruned => RED,
        };
        let is_time = row.tag.ends_with(" s");
        let tag = if is_time {
            (NORMAL, format!("{:>5}", row.tag))
        } else {
            (style, row.tag.clone())
        };
        vec![
            (style, row.subject.clone()),
            tag,
            (FAINT, row.detail.clone()),
        ]
    };
    let rows: Vec<_> = sheet
        .sections
        .iter()
        .flat_map(|section| &section.rows)
        .map(cells)
        .collect();
    let mut lines = columns(&rows).into_iter();
    let mut out = String::new();
    for section in &sheet.sections {
        out += &paint(
            STRONG,
            &format!("{} wave {}", section.phase.name(), section.wave),
        );
        out += &if section.about.is_empty() {
            "\n".to_owned()
        } else {
            format!(": {}\n", plain(&section.about))
        };
        out.extend(lines.by_ref().take(section.rows.len()));
        out.extend(
            section
                .caution
                .iter()
                .map(|caution| format!("  {}\n", paint(YELLOW, &format!("! {caution}")))),
        );
        out.push('\n');
    }
    for (sentence, items) in &sheet.remarks {
        out += &format!("{}\n", plain(sentence));
        out.extend(items.iter().map(|item| format!("  {}\n", plain(item))));
    }
    if !sheet.remarks.is_empty() {
        out.push('\n');
    }
    let figure = |[name, size, time]: &[String; 3]| {
        vec![
            (STRONG, name.clone()),
            (NORMAL, size.clone()),
            (NORMAL, time.clone()),
        ]
    };
    let figures = columns(&sheet.figures.iter().map(figure).collect::<Vec<_>>());
    out.extend(figures.iter().map(|line| line.trim_start()));
    if !sheet.critical_path.is_empty() {
        out += &format!("  {}\n", plain(&sheet.critical_path.join(" -> ")));
    }
    out
}
