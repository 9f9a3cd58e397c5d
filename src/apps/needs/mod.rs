//! What each app needs of the others: by the rules that order objects, and by what it declares.

mod declared;
mod gates;
mod index;
mod inferred;
mod lookup;

pub use declared::{Declared, read as declared};
pub use gates::demands as of_gates;
pub use index::{ClusterIndex, Index};
pub use inferred::demands as inferred;
