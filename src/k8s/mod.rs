//! Kubernetes objects, as far as order depends on them.

pub mod hosts;
mod identity;
pub mod json;
pub mod kind;
pub mod manifest;
pub mod pod;
pub mod rbac;
pub mod selector;
