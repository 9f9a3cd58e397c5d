//! A kustomization, built by `kustomize` after the edits that Argo CD would make.

mod command;
pub mod kustomization;
mod partial;
mod trace;
mod walk;

use std::path::Path;

use self::command::{Edits, build};
use super::context::Context;
use super::files::{Files, rendered_input};
use super::renames::Renames;
use super::scratch::Scratch;
use crate::finding::Fallible;
use crate::k8s::manifest::Input;
use crate::system::mirror::Links;

pub use command::runs_plugins;
pub use kustomization::FILE_NAMES;
pub use partial::render_available;
pub use trace::{Locator, Root};

/// Returns the output, and what is needed to retrace it.
pub fn render(
    path: &Path,
    context: Context,
    files: &mut Files,
    renames: &mut Renames,
) -> Fallible<(Input, Root)> {
    let _span = tracing::info_span!("kustomize", path = %path.display()).entered();
    let app = context.checkout.real(path);
    let options = command::build_options(context)?;
    let edits = Edits::new(&app, context, files)?;
    let directories = walk::walk(&app, &edits, files, renames)?;

    // Edits write to the kustomization, and inflation downloads charts into its directory.
    let needs_copy = !edits.is_empty() || command::inflates_charts(&options);
    let output = if needs_copy {
        let scratch = Scratch::new(context)?;
        scratch
            .mirror()
            .copy_trees(&directories, &context.repository_root(&app), Links::Keep)?;
        edits
            .apply(&app, &scratch, files)
            .and_then(|()| build(&scratch.copy_of(&app), &options, files))
            .map_err(|error| scratch.restore_paths(error))?
    } else {
        build(&app, &options, files)?
    };
    let source = kustomization::find(path, context.checkout);
    let input = rendered_input(source.as_deref().unwrap_or(path), output);
    Ok((
        input,
        trace::start_trace(app, edits, context.checkout, renames),
    ))
}
