//! Headless Chromium, for the tests of the page and of the extension.

// Each test crate uses its own part of this.
#![allow(dead_code)]

mod devtools;
mod page;

pub use page::Page;
