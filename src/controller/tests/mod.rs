//! The decision, with no cluster: examples, and seeded runs against a model of Argo CD.

mod display;
mod examples;
mod file;
mod git;
mod histories;
mod model;
mod objects;
mod properties;
mod story;
mod terms;
