//! Tests of `--all-apps`. Those of fetching are in `sources`, and those of sets in `src/sets`.

#[path = "../support/mod.rs"]
mod support;

mod against;
mod common;
mod example;
mod findings;
mod held;
mod model;
mod needs;
mod views;
mod walk;
