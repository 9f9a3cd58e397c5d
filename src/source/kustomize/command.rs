//! How Kustomize is started.

use std::path::Path;
use std::process::Command;

use crate::finding::Fallible;
use crate::source::checkout::Checkout;
use crate::source::files::Files;
use crate::source::program;
use crate::system;
use crate::system::git::NETWORK_PROTOCOLS;

pub fn kustomize(directory: &Path, checkout: &Checkout) -> Command {
    let mut kustomize = system::program::command("kustomize");
    kustomize.current_dir(directory);
    if checkout.is_confined() {
        // `file` is not allowed, since with it a remote base could clone another app's upload.
        kustomize.env("GIT_ALLOW_PROTOCOL", NETWORK_PROTOCOLS);
    }
    kustomize
}

pub fn build(directory: &Path, options: &[String], files: &mut Files) -> Fallible<Vec<u8>> {
    let mut kustomize = kustomize(directory, files.checkout());
    kustomize.args(["build", "."]).args(options);
    let mut result = program::run("kustomize build", &mut kustomize, files);
    if let Err(error) = &mut result {
        let says = |words| error.notes.iter().any(|note| note.contains(words));
        let help = if says("--enable-helm") {
            "add --enable-helm to `kustomize.buildOptions`: \
             in argocd-cm for the sidecar, else as a setting"
        } else if says("fork/exec") && says("permission denied") {
            "commit the function's program as executable, \
             and keep `preserveFileMode: true` in the sidecar's plugin.yaml"
        } else {
            return result;
        };
        error.help.push(help.to_owned());
    }
    result
}
