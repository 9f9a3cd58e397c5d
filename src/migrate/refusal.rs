//! Why nothing is written.

use crate::finding::{Code, Finding};

/// Errors, with the main one first.
pub struct Refusal(pub Vec<Finding>);

impl Refusal {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Finding::error(Code::NotMigrated, message).help(help).into()
    }

    /// Adds the errors among these findings as the cause.
    pub fn because_of(mut self, findings: &[Finding]) -> Self {
        let errors = findings.iter().filter(|finding| finding.is_error());
        self.0.extend(errors.cloned());
        self
    }
}

impl From<Finding> for Refusal {
    fn from(finding: Finding) -> Self {
        Self(vec![finding])
    }
}
