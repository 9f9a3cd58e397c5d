//! Findings for a comment on a pull request.

use crate::finding::Finding;
use crate::limits::FINDINGS_SHOWN;
use crate::report::markdown::{code, sentence};

/// The first few dozen findings, as a list.
pub fn list(findings: &[Finding]) -> String {
    let mut out = String::new();
    for finding in findings.iter().take(FINDINGS_SHOWN) {
        let severity = finding.severity.name();
        let name = finding.code.name();
        out += &format!("- **{severity}** `{name}`: {}", sentence(&finding.message));
        if let Some(label) = finding.labels.first() {
            out += &format!(" ({})", code(&label.span.to_string()));
        }
        out.push('\n');
        for help in &finding.help {
            out += &format!("  - help: {}\n", sentence(help));
        }
    }
    if findings.len() > FINDINGS_SHOWN {
        let hidden = findings.len() - FINDINGS_SHOWN;
        out += &format!("- and {hidden} more, which `argocd-dag check -o json` lists\n");
    }
    out
}
