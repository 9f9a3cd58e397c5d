//! Reads this tool's own output again, since that is what a cluster gets.

use std::io;

use crate::app::{self, App, Outcome};
use crate::k8s::manifest::Object;

/// The output of a render. It holds nothing else of the outcome, which can be dropped.
pub struct Rendered {
    objects: Vec<Object>,
    destination: Option<String>,
}

impl Rendered {
    pub fn of(outcome: &Outcome) -> io::Result<Self> {
        let mut findings = Vec::new();
        let objects = outcome.output_objects(&mut findings);
        // The render has reported all else. But with its additions it may pass a limit, and must
        // not then seem empty.
        if let Some(error) = findings.iter().find(|finding| finding.is_error()) {
            let message = format!("can't compare the render: {}", error.message);
            return Err(io::Error::other(message));
        }
        Ok(Self {
            objects,
            destination: outcome.app.settings.context.namespace.clone(),
        })
    }

    /// As Argo CD would read it: with its waves, names, gates and sync options.
    pub fn into_app(self) -> App {
        app::read_back(self.objects, self.destination)
    }
}
