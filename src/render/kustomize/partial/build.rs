//! Plans a build, and runs it until it no longer fails over the objects that were left out of it.

use std::path::Path;

use serde_json::{Value as Json, json};

use super::fields;
use super::plan::{Kustomization, Plan};
use super::planner::{self, Planner};
use super::remote_base::RemoteBase;
use crate::finding::Fallible;
use crate::k8s::manifest::Input;
use crate::render::checkout::Checkout;
use crate::render::context::{Context, Gap};
use crate::render::files::{self, Files, rendered_input};
use crate::render::kustomize::command::{self, Edits};
use crate::render::kustomize::trace::{self, Root};
use crate::render::kustomize::{kustomization, walk};
use crate::render::renames::Renames;
use crate::render::repositories::Repositories;
use crate::render::scratch::Scratch;
use crate::system::paths;
use crate::yaml::find_ignoring_case;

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
    let options = command::build_options(context)?;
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
    let mut result = build.run(&mut plan, files);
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
    Ok((
        input,
        trace::start_trace(app, edits, context.checkout, renames),
    ))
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
    fn run(&self, plan: &mut Plan, files: &mut Files) -> Fallible<Vec<u8>> {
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
        *plan = self.plan(&file, &edited, files)?;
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
            if !drop_what_failed(plan, &error.notes.concat()) {
                return Err(scratch.restore_paths(error));
            }
            plan.write_changes(&mut mirror)?;
        }
    }

    fn plan(&self, file: &Path, edited: &Path, files: &mut Files) -> Fallible<Plan> {
        let unconfined = Checkout::local(self.context.checkout.directory());
        let mut root = planner::read(file, edited, &mut Files::new(&unconfined, None))?;
        let mut components = fields::list(&root.content, "components");
        components.extend(self.remote_components.iter().map(|url| url.as_str().into()));
        root.set_list("components", components);

        let mut planner = Planner {
            checkout: self.context.checkout,
            repositories: self.repositories,
            options: &self.options,
            files: Files::new(&unconfined, None),
            plan: Plan::default(),
            stack: Vec::new(),
        };
        let added = planner.add(root, self.context.settings.environment.namespace.as_deref());
        target_patches(&mut planner.plan, &mut planner.files);
        files
            .charts
            .extend(std::mem::take(&mut planner.files.charts));
        for path in planner.files.into_touched() {
            files.touch_unchecked(&path);
        }
        added.map(|()| planner.plan)
    }
}

/// Gives each patch a `target`. Without one, a patch fails if its object was left out.
fn target_patches(plan: &mut Plan, files: &mut Files) {
    for one in affected(plan) {
        let mut patches = Vec::new();
        let mut unreadable = Vec::new();
        for entry in fields::list(&one.content, "patchesStrategicMerge") {
            match with_targets(entry.as_str(), &json!({}), one, files) {
                Some(targeted) => patches.extend(targeted),
                None => unreadable.push(entry),
            }
        }
        for entry in fields::list(&one.content, "patches") {
            let text = fields::text(&entry, "patch").or(fields::text(&entry, "path"));
            let text = text.filter(|_| find_ignoring_case(&entry, "target").is_empty());
            match with_targets(text, &entry, one, files) {
                Some(targeted) => patches.extend(targeted),
                None => patches.push(entry),
            }
        }
        one.set_list("patchesStrategicMerge", unreadable);
        one.set_list("patches", patches);
    }
}

/// An entry for each document of a patch. `None` leaves it for Kustomize to report.
fn with_targets(
    patch: Option<&str>,
    entry: &Json,
    one: &Kustomization,
    files: &mut Files,
) -> Option<Vec<Json>> {
    let mut entries = Vec::new();
    for document in fields::documents(patch?, one.directory(), files)? {
        let name = fields::text(&document, "metadata.name")?;
        // A target's fields are regular expressions.
        let mut target = json!({
            "kind": fields::text(&document, "kind")?,
            "name": name.replace('.', "\\."),
        });
        let api_version = fields::text(&document, "apiVersion").unwrap_or_default();
        if let Some((group, _version)) = api_version.split_once('/') {
            target["group"] = group.into();
        }
        if let Some(namespace) = fields::text(&document, "metadata.namespace") {
            target["namespace"] = namespace.into();
        }
        let mut targeted = entry.clone();
        fields::remove(&mut targeted, "path");
        fields::set(&mut targeted, "patch", files::write_yaml(&document));
        fields::set(&mut targeted, "target", target);
        entries.push(targeted);
    }
    (!entries.is_empty()).then_some(entries)
}

/// Drops the entries that Kustomize's message says lack their object. Returns whether there were
/// any.
fn drop_what_failed(plan: &mut Plan, message: &str) -> bool {
    let mut has_changed = false;
    for one in affected(plan) {
        let before = one.content.clone();
        if message.contains("cannot merge or replace") {
            create_instead_of_merging(one, message);
        } else if message.contains("does not match a config with the following GVK") {
            drop_entries(one, "replicas", |entry| {
                let name = fields::text(entry, "name").unwrap_or_default();
                message.contains(&format!("with name {name} "))
            });
        } else if message.contains("cannot be mapped to a field") {
            drop_entries(one, "vars", |_| true);
        } else if message.contains("nothing selected by") || message.contains("replacement source")
        {
            drop_replacements(one, message);
        } else if message.contains("no matches for Id") || message.contains("no resource matches") {
            drop_entries(one, "transformers", |_| true);
        }
        has_changed |= one.content != before;
    }
    has_changed
}

/// A component works on the objects of whatever uses it.
fn affected(plan: &mut Plan) -> impl Iterator<Item = &mut Kustomization> {
    let has_gaps = !plan.gaps.is_empty();
    plan.kustomizations.values_mut().filter(move |one| {
        one.is_partial || has_gaps && fields::text(&one.content, "kind") == Some("Component")
    })
}

/// Turns a generator that failed to merge into one that creates. Its object is known to exist, even
/// if not all of its keys are.
fn create_instead_of_merging(one: &mut Kustomization, message: &str) {
    for field in ["configMapGenerator", "secretGenerator"] {
        let mut generators = fields::list(&one.content, field);
        for generator in &mut generators {
            let name = fields::text(generator, "name").unwrap_or_default();
            if message.contains(&format!("Name:\"{name}\"")) {
                fields::remove(generator, "behavior");
            }
        }
        one.set_list(field, generators);
    }
}

/// Drops the replacements whose source the message names, or else those that may have it in a file.
fn drop_replacements(one: &mut Kustomization, message: &str) {
    let is_named = |entry: &Json| {
        let name = fields::text(entry, "source.name").unwrap_or("[noName]");
        message.contains(&format!("/{name}."))
    };
    if fields::list(&one.content, "replacements")
        .iter()
        .any(is_named)
    {
        drop_entries(one, "replacements", is_named);
    } else {
        drop_entries(one, "replacements", |entry| {
            fields::text(entry, "path").is_some()
        });
    }
}

fn drop_entries(one: &mut Kustomization, field: &str, is_dropped: impl Fn(&Json) -> bool) {
    let mut entries = fields::list(&one.content, field);
    entries.retain(|entry| !is_dropped(entry));
    one.set_list(field, entries);
}
