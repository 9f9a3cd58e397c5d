//! Expands an ApplicationSet into Applications, as Argo CD's ApplicationSet controller does.
//!
//! `generators` give sets of parameters, `template` fills each into the set's template, and
//! `application` makes a manifest of that. What can't be known without a server is named in a
//! finding, and never guessed.

mod application;
mod budget;
mod cluster;
mod expand;
mod fault;
mod functions;
mod generators;
mod names;
mod patch;
mod read;
mod shape;
mod template;
#[cfg(test)]
mod tests;
mod values;

pub use cluster::Cluster;
pub use expand::expand;
