//! A chart, rendered by `helm template` with the arguments that Argo CD gives it.

pub mod dependencies;
mod partial;
pub mod template;
mod values;

use std::path::Path;

use self::dependencies::Dependencies;
use self::template::template;
use super::context::Context;
use super::files::Files;
use super::scratch::Scratch;
use crate::finding::Fallible;

pub use partial::render_available;
pub use template::Template;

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
    let mut flags = template::release_flags(context.settings)?;
    let given = values::arguments(&chart, &root, context, &values::Downloads::new(), files)?;
    flags.extend(given.flags);
    let inline_values = values::inline(&context.settings.helm);
    let inline_values = inline_values.as_deref();

    let mut result = template(&chart, &flags, inline_values, &scratch, files);
    if let Err(error) = &result
        && dependencies::are_missing(error)
    {
        result = dependencies::build_dependencies(
            &dependencies,
            &root,
            &context.settings.helm,
            &scratch,
            files,
        )
        .and_then(|copy| template(&copy, &flags, inline_values, &scratch, files));
    }
    let manifests = result.map_err(|error| scratch.restore_paths(error))?;
    Ok(template::split_by_template(path, &manifests))
}
