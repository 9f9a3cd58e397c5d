//! `graph -o html`, in headless Chromium. Without one, `scripts/test` skips this module.

mod apps;
mod chromium;
mod errors;
mod keyboard;
mod looks;
mod page;
mod panel;
