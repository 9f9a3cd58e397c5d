//! `argocd-dag controller`, with `deploy/controller` as shipped and on its own account's rights.

mod alerts;
mod broken;
mod deletion;
mod faults;
mod first_install;
mod inferred;
mod installation;
mod monorepo;
mod parents;
mod random;
pub mod releases;
mod sets;
mod sync_policy;
mod updates;
