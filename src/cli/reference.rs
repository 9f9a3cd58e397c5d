//! The objects that a reference on the command line means.

use crate::declare::reference::Reference;
use crate::finding::Finding;
use crate::graph::ItemId;
use crate::settings::MissingRefs;
use crate::waves::App;
use crate::waves::resolve::{self, Question, Resolver};

fn question(text: &str) -> Question<'_> {
    Question {
        lead_in: "you asked for",
        text,
        span: None,
        asker: None,
    }
}

/// The error for a reference that means several objects, where one is wanted.
pub fn ambiguous(app: &App, text: &str, ids: &[ItemId]) -> Finding {
    resolve::ambiguous(
        &app.catalog,
        &question(text),
        ids.iter().map(|&id| &app[id]),
    )
}

/// The objects that a reference means. To find none is an error, whatever `missing-refs` says.
pub fn find(app: &App, text: &str) -> Result<Vec<ItemId>, Vec<Finding>> {
    // Whatever `plan` prints can be pasted, even a gate's name, which no annotation may refer to.
    let mut titled = Vec::new();
    for (id, resource) in app.items() {
        if resource.title() == text {
            titled.push(id);
        }
    }
    if !titled.is_empty() {
        return Ok(titled);
    }

    let mut reference = Reference::parse(text);
    if let Ok(reference) = &mut reference {
        reference.optional = false;
    }
    let mut findings = Vec::new();
    let found = Resolver::new(&app.catalog, MissingRefs::Error).require(
        &reference,
        &question(text),
        &mut findings,
    );
    if findings.is_empty() {
        return Ok(found.to_vec());
    }

    Err(findings)
}
