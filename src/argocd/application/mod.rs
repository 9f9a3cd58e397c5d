//! An Argo CD Application. Every command reads one through this type, from a file or a cluster.

mod app;
#[cfg(test)]
mod health_check_tests;
mod manifest;
mod parents;
mod spec;
mod status;

pub use app::{
    AppKey, Application, DELETION_APPROVED, NotHeld, REFRESH, RESOURCES_FINALIZER, Unready,
};
pub use manifest::{ApplicationManifest, WrittenSource, holds_only_defaults};
pub use parents::{Parent, Parents};
pub use spec::{Destination, IN_CLUSTER, OWN_SERVER, Parameters, Plugin, Source, parse_parameters};
pub use status::{
    Condition, Health, Operation, OperationState, ResourceResult, ResourceStatus, Timestamp,
};
