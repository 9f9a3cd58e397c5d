//! What is kept of a render. The manifests of thousands of apps would not fit in memory.

mod model;
mod offers;
mod read;

pub use model::{Contents, GateWait, ObjectId, ObjectSummary, Wave};
pub use read::add_outcome;
