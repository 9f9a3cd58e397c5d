//! From a reference or a selector to the objects that it means.

mod lookup;
mod resolver;

pub use lookup::{Found, FoundKey};
pub use resolver::{Question, Resolver, ambiguous};
