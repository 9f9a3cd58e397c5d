//! What the tool has to tell the user. Stages collect findings and go on; `report` prints them.

mod diagnostic;
mod span;
pub mod words;

pub use diagnostic::{
    Code, Fallible, Finding, Label, ObjectKey, Severity, has_errors, sort_findings,
};
pub use span::{Span, Text};
