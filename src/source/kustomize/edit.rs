//! The Application's overrides, as the `kustomize edit` commands that Argo CD runs.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value as Json, json};

use super::command::kustomize;
use super::kustomization;
use crate::finding::{Code, Fallible, Finding};
use crate::settings::shape::Pair;
use crate::settings::source::Kustomize;
use crate::source::checkout::Checkout;
use crate::source::context::Context;
use crate::source::files::Files;
use crate::source::scratch::Scratch;
use crate::source::{glob, program, yaml};
use crate::system::paths;

pub struct Edits<'a> {
    pub settings: &'a Kustomize,
    /// The components to add, with globs expanded.
    pub components: Vec<String>,
    commands: Vec<EditCommand>,
}

struct EditCommand {
    /// Our own words, such as `add label --force`, which a message may show.
    subcommand: String,
    /// The user's values, which no message may show.
    values: Vec<String>,
}

impl EditCommand {
    fn new(subcommand: &str, values: impl IntoIterator<Item = String>) -> Self {
        Self {
            subcommand: subcommand.to_owned(),
            values: values.into_iter().collect(),
        }
    }
}

impl<'a> Edits<'a> {
    /// The edits for the app at a real path.
    pub fn new(app: &Path, context: Context<'a>, files: &mut Files) -> Fallible<Self> {
        let settings = &context.settings.kustomize;
        let components = expand_components(app, settings, files)?;
        let images = settings
            .images
            .iter()
            .map(|image| context.substitute(image));
        let mut commands = vec![
            EditCommand::new("set nameprefix", settings.name_prefix.clone()),
            EditCommand::new("set namesuffix", settings.name_suffix.clone()),
            EditCommand::new("set image", images),
            EditCommand::new("set replicas", join_pairs(&settings.replicas, '=')),
            add_labels(context),
            add_annotations(context),
            EditCommand::new("set namespace", settings.namespace.clone()),
            EditCommand::new("add component", components.clone()),
        ];
        commands.retain(|command| !command.values.is_empty());
        Ok(Self {
            settings,
            components,
            commands,
        })
    }

    /// No edits, as for a base, which the app's settings don't touch.
    pub fn none(settings: &'a Kustomize) -> Self {
        Self {
            settings,
            components: Vec::new(),
            commands: Vec::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.commands.is_empty() && self.settings.patches.is_empty()
    }

    /// Edits the app's copy.
    pub fn apply(&self, app: &Path, scratch: &Scratch, files: &mut Files) -> Fallible<()> {
        let checkout = files.checkout();
        // Kustomize says so itself if there is none.
        let Some(original) = kustomization::find(app, checkout) else {
            return Ok(());
        };
        // The copy may be a link to the user's file, which an edit would write through.
        scratch.write(scratch.copy_of(&original), files.read(&original)?)?;
        for command in &self.commands {
            let mut edit = kustomize(&scratch.copy_of(app), checkout);
            // After `--`, no value can pass for a flag.
            edit.arg("edit")
                .args(command.subcommand.split(' '))
                .arg("--")
                .args(&command.values);
            program::run(
                &format!("kustomize edit {}", command.subcommand),
                &mut edit,
                files,
            )?;
        }
        if !self.settings.patches.is_empty() {
            self.add_patches(&original, scratch, checkout)?;
        }
        Ok(())
    }

    /// Adds the patches by writing the file, since `kustomize edit add patch` has no flag for a
    /// patch's options.
    fn add_patches(&self, original: &Path, scratch: &Scratch, checkout: &Checkout) -> Fallible<()> {
        let copy = scratch.copy_of(original);
        // The copy lies outside the repository, and is not among the files that feed the render.
        let unconfined = Checkout::local(checkout.directory());
        let mut edited = match kustomization::read(&copy, &mut Files::new(&unconfined, None))? {
            Some(document) => document.root().to_json(),
            None => json!({}),
        };
        let Some(patches) = patch_list(&mut edited) else {
            let message = format!("can't add patches to {}", checkout.short_name(original));
            let help = "its `patches` must be a list";
            return Err(Finding::error(Code::Renderer, message).help(help).into());
        };
        patches.extend_from_slice(&self.settings.patches);
        scratch.write(copy, yaml::write(&edited))?;
        Ok(())
    }
}

/// A kustomization's `patches`, which is made if there is none.
fn patch_list(kustomization: &mut Json) -> Option<&mut Vec<Json>> {
    let patches = kustomization
        .as_object_mut()?
        .entry("patches")
        .or_insert(Json::Null);
    if patches.is_null() {
        *patches = json!([]);
    }
    patches.as_array_mut()
}

fn add_labels(context: Context) -> EditCommand {
    let settings = &context.settings.kustomize;
    let mut subcommand = "add label".to_owned();
    if settings.force_common_labels {
        subcommand.push_str(" --force");
    }
    if settings.label_without_selector {
        subcommand.push_str(" --without-selector");
    }
    if settings.label_include_templates {
        subcommand.push_str(" --include-templates");
    }
    let mut labels = settings.common_labels.clone();
    substitute_values(&mut labels, context);
    EditCommand::new(&subcommand, join_pairs(&labels, ':'))
}

fn add_annotations(context: Context) -> EditCommand {
    let settings = &context.settings.kustomize;
    let mut subcommand = "add annotation".to_owned();
    if settings.force_common_annotations {
        subcommand.push_str(" --force");
    }
    let mut annotations = settings.common_annotations.clone();
    if settings.common_annotations_envsubst {
        substitute_values(&mut annotations, context);
    }
    EditCommand::new(&subcommand, join_pairs(&annotations, ':'))
}

fn substitute_values(pairs: &mut [Pair], context: Context) {
    for pair in pairs {
        pair.value = context.substitute(&pair.value);
    }
}

/// Sorted by name. Of a name that is given twice, the last counts.
fn join_pairs(pairs: &[Pair], separator: char) -> Vec<String> {
    let mut by_name = BTreeMap::new();
    for pair in pairs {
        by_name.insert(
            &pair.name,
            format!("{}{separator}{}", pair.name, pair.value),
        );
    }
    by_name.into_values().collect()
}

fn expand_components(app: &Path, settings: &Kustomize, files: &mut Files) -> Fallible<Vec<String>> {
    let mut components = Vec::new();
    for component in &settings.components {
        let path = paths::join(app, component);
        files.touch(&path)?;
        if settings.ignore_missing_components && !path.exists() {
            continue;
        }
        // Kustomize would expand it too, but out of our sight.
        let matches = if glob::is_glob(component) {
            glob::expand(app, component, files)?
        } else {
            Vec::new()
        };
        if matches.is_empty() {
            components.push(component.clone());
        }
        for path in matches {
            components.push(paths::between(app, &path).display().to_string());
        }
    }
    Ok(components)
}
