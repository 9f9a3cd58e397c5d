//! Renders an app and orders it. Each command prints a view of the outcome.

use super::signals;
pub use crate::app::Loaded;
use crate::settings::OperatorSettings;
use crate::source::{AppSource, Checkout};

/// All that a render depends on.
#[derive(Clone)]
pub struct Request {
    pub checkout: Checkout,
    pub source: AppSource,
    pub operator: OperatorSettings,
}

pub fn load(request: &Request) -> Loaded {
    signals::clean_up_on_termination();
    Loaded::new(&request.checkout, &request.source, &request.operator)
}
