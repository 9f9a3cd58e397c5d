//! Expands an ApplicationSet into Applications, as Argo CD's ApplicationSet controller does.
//!
//! `generators` give sets of parameters, `gotemplate` fills each into the set's template, and
//! `application` makes a manifest of that. What can't be known without a server is named in a
//! finding, and never guessed.

mod application;
mod cluster;
mod expand;
mod generators;
mod shape;
#[cfg(test)]
mod tests;

pub use cluster::Cluster;
pub use expand::expand;
pub use generators::Checkouts;
