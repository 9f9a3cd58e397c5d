//! argocd-dag reads dependency annotations on Kubernetes manifests and writes Argo CD sync waves.
//!
//! The command line is the interface; `docs/architecture.md` describes the inside.

// Without the commands that talk to a cluster, nothing reads an Application's status.
#![cfg_attr(not(feature = "cluster"), allow(dead_code, unused_imports))]

mod app_deps;
mod appset;
mod argocd;
mod cli;
#[cfg(feature = "cluster")]
mod cluster;
#[cfg(feature = "cluster")]
mod controller;
mod declare;
mod diff;
mod finding;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod gotemplate;
mod graph;
mod k8s;
mod limits;
mod migrate;
mod picture;
mod render;
mod repo;
mod report;
mod rules;
mod settings;
#[cfg(feature = "cluster")]
mod status;
#[cfg(feature = "cluster")]
mod sync;
mod system;
mod view;
mod waves;
mod yaml;

/// Runs the command that the process's arguments name.
pub fn run() -> std::process::ExitCode {
    cli::run()
}
