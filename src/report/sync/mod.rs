//! The plan of `sync`, its progress and its result.

pub mod json;
mod phrases;
pub mod text;

pub use phrases::Names;
