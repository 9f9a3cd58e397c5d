//! Renders as much of a chart as can be, with the dependencies and values that can be had.

use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::assembly::Assembly;
use super::output::{self, Template};
use super::requirements::Requirements;
use super::{command, dependencies, release, schema, values};
use crate::finding::{Fallible, Finding};
use crate::settings::SourceSettings;
use crate::source::context::Context;
use crate::source::files::Files;
use crate::source::gap::{Gap, GapKind};
use crate::source::repositories::{Repositories, url};
use crate::source::scratch::Scratch;
use crate::source::yaml;

/// Each template that is left out costs another run of Helm.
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
    let mut local = context.settings.clone();
    let urls = remove_urls(&mut local, context);
    let mut outcome = "were not fetched";
    if urls.is_empty() || !repositories.is_offline() {
        match render(path, context, repositories, files, gaps) {
            Err(error) if !urls.is_empty() && is_failed_download(&error) => {}
            result => return result,
        }
        outcome = "could not all be fetched";
    }
    let urls = url::without_credentials(&urls.join(" and "));
    let message = format!("the values at {urls} {outcome}");
    gaps.push(Gap::new(GapKind::Other, message).help("keep them in the repository"));
    let context = Context {
        settings: &local,
        ..context
    };
    render(path, context, repositories, files, gaps)
}

/// Takes out the value files that Helm would download, and returns them.
fn remove_urls(settings: &mut SourceSettings, context: Context) -> Vec<String> {
    let mut urls = Vec::new();
    let mut is_kept = |written: &str| {
        let text = context.substitute(written);
        let scheme = values::url_scheme(&text);
        let is_url = scheme.is_some_and(|scheme| context.operator.allows_values_scheme(scheme));
        if is_url {
            urls.push(text);
        }
        !is_url
    };
    let helm = &mut settings.helm;
    helm.value_files.retain(|file| is_kept(file));
    helm.file_parameters.retain(|pair| is_kept(&pair.value));
    urls
}

fn is_failed_download(error: &Finding) -> bool {
    let says = |words| error.notes.iter().any(|note| note.contains(words));
    says("failed to fetch") || says("Get \"")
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
    let requirements = Requirements::read(&chart, files)?;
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
            || repositories.is_offline() && assembly.directories().any(schema::may_download)
    };

    let is_complete = requirements.missing.is_empty();
    if gaps.is_empty() && (is_complete || requirements.has_unknown_archives) {
        if must_skip_schemas(&assembly) {
            run.skip_schemas();
        }
        match run.template(&chart, files) {
            Err(error) if !is_complete && dependencies::are_missing(&error) => {}
            result => return result,
        }
    }
    assembly.add_missing(requirements, context.settings, repositories, files)?;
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
                    *note = self.without_values(note);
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

    /// With `fail`, a chart may put any of its values into a message of its own.
    fn without_values(&self, note: &str) -> String {
        let start = note.find("execution error at (");
        let Some(end) = start.and_then(|start| Some(start + note[start..].find("): ")?)) else {
            return note.to_owned();
        };
        let (place, message) = note.split_at(end);
        let mut values = self.given_values();
        // Shorter ones would match within the message's own words.
        values.retain(|value| value.len() >= 4);
        values.sort_by_key(|value| std::cmp::Reverse(value.len()));
        let mut message = message.to_owned();
        for value in values {
            message = message.replace(&value, "…");
        }
        format!("{place}{message}")
    }

    fn given_values(&self) -> Vec<String> {
        let chart = self.context.checkout.real(self.path);
        let mut texts = vec![std::fs::read(chart.join("values.yaml")).unwrap_or_default()];
        texts.extend(self.inline_values.clone().map(String::into_bytes));
        for flag in &self.flags {
            if let Some(file) = flag.strip_prefix("--values=") {
                texts.extend(std::fs::read(file.trim_matches('"')));
            }
        }
        let parameters = &self.context.settings.helm.parameters;
        let mut values: Vec<String> = parameters.iter().map(|pair| pair.value.clone()).collect();
        for text in texts {
            for document in yaml::parse(String::new(), text).unwrap_or_default() {
                collect_scalars(document.root().to_json(), &mut values);
            }
        }
        values
    }
}

fn collect_scalars(value: Json, scalars: &mut Vec<String>) {
    match value {
        Json::String(text) => scalars.push(text),
        Json::Number(number) => scalars.push(number.to_string()),
        Json::Array(items) => {
            for item in items {
                collect_scalars(item, scalars);
            }
        }
        Json::Object(map) => {
            for (_, item) in map {
                collect_scalars(item, scalars);
            }
        }
        Json::Null | Json::Bool(_) => {}
    }
}

/// The template that Helm was executing, from the chart's directory. `None` for one that it can't
/// parse, which no missing chart explains.
fn failed_template(error: &Finding) -> Option<PathBuf> {
    let note = error.notes.first()?;
    let message = &note[note.find("Error: ")?..];
    if message.starts_with("Error: parse error") {
        return None;
    }
    let name = message
        .split([' ', '(', ')', ':', '"', '\n'])
        .find(|word| word.contains("/templates/"))?;
    let (_chart_name, template) = name.split_once('/')?;
    Some(template.into())
}
