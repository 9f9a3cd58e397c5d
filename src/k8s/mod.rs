//! Kubernetes objects, as far as order depends on them.

pub mod manifest;
