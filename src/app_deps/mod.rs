//! The graph of which Applications wait for which, by what they declare.
//!
//! The controller, `status` and `--all-apps` all use this one graph. It is built with the same
//! resolver and messages as the graph within an app.

mod declared;
mod graph;
mod inferred;
mod node;

pub use graph::{AppGraph, Edge, Member, Visit, graph_name};
pub use node::AppNode;
