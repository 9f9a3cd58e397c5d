//! The namespaces that a build's objects were in before Kustomize moved them.

use std::path::PathBuf;

use super::read::{Root, read};
use crate::source::checkout::Checkout;
use crate::source::kustomize::edit::Edits;
use crate::source::renames::Renames;

/// What is needed to retrace the build of the app at a real path. It also records the moves.
pub fn start(app: PathBuf, edits: Edits, checkout: &Checkout, renames: &mut Renames) -> Root {
    let root = Root {
        directory: app,
        settings: edits.settings.clone(),
        components: edits.components,
    };
    if !renames.namespaces.is_empty() {
        record_moves(&root, checkout, renames);
    }
    root
}

fn record_moves(root: &Root, checkout: &Checkout, renames: &mut Renames) {
    let build = read(root, checkout);
    for (_, journey) in build.local_journeys() {
        let Some(last) = journey.history.last() else {
            continue;
        };
        let mut namespaces = Vec::new();
        for identity in &journey.history {
            if identity.is_namespace() {
                namespaces.push(identity.name.clone());
            } else {
                namespaces.push(identity.namespace.clone());
            }
        }
        renames.add_former_namespaces(&last.kind, &last.namespace, &last.name, namespaces);
    }
}
