//! Renders the app as it is, or as it would be after some edits.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::edit::{EditedCopy, FileChange};
use super::refusal::Refusal;
use crate::app::{Loaded, Outcome};
use crate::settings::OperatorSettings;
use crate::source::{AppSource, Checkout, Definition};

/// All that a render depends on.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub checkout: &'a Checkout,
    pub source: &'a AppSource,
    pub operator: &'a OperatorSettings,
}

impl Job<'_> {
    pub(super) fn render(self) -> Loaded {
        Loaded::new(self.checkout, self.source, self.operator)
    }

    /// `touched` is what the app as it is was rendered from.
    pub(super) fn render_changed(
        self,
        touched: &BTreeSet<PathBuf>,
        changes: &[FileChange],
    ) -> Result<Outcome, Refusal> {
        let mirror = EditedCopy::new(self.checkout, touched, changes, &self.operator.temp_dir)?;
        let job = Job {
            checkout: &mirror.checkout(),
            source: &mirrored(self.source, &mirror),
            operator: self.operator,
        };
        let render = job.render();
        if !render.outcome.failed() {
            mirror.check_read(&render.touched, changes)?;
        }
        Ok(render.outcome)
    }
}

/// The same source, with its paths leading into the copy.
pub fn mirrored(source: &AppSource, mirror: &EditedCopy) -> AppSource {
    let mut source = source.clone();
    let mut paths: Vec<&mut PathBuf> = source.paths.iter_mut().collect();
    paths.extend(&mut source.overrides.settings_file);
    if let Definition::ApplicationFile { path, .. } = &mut source.definition {
        paths.push(path);
    }
    for path in paths {
        *path = mirror.relative(path);
    }
    source
}
