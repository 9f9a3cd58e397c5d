//! Renders an app and orders it. Each command prints a view of the outcome.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::app::{self, Outcome};
use crate::settings::OperatorSettings;
use crate::source::{self, AppSource, Checkout};

/// All that a render depends on.
#[derive(Clone)]
pub struct Request {
    pub checkout: Checkout,
    pub source: AppSource<'static>,
    pub operator: OperatorSettings,
}

pub struct Loaded {
    pub outcome: Outcome,
    /// Every file and directory that fed the render. A directory stands for its own entries.
    pub touched: BTreeSet<PathBuf>,
}

pub fn load(request: &Request) -> Loaded {
    let rendered = source::render(&request.checkout, &request.source, &request.operator);
    let outcome = app::order(
        rendered.inputs,
        rendered.renames,
        rendered.settings,
        rendered.findings,
    );
    Loaded {
        outcome,
        touched: rendered.touched,
    }
}
