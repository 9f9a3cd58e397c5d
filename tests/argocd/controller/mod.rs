//! `argocd-dag controller`, with `deploy/controller` as shipped and on its own account's rights.

mod alerts;
mod apps_file;
mod broken;
mod changes;
mod deletion;
mod faults;
mod first_install;
pub mod fleet;
mod inferred;
mod installation;
mod monorepo;
mod notices;
mod parents;
mod random;
pub mod releases;
pub mod sets;
mod stages;
mod sync_policy;
mod updates;
