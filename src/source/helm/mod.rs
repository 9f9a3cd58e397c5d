//! A chart, rendered by `helm template` with the arguments that Argo CD gives it.

mod assembly;
mod build;
mod command;
mod dependencies;
mod failure;
mod output;
mod partial;
mod release;
pub mod schema;
pub mod template_file;
mod values;

use std::path::Path;

use self::command::template;
use self::dependencies::Dependencies;
use super::context::Context;
use super::files::Files;
use super::scratch::Scratch;
use crate::finding::Fallible;

pub use output::Template;
pub use partial::render_available;

pub fn render(path: &Path, context: Context, files: &mut Files) -> Fallible<Vec<Template>> {
    let _span = tracing::info_span!("helm", path = %path.display()).entered();
    let chart = context.checkout.real(path);
    let root = context.repository_root(path);
    let scratch = Scratch::new(context)?;
    files.touch_tree(&chart)?;
    let dependencies = Dependencies::read(&chart, files)?;
    for directory in dependencies.local_directories() {
        // A local dependency that is out of reach matters only if it is not vendored.
        files.touch_tree(&directory).ok();
    }
    let mut flags = release::flags(context.settings)?;
    flags.extend(values::flags(&chart, &root, context, files)?);
    let inline_values = values::inline(&context.settings.helm);
    let inline_values = inline_values.as_deref();

    let mut result = template(&chart, &flags, inline_values, &scratch, files);
    if let Err(error) = &result
        && dependencies::are_missing(error)
    {
        result = build::build_dependencies(
            &dependencies,
            &root,
            &context.settings.helm,
            &scratch,
            files,
        )
        .and_then(|copy| template(&copy, &flags, inline_values, &scratch, files));
    }
    let manifests = result.map_err(|error| scratch.restore_paths(error))?;
    Ok(output::split_by_template(path, &manifests))
}
