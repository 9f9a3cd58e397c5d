//! Holds a run against a model of git and Argo CD, in which time is counted and not spent.

mod examples;
mod model;
mod properties;
