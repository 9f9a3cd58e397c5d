//! What each app needs of the others: by the rules that order objects, and by what it declares.

mod declared;
mod index;
mod inferred;

pub use declared::{Declared, gate_demands as of_gates, read as declared};
pub use index::{ClusterIndex, Index};
pub use inferred::demands as inferred;
