//! The sync in the order in which Argo CD will run it.

pub mod against;
pub mod json;
pub mod markdown;
mod project;
mod sheet;
pub mod text;

pub use sheet::Sheet;
