//! argocd-dag reads dependency annotations on Kubernetes manifests and writes Argo CD sync waves.
//!
//! The command line is the interface; `docs/architecture.md` describes the inside.

mod app;
mod app_deps;
mod apps;
mod argocd;
mod cli;
#[cfg(feature = "cluster")]
mod cluster;
mod declare;
mod diff;
mod finding;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod graph;
mod k8s;
mod limits;
mod migrate;
mod report;
mod rules;
mod sets;
mod settings;
mod source;
mod system;
mod yaml;

/// Runs the command that the process's arguments name.
pub fn run() -> std::process::ExitCode {
    cli::run()
}
