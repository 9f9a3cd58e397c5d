//! `argocd-dag status`, on saved objects and on a real API server.

#![cfg(feature = "cluster")]

#[path = "../harness/chromium/mod.rs"]
mod chromium;
#[path = "../harness/cluster/mod.rs"]
mod cluster;
#[path = "../harness/support/mod.rs"]
mod support;

mod benchmark;
mod browser;
mod causes;
mod chains;
mod files;
mod fixtures;
mod follow;
mod kubeconfig;
mod live;
mod objects;
mod page;
mod server;
mod syncs;
mod takes;
