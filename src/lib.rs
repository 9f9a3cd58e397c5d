//! argocd-dag reads dependency annotations on Kubernetes manifests and writes Argo CD sync waves.
//!
//! The command line is the interface; `docs/architecture.md` describes the inside.

mod app;
mod argocd;
mod cli;
mod expand;
mod finding;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod graph;
mod k8s;
mod limits;
mod pipeline;
mod report;
mod rewrite;
mod schedule;
mod settings;
mod source;
mod yaml;

/// Runs the command that the process's arguments name.
pub fn run() -> std::process::ExitCode {
    cli::run()
}
