//! How Kustomize is started.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::source::checkout::Checkout;

pub fn kustomize(directory: &Path, checkout: &Checkout) -> Command {
    let mut kustomize = Command::new("kustomize");
    kustomize.current_dir(directory).stdin(Stdio::null());
    if checkout.is_confined() {
        // Not `file`, by which a remote base could clone another app's upload.
        kustomize.env("GIT_ALLOW_PROTOCOL", "https:http:ssh:git");
    }
    kustomize
}
