//! `argocd-dag sync` as a command, and the way through Argo CD's API, against stand-ins for Argo CD.
//! `tests/argocd/sync` has the scenarios on the real one.

#![cfg(feature = "cluster")]

#[path = "../harness/cluster/mod.rs"]
mod cluster;
#[path = "../harness/support/mod.rs"]
mod support;

mod command;
mod kubeconfig;
mod login;
mod stand_in;
