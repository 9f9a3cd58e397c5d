//! From the graph to a plan: the wave of each object, why it is there, and how long the sync takes.

mod model;
pub mod steps;
pub mod time;
mod waves;

pub use model::Plan;
