//! Makes Applications wait for each other.
//!
//! Watch events go into a `Store`, which keeps a `Record` of each app, and `Graphs` has what they
//! declare. `decide` says what to write, and `run` writes it. Only `run` and `metrics` do any I/O.

mod chain;
mod change;
mod clock;
mod decide;
mod demand;
mod files;
mod graphs;
mod health;
mod metrics;
mod neighbours;
mod notice;
mod pending;
mod prerequisites;
mod readiness;
mod record;
mod refresh;
mod run;
mod soak;
mod store;
mod stripped;
#[cfg(test)]
mod tests;
mod turns;
mod view;
mod warnings;
mod write;

pub use run::{Options, run};
