//! Builds as much of a kustomization as can be.
//!
//! Kustomize is never left to fetch a base, a chart or a file. It builds a mirror in which each is
//! replaced by the one in the cache, or is left out.

mod build;
mod fields;
mod inflation;
mod plan;
mod planner;
mod plugins;
mod remote_base;

pub use build::render_available;
