//! Applications in a cluster: reading them, writing to them, and the conditions that this tool puts
//! on them. Nothing here decides anything.

pub mod client;
pub mod live_app;

pub use client::{Client, Namespaces};
