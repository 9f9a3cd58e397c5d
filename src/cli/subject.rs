//! The objects that a reference on the command line means.

use crate::app::missing::Asked;
use crate::app::reference::Reference;
use crate::app::resolve::Resolver;
use crate::app::{App, Id};
use crate::finding::{Finding, Severity};
use crate::report;

pub fn asked(text: &str) -> Asked<'_> {
    Asked {
        who: "you asked for",
        text,
        span: None,
        from: None,
    }
}

/// At least one object, or else an error, whatever `missing-refs` says.
pub fn find(app: &App, text: &str) -> Result<Vec<Id>, Vec<Finding>> {
    // Whatever `plan` prints can be pasted, even a gate's name, which no annotation may refer to.
    let printed: Vec<Id> = app
        .iter()
        .filter(|(_, one)| report::title(one) == text)
        .map(|(id, _)| id)
        .collect();
    if !printed.is_empty() {
        return Ok(printed);
    }
    let reference = Reference::parse(text).map(|reference| Reference {
        optional: false,
        ..reference
    });
    let mut faults = Vec::new();
    let found = Resolver::new(app).require(&reference, &asked(text), &mut faults);
    faults
        .iter_mut()
        .for_each(|fault| fault.severity = Severity::Error);
    if faults.is_empty() {
        Ok(found.to_vec())
    } else {
        Err(faults)
    }
}
