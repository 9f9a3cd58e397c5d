//! Renders an app and orders it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::pipeline::{Outcome, order};
use crate::source::{self, RenderRequest, SourceMap};

pub struct Loaded {
    /// The ordered app. Its findings point into the files to edit, as far as those are known.
    pub outcome: Outcome,
    pub source_map: SourceMap,
    /// The paths that were rendered. Empty if an Application's path is not found.
    pub paths: Vec<PathBuf>,
    /// Every file and directory that fed the render. A directory stands for its own entries.
    pub touched: BTreeSet<PathBuf>,
}

impl Loaded {
    pub fn new(request: &RenderRequest) -> Self {
        let rendered = source::render(&request.checkout, &request.source, &request.operator);
        let mut outcome = order(
            rendered.inputs,
            rendered.renames,
            rendered.settings,
            rendered.findings,
        );
        rendered.source_map.relocate(&mut outcome.findings);
        Self {
            outcome,
            source_map: rendered.source_map,
            paths: rendered.paths,
            touched: rendered.touched,
        }
    }
}
