//! `argocd-dag controller`, with `deploy/controller` as shipped and on its own account's rights.

mod broken;
mod deletion;
mod faults;
mod first_install;
mod inferred;
mod random;
mod releases;
mod sync_policy;
mod updates;
