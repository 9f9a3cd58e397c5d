//! Tests of the commands that show a plan. Snapshots are in `snapshots/`; `INSTA_UPDATE=always` rewrites them.

#[path = "../support/mod.rs"]
mod support;

mod common;
mod platform;
