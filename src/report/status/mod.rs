//! Views of a diagnosis, and of measured durations.

pub mod json;
pub mod page;
pub mod takes;
pub mod text;

mod phrases;

pub use phrases::Wording;
