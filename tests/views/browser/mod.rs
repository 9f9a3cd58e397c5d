//! `graph -o html`, in headless Chromium. Without one, `scripts/test` skips this module by its name.

mod apps;
mod chromium;
mod errors;
mod keyboard;
mod looks;
mod page;
mod panel;
