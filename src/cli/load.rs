//! Renders an app and orders it. Each command prints a view of the outcome.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::signals;
use crate::app::{self, Outcome};
use crate::settings::OperatorSettings;
use crate::source::{self, AppSource, Checkout, SourceMap};

/// All that a render depends on.
#[derive(Clone)]
pub struct Request {
    pub checkout: Checkout,
    pub source: AppSource<'static>,
    pub operator: OperatorSettings,
}

pub struct Loaded {
    /// Its findings point into the files to edit, as far as those are known.
    pub outcome: Outcome,
    pub source_map: SourceMap,
    /// What was rendered. There is nothing if an Application's path is not found.
    pub paths: Vec<PathBuf>,
    /// Every file and directory that fed the render. A directory stands for its own entries.
    pub touched: BTreeSet<PathBuf>,
}

pub fn load(request: &Request) -> Loaded {
    signals::clean_up_on_termination();
    let rendered = source::render(&request.checkout, &request.source, &request.operator);
    let mut outcome = app::order(
        rendered.inputs,
        rendered.renames,
        rendered.settings,
        rendered.findings,
    );
    rendered.source_map.relocate(&mut outcome.findings);
    Loaded {
        outcome,
        source_map: rendered.source_map,
        paths: rendered.paths,
        touched: rendered.touched,
    }
}
