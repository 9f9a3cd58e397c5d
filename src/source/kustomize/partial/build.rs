//! Plans a build, and runs it until it no longer fails over what is missing.

use std::path::Path;

use super::plan::Plan;
use super::planner::{self, Planner};
use super::remote::RemoteBase;
use super::{fields, lenient};
use crate::finding::Fallible;
use crate::k8s::manifest::Input;
use crate::source::checkout::Checkout;
use crate::source::context::Context;
use crate::source::files::{Files, rendered_input};
use crate::source::gap::Gap;
use crate::source::kustomize::edit::Edits;
use crate::source::kustomize::trace::{self, Root};
use crate::source::kustomize::{command, kustomization, options, walk};
use crate::source::renames::Renames;
use crate::source::repositories::Repositories;
use crate::source::scratch::Scratch;
use crate::system::paths;

/// Returns the output, and what is needed to retrace it.
pub fn render_available(
    path: &Path,
    context: Context,
    repositories: &Repositories,
    files: &mut Files,
    renames: &mut Renames,
    gaps: &mut Vec<Gap>,
) -> Fallible<(Input, Root)> {
    let _span = tracing::info_span!("kustomize", path = %path.display()).entered();
    let app = context.checkout.real(path);
    // `kustomize edit` would clone remote components, so they are handled here.
    let mut settings = context.settings.clone();
    let components = &mut settings.kustomize.components;
    let mut remote_components: Vec<String> = components
        .extract_if(.., |entry| RemoteBase::parse(entry).is_some())
        .collect();
    if settings.kustomize.ignore_missing_components {
        remote_components.clear();
    }
    let context = Context {
        settings: &settings,
        ..context
    };
    let options = options::build_options(context)?;
    let edits = Edits::new(&app, context, files)?;
    let directories = walk::walk(&app, &edits, files, renames)?;
    let repository_root = context.repository_root(&app);
    let mut top = repository_root.as_path();
    for directory in &directories {
        top = paths::common_ancestor(top, directory);
    }

    let build = Build {
        app: &app,
        top,
        context,
        repositories,
        options,
        edits: &edits,
        remote_components,
    };
    let mut plan = Plan::default();
    let mut result = build.run(!repositories.is_offline(), &mut plan, files);
    if let Err(error) = &result
        && plan.names_urls
        && error.notes.iter().any(|note| is_failed_download(note))
    {
        result = build.run(false, &mut plan, files);
    }
    gaps.extend(plan.gaps);
    if let Err(error) = &mut result
        && error.notes.concat().contains("is not in or below")
    {
        let help = "if argocd-cm has `--load-restrictor LoadRestrictionsNone`, \
                    add it to ARGOCD_DAG_KUSTOMIZE_BUILD_OPTIONS";
        error.help.push(help.to_owned());
    }

    let source = kustomization::find(path, context.checkout);
    let input = rendered_input(source.as_deref().unwrap_or(path), result?);
    Ok((input, trace::start(app, edits, context.checkout, renames)))
}

fn is_failed_download(message: &str) -> bool {
    message.contains("://") || message.contains("HTTP Error")
}

struct Build<'a> {
    app: &'a Path,
    /// A directory that holds all the local kustomizations.
    top: &'a Path,
    context: Context<'a>,
    repositories: &'a Repositories,
    options: Vec<String>,
    edits: &'a Edits<'a>,
    remote_components: Vec<String>,
}

impl Build<'_> {
    fn run(&self, allows_urls: bool, plan: &mut Plan, files: &mut Files) -> Fallible<Vec<u8>> {
        // Kustomize says so itself if there is none.
        let Some(file) = kustomization::find(self.app, self.context.checkout) else {
            return command::build(self.app, &self.options, files);
        };
        let scratch = Scratch::new(self.context)?;
        let mut mirror = scratch.mirror();
        mirror.add_tree(self.top);
        let mut edited = file.clone();
        if !self.edits.is_empty() {
            mirror.open(self.app)?;
            let applied = self.edits.apply(self.app, &scratch, files);
            applied.map_err(|error| scratch.restore_paths(error))?;
            edited = scratch.copy_of(&file);
        }
        *plan = self.plan(&file, &edited, allows_urls, files)?;
        if self.edits.is_empty() && plan.changes_nothing() {
            return command::build(self.app, &self.options, files);
        }

        plan.fill(&mut mirror)?;
        // Each round drops an entry, so this ends.
        loop {
            let error = match command::build(&scratch.copy_of(self.app), &self.options, files) {
                Ok(output) => return Ok(output),
                Err(error) => error,
            };
            if !lenient::drop_what_failed(plan, &error.notes.concat()) {
                return Err(scratch.restore_paths(error));
            }
            plan.write_changes(&mut mirror)?;
        }
    }

    fn plan(
        &self,
        file: &Path,
        edited: &Path,
        allows_urls: bool,
        files: &mut Files,
    ) -> Fallible<Plan> {
        let unconfined = Checkout::local(self.context.checkout.directory());
        let mut root = planner::read(file, edited, &mut Files::new(&unconfined, None))?;
        let mut components = fields::list(&root.content, "components");
        components.extend(self.remote_components.iter().map(|url| url.as_str().into()));
        root.set_list("components", components);

        let mut planner = Planner {
            repositories: self.repositories,
            options: &self.options,
            files: Files::new(&unconfined, None),
            plan: Plan {
                allows_urls,
                ..Plan::default()
            },
            stack: Vec::new(),
        };
        planner.add(root, self.context.settings.environment.namespace.as_deref())?;
        lenient::target_patches(&mut planner.plan, &mut planner.files);
        for path in planner.files.into_touched() {
            files.touch_unchecked(&path);
        }
        Ok(planner.plan)
    }
}
