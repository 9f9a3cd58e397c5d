//! Findings, for people and for programs.

mod github;
mod json;
pub mod markdown;
mod snippet;
mod text;

pub use github::github;
pub use json::{json, json_of_apps};
pub use text::text;
