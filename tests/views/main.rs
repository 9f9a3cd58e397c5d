//! Tests of the commands that show a plan. Snapshots are in `snapshots/`; `INSTA_UPDATE=always`
//! rewrites them.

#[path = "../harness/chromium/mod.rs"]
mod chromium;
#[path = "../harness/support/mod.rs"]
mod support;

mod against;
mod app_pictures;
mod browser;
mod check;
mod common;
mod escaping;
mod examples;
mod explain;
mod graph;
mod large;
mod picture;
mod plan;
mod sources;
mod terminal;
mod watch;
