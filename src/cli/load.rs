//! Renders an app and orders it. Each command prints a view of the outcome.

use super::signals;
use crate::source::RenderRequest;

pub use crate::app::Loaded;

pub fn load(request: &RenderRequest) -> Loaded {
    signals::clean_up_on_termination();
    Loaded::new(request)
}
