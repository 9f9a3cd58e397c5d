//! Renders as much of a chart as can be, with the dependencies and values that can be had.

use std::path::Path;

use super::assembly::Assembly;
use super::dependencies::{self, Dependencies};
use super::failure::{failed_template, hide_values, is_failed_download};
use super::output::{self, Template};
use super::{command, release, schema, values};
use crate::finding::Fallible;
use crate::settings::SourceSettings;
use crate::source::context::Context;
use crate::source::files::Files;
use crate::source::gap::{Gap, GapKind};
use crate::source::repositories::{Repositories, url};
use crate::source::scratch::Scratch;

/// How many failing templates may be left out. Each costs another run of Helm.
const MOST_LEFT_OUT: usize = 20;

/// `gaps` starts with the values that the source is known to lack.
pub fn render_available(
    path: &Path,
    context: Context,
    repositories: &Repositories,
    files: &mut Files,
    gaps: &mut Vec<Gap>,
) -> Fallible<Vec<Template>> {
    let _span = tracing::info_span!("helm", path = %path.display()).entered();
    let mut settings = context.settings.clone();
    // Other schemes are those of Helm plugins, such as `secrets`.
    let may_fetch =
        |scheme: &str| !repositories.is_offline() && context.operator.allows_values_scheme(scheme);
    remove_urls(&mut settings, may_fetch, gaps);
    let mut render_with = |settings: &SourceSettings, gaps: &mut Vec<Gap>| {
        let context = Context {
            settings,
            ..context
        };
        render(path, context, repositories, files, gaps)
    };
    let result = render_with(&settings, gaps);
    let has_failed = result
        .as_ref()
        .is_err_and(|error| is_failed_download(error));
    if has_failed && remove_urls(&mut settings, |_| false, gaps) {
        return render_with(&settings, gaps);
    }
    result
}

/// Takes out the value files that Helm would download. Returns whether there were any.
fn remove_urls(
    settings: &mut SourceSettings,
    may_fetch: impl Fn(&str) -> bool,
    gaps: &mut Vec<Gap>,
) -> bool {
    let gaps_before = gaps.len();
    let mut is_kept = |written: &str| {
        let text = settings.environment.substitute(written);
        if values::url_scheme(&text).is_none_or(&may_fetch) {
            return true;
        }
        let message = format!("file {} was not fetched", url::without_credentials(&text));
        gaps.push(Gap::new(GapKind::Other, message));
        false
    };
    let helm = &mut settings.helm;
    helm.value_files.retain(|file| is_kept(file));
    helm.file_parameters.retain(|pair| is_kept(&pair.value));
    gaps.len() > gaps_before
}

fn render(
    path: &Path,
    context: Context,
    repositories: &Repositories,
    files: &mut Files,
    gaps: &mut Vec<Gap>,
) -> Fallible<Vec<Template>> {
    let chart = context.checkout.real(path);
    let scratch = Scratch::new(context)?;
    files.touch_tree(&chart)?;
    let dependencies = Dependencies::read(&chart, files)?;
    let missing = dependencies.missing(files);
    let mut flags = release::flags(context.settings)?;
    let root = context.repository_root(path);
    flags.extend(values::flags(&chart, &root, context, files)?);
    let mut run = Run {
        path,
        context,
        scratch: &scratch,
        flags,
        inline_values: values::inline(&context.settings.helm),
    };
    let mut assembly = Assembly::new(&chart, &scratch);
    let must_skip_schemas = |assembly: &Assembly| {
        !gaps.is_empty()
            || !assembly.stand_ins.is_empty()
            || assembly.directories().any(schema::may_download)
    };

    let is_complete = missing.dependencies.is_empty();
    if gaps.is_empty() && (is_complete || missing.has_unknown_archives) {
        if must_skip_schemas(&assembly) {
            run.skip_schemas();
        }
        match run.template(&chart, files) {
            Err(error) if !is_complete && dependencies::are_missing(&error) => {}
            result => return result,
        }
    }
    // Argo CD would now run `helm dependency build`, unless an unknown archive is what seems missing.
    if !is_complete && (gaps.is_empty() || !missing.has_unknown_archives) {
        dependencies.check_lock()?;
    }
    assembly.add_missing(
        dependencies,
        &missing,
        context.settings,
        repositories,
        files,
    )?;
    if must_skip_schemas(&assembly) {
        run.skip_schemas();
    }
    run.template_what_works(&scratch.copy_of(&chart), &mut assembly, files, gaps)
}

struct Run<'a> {
    path: &'a Path,
    context: Context<'a>,
    scratch: &'a Scratch,
    flags: Vec<String>,
    inline_values: Option<String>,
}

impl Run<'_> {
    fn skip_schemas(&mut self) {
        self.flags.push("--skip-schema-validation".to_owned());
    }

    fn template(&self, chart: &Path, files: &mut Files) -> Fallible<Vec<Template>> {
        let inline_values = self.inline_values.as_deref();
        match command::template(chart, &self.flags, inline_values, self.scratch, files) {
            Ok(manifests) => Ok(output::split_by_template(self.path, &manifests)),
            Err(mut error) => {
                for note in &mut error.notes {
                    hide_values(note, chart, &self.context.settings.helm, &self.flags);
                }
                Err(self.scratch.restore_paths(error))
            }
        }
    }

    /// A template may need the helpers or the default values of a chart that is missing. Those that
    /// fail are left out, one by one.
    fn template_what_works(
        &self,
        copy: &Path,
        assembly: &mut Assembly,
        files: &mut Files,
        gaps: &mut Vec<Gap>,
    ) -> Fallible<Vec<Template>> {
        let lacks_something = !gaps.is_empty() || !assembly.stand_ins.is_empty();
        let mut left_out = Vec::new();
        let mut first_error = None;
        let mut templates = loop {
            let error = match self.template(copy, files) {
                Ok(templates) => break templates,
                Err(error) => error,
            };
            let Some(template) = failed_template(&error).filter(|_| lacks_something) else {
                return Err(error);
            };
            if left_out.len() == MOST_LEFT_OUT || !assembly.leave_out(&template, files)? {
                gaps.extend(assembly.stand_ins.drain(..).map(|stand_in| stand_in.gap));
                let message = "the chart's templates fail without what is missing";
                gaps.push(Gap::new(GapKind::Other, message));
                return Ok(Vec::new());
            }
            left_out.push(template);
            first_error.get_or_insert(error);
        };

        for stand_in in assembly.stand_ins.drain(..) {
            if templates.iter().any(|template| stand_in.wrote(template)) {
                templates.retain(|template| !stand_in.wrote(template));
                gaps.push(stand_in.gap);
            }
        }
        // All that is missing is disabled, so it was not the cause.
        if let Some(error) = first_error.filter(|_| gaps.is_empty()) {
            return Err(error);
        }
        for template in left_out {
            let message = format!("{} fails without what is missing", template.display());
            gaps.push(Gap::new(GapKind::Other, message));
        }
        Ok(templates)
    }
}
