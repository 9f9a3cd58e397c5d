//! The user's objects, and the ways to find one. Gates are not among them: nothing refers to one.

mod index;
mod store;

pub use index::{Entry, Indexed, Naming};
pub use store::{Catalog, Referable};
