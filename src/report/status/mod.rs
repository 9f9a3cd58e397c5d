//! Views of a diagnosis, and of measured durations.

pub mod json;
pub mod page;
mod phrases;
pub mod text;

pub use phrases::{Wording, shorten};
