//! Helm, Kustomize and Jsonnet sources, and the install. `scripts/test` installs the real helm and
//! kustomize.

#[path = "../support/mod.rs"]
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
mod renames;
mod renderers;
mod sidecar;
mod signals;
