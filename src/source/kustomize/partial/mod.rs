//! Builds as much of a kustomization as can be.
//!
//! Kustomize is never left to fetch a base or a chart. It builds a mirror in which each is replaced
//! by the one in the cache, or is left out.

mod build;
mod charts;
mod fields;
mod lenient;
mod plan;
mod planner;
mod plugins;
mod remote;

pub use self::build::render_available;
