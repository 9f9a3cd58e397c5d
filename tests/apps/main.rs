//! Tests of `--all-apps`. Those of fetching are in `sources`, and those of sets in `src/appset`.

#[path = "../harness/support/mod.rs"]
mod support;

mod action;
mod against;
mod api_versions;
mod broken_needs;
mod charts;
mod comment;
mod common;
mod declarations;
mod deletions;
mod example;
mod findings;
mod held;
mod model;
mod needs;
mod new_findings;
mod refusals;
mod roots;
mod strength;
mod unseen_changes;
mod untrusted;
mod views;
mod walk;
