//! Applications in a cluster: reading them, writing to them, and the conditions that this tool puts
//! on them. Nothing here decides anything.
//!
//! The controller has a `Client`. `status` and `sync` have a `Connection`, which goes through either
//! the Kubernetes API or Argo CD's.

mod argocd_api;
pub mod client;
pub mod collection;
pub mod commits;
pub mod conditions;
mod connection;
pub mod exchange;
mod kubeconfig;
mod kubernetes;
pub mod live_app;
mod login;
pub mod notice;
mod oidc;

pub use argocd_api::{ArgoCdApi, ServerOptions};
pub use client::{Client, Namespaces};
pub use connection::Connection;
pub use kubeconfig::{Access, Environment};
pub use kubernetes::Kubernetes;
