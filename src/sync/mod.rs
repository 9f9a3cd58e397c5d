//! Syncs many Applications in the order of their dependencies, for a person or a pipeline.
//!
//! A `Run` has an `Entry` for each app that takes part. Each step of it is a function of the apps,
//! their graphs and the time, and returns the requests to make. Only `driver` and `files` do any I/O.

mod driver;
mod entry;
mod files;
mod parents;
mod plan;
mod refresh;
mod run;
mod scope;
mod stages;
#[cfg(test)]
mod tests;
mod turn;
mod world;

pub use driver::{Driver, Error};
pub use entry::{Entry, Outcome, Stage, Wait};
pub use files::Files;
pub use plan::{Plan, Row, Work};
pub use run::Run;
pub use scope::Request;
