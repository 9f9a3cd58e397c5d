//! What the page's panel tells.
//!
//! A picture piles objects up and leaves arrows out, so nothing is read back from it. The page gets
//! the whole graph, and walks it as `explain` does. `page/graph.js` has the same types.

mod findings;
mod model;
mod objects;

pub use model::{Details, Node, Reason};
