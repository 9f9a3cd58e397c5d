//! The pages and the UI's extension, in headless Chromium. Without one, `scripts/test` skips this module.

mod apps;
mod errors;
mod extension;
mod keyboard;
mod looks;
mod panel;
mod places;
mod platform;

use serde_json::Value;

use crate::chromium::Page;
use crate::common::view;

impl Page {
    fn of(objects: &[Value]) -> Self {
        Self::new(&view(&["graph", "-o", "html"], objects).stdout)
    }
}
