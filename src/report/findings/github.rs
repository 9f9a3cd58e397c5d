//! Findings as workflow commands, which GitHub Actions shows beside the lines of a pull request.

use crate::finding::{Finding, Severity};
use crate::report::escape::printable;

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
