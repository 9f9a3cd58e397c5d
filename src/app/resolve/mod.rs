//! From a reference or a selector to the objects that it means.

mod found;
mod lookup;
mod messages;
mod query;
mod resolver;

pub use found::{Found, FoundKey};
pub use messages::{Question, ambiguous};
pub use resolver::Resolver;
