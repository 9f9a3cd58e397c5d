//! Finds the apps, from the roots down, and renders them side by side.

mod clusters;
mod names;
mod pass;
mod render;
mod renders;
mod request;
mod roots;
mod specs;
mod walker;

pub use request::{Compared, Observer, Request};
pub use roots::{read_clusters, root_repositories};
pub use walker::walk;
