//! A chart, rendered by `helm template` with the arguments that Argo CD gives it.

mod command;
mod dependencies;
mod output;
mod release;
pub mod template_file;
mod values;

use std::path::Path;

use self::dependencies::Dependencies;
pub use self::output::Template;
use super::context::Context;
use super::files::Files;
use super::program;
use super::scratch::Scratch;
use crate::finding::Fallible;

pub fn render(path: &Path, context: Context, files: &mut Files) -> Fallible<Vec<Template>> {
    let _span = tracing::info_span!("helm", path = %path.display()).entered();
    let chart = context.checkout.real(path);
    let root = context.repository_root(path);
    let scratch = Scratch::new_in(&context.operator.temp_dir)?;
    files.touch_tree(&chart)?;
    let dependencies = Dependencies::read(&chart, files)?;
    let mut flags = release::flags(context.settings)?;
    flags.extend(values::flags(&chart, &root, context, &scratch, files)?);

    let mut result = template(&chart, &flags, &scratch, files);
    if let Err(error) = &result
        && dependencies::are_missing(error)
    {
        result = dependencies
            .build(&root, &context.settings.helm, &scratch, files)
            .and_then(|copy| template(&copy, &flags, &scratch, files));
    }
    let manifests = result.map_err(|error| scratch.restore_paths(error))?;
    Ok(output::split_by_template(path, &manifests))
}

fn template(
    chart: &Path,
    flags: &[String],
    scratch: &Scratch,
    files: &mut Files,
) -> Fallible<Vec<u8>> {
    let mut helm = command::helm(chart, scratch);
    helm.args(["template", "."]).args(flags);
    program::run("helm template", &mut helm, files)
}
