//! Applications in a cluster: reading them, writing to them, and the conditions that this tool puts
//! on them. Nothing here decides anything.

pub mod client;
pub mod conditions;
mod kubeconfig;
pub mod live_app;
mod login;
mod oidc;

pub use client::{Client, Namespaces};
pub use kubeconfig::{Access, Environment};
pub use login::with_causes;
