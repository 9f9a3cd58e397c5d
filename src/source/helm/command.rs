//! How Helm is started.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::finding::Fallible;
use crate::source::files::Files;
use crate::source::program;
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

pub fn template(
    chart: &Path,
    flags: &[String],
    inline_values: Option<&str>,
    scratch: &Scratch,
    files: &mut Files,
) -> Fallible<Vec<u8>> {
    let mut helm = helm(chart, scratch);
    helm.args(["template", "."]).args(flags);
    if let Some(values) = inline_values {
        helm.stdin(scratch.nameless_file(values)?);
    }
    let mut result = program::run("helm template", &mut helm, files);
    if let Err(error) = &mut result {
        for note in &mut error.notes {
            *note = note.replace("failed to parse -:", "failed to parse the inline values:");
        }
    }
    result
}
