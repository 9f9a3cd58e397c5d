//! What each app needs of the others: by the rules that order objects, and by what it declares.

mod declared;
mod gates;
mod index;
mod inferred;
mod kinds;
mod lookup;
mod packages;
mod provider;

pub use declared::{Declared, read as declared};
pub use gates::demands as of_gates;
pub use index::Index;
pub use inferred::demands as inferred;
pub use packages::Packages;
