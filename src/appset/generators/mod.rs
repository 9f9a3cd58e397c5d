//! Generators, each of which gives one set of parameters for each app.

mod evaluate;
mod parameters;
mod repository;
mod selector;

pub use evaluate::{Generators, kinds};
pub use repository::Checkouts;
