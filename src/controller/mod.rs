//! Makes Applications wait for each other.
//!
//! Watch events go into a `Store`, which keeps the graphs of what the apps declare. `decide` says
//! what to write, and `run` writes it. Only `run` and `metrics` do any I/O.

mod decide;
mod metrics;
mod run;
mod store;
#[cfg(test)]
mod tests;
mod write;

pub use run::{Options, run};
