//! Scenarios on a real Argo CD. docs/testing.md says how to run them.

#[path = "../harness/chromium/mod.rs"]
mod chromium;
#[path = "../harness/cluster/mod.rs"]
mod cluster;
#[path = "../harness/controller.rs"]
mod install;
#[path = "../harness/support/mod.rs"]
mod support;

#[path = "../harness/argocd/mod.rs"]
mod harness;

mod app_of_apps;
mod benchmark;
mod changes;
mod controller;
mod cycle;
mod deletion;
mod gates;
mod generate_name;
mod health;
mod inferred;
mod multi_source;
mod order;
mod plan;
mod references;
mod sets;
mod sources;
mod status;
mod switching;
mod sync;
mod ui;
mod walk_through;
