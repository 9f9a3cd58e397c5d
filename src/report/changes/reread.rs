//! Reads this tool's own output again, since that is what a cluster gets.

use std::io;

use crate::app::{self, App, Outcome};
use crate::k8s::manifest::{Input, InputKind, Manifests};

/// The output of a render, read as Argo CD would read it: with its waves, names, gates and sync
/// options.
pub fn rendered(outcome: &Outcome) -> io::Result<App> {
    let mut bytes = Vec::new();
    outcome.write_manifests(&mut bytes)?;
    let input = Input {
        name: String::new(),
        bytes,
        kind: InputKind::Stream,
    };

    let mut findings = Vec::new();
    let objects = Manifests::default().read(vec![input], &mut findings);
    // The render has reported all else. But with its additions it may pass a limit, and must not
    // then seem empty.
    if let Some(error) = findings.iter().find(|finding| finding.is_error()) {
        let message = format!("can't compare the render: {}", error.message);
        return Err(io::Error::other(message));
    }

    let destination = outcome.app.settings.context.namespace.clone();
    Ok(app::read_back(objects, destination))
}
