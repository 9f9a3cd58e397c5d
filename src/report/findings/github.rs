//! Findings as workflow commands, which GitHub Actions shows beside the lines of a pull request.

use crate::finding::{Finding, Severity};
use crate::report::plain;

/// `is_file` tells a file's name from that of a stream, in which GitHub can show no line.
pub fn github(findings: &[Finding], is_file: impl Fn(&str) -> bool) -> String {
    let command = |finding: &Finding| {
        let level = match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "notice",
        };
        let mut properties = format!(
            "title={}",
            property(&format!("argocd-dag: {}", finding.code.name()))
        );
        let mut lines = vec![finding.message.clone()];
        for (number, label) in finding.labels.iter().enumerate() {
            if number == 0 && is_file(label.span.file()) {
                properties += &format!(
                    ",file={},line={}",
                    property(label.span.file()),
                    label.span.line()
                );
                lines.extend(Some(label.text.clone()).filter(|text| !text.is_empty()));
            } else {
                lines.push(
                    format!("at {} {}", label.span, label.text)
                        .trim_end()
                        .to_owned(),
                );
            }
        }
        lines.extend(
            finding
                .notes
                .iter()
                .flat_map(|note| note.lines())
                .map(|line| format!("note: {line}")),
        );
        lines.extend(finding.help.iter().map(|help| format!("help: {help}")));
        let lines: Vec<String> = lines.iter().map(|line| data(line)).collect();
        format!("::{level} {properties}::{}\n", lines.join("%0A"))
    };
    findings.iter().map(command).collect()
}

fn data(text: &str) -> String {
    plain(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
