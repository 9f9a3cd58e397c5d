//! Applications in a cluster, and the controller that makes them wait for each other.
//!
//! Watch events go into a `Store`. `graphs` resolves what the apps declare, `decide` says what to
//! write, and `controller` writes it. Only `client`, `controller` and `http` do any I/O.
//! `status` reads the same Applications for a person, and writes nothing.

mod client;
mod conditions;
mod controller;
mod decide;
mod graphs;
mod http;
mod live_app;
mod metrics;
mod operation;
mod state;
pub mod status;
mod store;
#[cfg(test)]
mod tests;
mod write;

pub use client::{Client, Namespaces};
pub use controller::{Options, run};
