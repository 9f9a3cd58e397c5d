//! Builds as much of a kustomization as can be.
//!
//! Kustomize is never left to fetch a base or a chart. It builds a mirror in which each is replaced
//! by the one in the cache, or is left out.

mod build;
mod fields;
mod plan;
mod planner;

pub use build::render_available;
