//! Helm, Kustomize and Jsonnet sources, and the install. `scripts/test` installs the real helm and
//! kustomize.

#[path = "../harness/support/mod.rs"]
mod support;

mod application;
mod common;
mod health;
mod helm;
mod helm_dependencies;
mod image;
mod install;
mod jsonnet;
mod kustomize;
mod pipelines;
mod places;
mod remote_charts;
mod remote_common;
mod remote_git;
mod remote_kustomize;
mod remote_limits;
mod remote_partial;
mod renames;
mod renderers;
mod secrets;
mod sidecar;
mod signals;
