//! The controller and its policy on a real API server. The tests write what Argo CD would.

#![cfg(feature = "cluster")]

#[path = "../harness/cluster/mod.rs"]
mod cluster;
#[path = "../harness/support/mod.rs"]
mod support;

mod apps;
mod benchmark;
mod command;
#[path = "../harness/controller.rs"]
mod install;
mod policy;
mod readme;
mod release;
