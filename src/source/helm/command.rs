//! How Helm is started.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::source::scratch::Scratch;

/// Helm with a cache of its own, since the sidecar's root is read-only and renders run side by
/// side.
pub fn helm(directory: &Path, scratch: &Scratch) -> Command {
    let mut helm = Command::new("helm");
    helm.current_dir(directory)
        .stdin(Stdio::null())
        .env("HELM_CACHE_HOME", scratch.path("cache"))
        .env_remove("HELM_REPOSITORY_CACHE")
        .env_remove("HELM_DEBUG");
    helm
}
