//! Generators, each of which gives one set of parameters for each app.

mod clusters;
mod combine;
mod evaluate;
mod git;
mod kind;
mod list;
mod parameters;
mod repository;
mod selector;

pub use evaluate::Generators;
pub use kind::kinds;
pub use repository::FindCheckout;
