//! Findings, for people and for programs.

mod github;
mod json;
mod text;

pub use github::github;
pub use json::json;
pub use text::text;

use super::markdown::{code, sentence};
use crate::finding::Finding;
use crate::limits::FINDINGS_SHOWN;

/// The first few dozen findings, as a list.
pub(super) fn markdown(findings: &[Finding]) -> String {
    let mut out = String::new();
    for finding in findings.iter().take(FINDINGS_SHOWN) {
        let place = finding
            .labels
            .first()
            .map(|label| format!(" ({})", code(&label.span.to_string())));
        let (severity, name) = (finding.severity.name(), finding.code.name());
        out += &format!(
            "- **{severity}** `{name}`: {}{}\n",
            sentence(&finding.message),
            place.unwrap_or_default()
        );
        out.extend(
            finding
                .help
                .iter()
                .map(|help| format!("  - help: {}\n", sentence(help))),
        );
    }
    if findings.len() > FINDINGS_SHOWN {
        out += &format!(
            "- and {} more, which `argocd-dag check -o json` lists\n",
            findings.len() - FINDINGS_SHOWN
        );
    }
    out
}
