//! Kubernetes objects, as far as order depends on them.

pub mod grant;
pub mod hosts;
mod identity;
pub mod json;
pub mod kind;
pub mod kind_ref;
pub mod kinds;
pub mod labels;
pub mod manifest;
pub mod pod;
pub mod rbac;
pub mod selector;
pub mod volumes;
pub mod webhook;
pub mod well_known;
