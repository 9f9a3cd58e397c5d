//! What the tool has to tell the user. Stages collect findings and go on; `report` prints them.

mod code;
mod diagnostic;
mod object_key;
mod span;
pub mod words;

pub use code::Code;
pub use diagnostic::{Fallible, Finding, Label, Severity, has_errors, sort_findings};
pub use object_key::ObjectKey;
pub use span::{Span, Text};
