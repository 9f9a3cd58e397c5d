//! The picture of a graph of apps.

mod crowd;
mod details;
mod draft;
mod graph;
mod levels;

pub use details::details;
pub use draft::picture;
pub use graph::{AppDiagram, DiagramEdge, DiagramNode};
