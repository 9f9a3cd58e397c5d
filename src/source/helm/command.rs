//! Runs `helm template`.

use std::path::Path;

use crate::finding::Fallible;
use crate::source::files::Files;
use crate::source::helm_repositories::helm_command;
use crate::source::program;
use crate::source::scratch::Scratch;

pub fn template(
    chart: &Path,
    flags: &[String],
    inline_values: Option<&str>,
    scratch: &Scratch,
    files: &mut Files,
) -> Fallible<Vec<u8>> {
    let mut helm = helm_command(chart, scratch.directory());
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
