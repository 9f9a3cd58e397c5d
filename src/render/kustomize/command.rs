//! How Kustomize is started: the options of `kustomize build`, and the Application's overrides as
//! the `kustomize edit` commands that Argo CD runs.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use serde_json::{Value as Json, json};

use super::kustomization;
use crate::finding::{Code, Fallible, Finding};
use crate::render::checkout::Checkout;
use crate::render::context::Context;
use crate::render::files::{self, Files};
use crate::render::scratch::Scratch;
use crate::render::{cluster, program};
use crate::settings::Setting;
use crate::settings::app::Kustomize;
use crate::settings::shape::Pair;
use crate::system::environment::Purpose;
use crate::system::git::NETWORK_PROTOCOLS;
use crate::system::{self, paths};

pub fn kustomize(directory: &Path, checkout: &Checkout) -> Command {
    let mut kustomize = system::program::command("kustomize", Purpose::Render);
    kustomize.current_dir(directory);
    if checkout.is_upload() {
        // `file` is not allowed, since with it a remote base could clone another app's upload.
        kustomize.env("GIT_ALLOW_PROTOCOL", NETWORK_PROTOCOLS);
    }
    kustomize
}

pub fn build(directory: &Path, options: &[String], files: &mut Files) -> Fallible<Vec<u8>> {
    let mut kustomize = kustomize(directory, files.checkout());
    kustomize.args(["build", "."]).args(options);
    let mut result = program::run("kustomize build", &mut kustomize, files);
    if let Err(error) = &mut result {
        let says = |words| error.notes.iter().any(|note| note.contains(words));
        let help = if says("--enable-helm") {
            "add --enable-helm to `kustomize.buildOptions`: \
             in argocd-cm for the sidecar, else as a setting"
        } else if says("fork/exec") && says("permission denied") {
            "commit the function's program as executable, \
             and keep `preserveFileMode: true` in the sidecar's plugin.yaml"
        } else {
            return result;
        };
        error.help.push(help.to_owned());
    }
    result
}

/// How Go spells a switch that is on.
const TRUE: [&str; 6] = ["1", "t", "T", "true", "True", "TRUE"];

/// The flags of `kustomize build` whose value may be the next word.
const FLAGS_WITH_VALUES: [&str; 11] = [
    "--env",
    "--helm-api-versions",
    "--helm-command",
    "--helm-kube-version",
    "--load-restrictor",
    "--mount",
    "--network-name",
    "--output",
    "--reorder",
    "-e",
    "-o",
];

/// The operator's options, and then the app's.
///
/// An app that is confined gets no more than the operator allows: even `--enable-helm` lets it run
/// Helm plugins.
pub fn build_options(context: Context) -> Fallible<Vec<String>> {
    let settings = context.settings;
    let kustomize = &settings.kustomize;
    if let Some(version) = &kustomize.version {
        let message = format!("a plugin can't choose Kustomize `{version}`");
        let finding = Finding::error(Code::Unsupported, message)
            .at(settings.span(Setting::KustomizeVersion))
            .help("remove `kustomize.version`; to pin a version, build the image with it");
        return Err(finding.into());
    }

    let mut options = context.operator.kustomize_build_options.clone();
    for option in &kustomize.build_options {
        if is_in_force(option, &options) {
            continue;
        }
        if context.checkout.is_confined() {
            let message = format!("an app can't turn on Kustomize's `{option}`");
            let help = if context.checkout.is_upload() {
                "an administrator can, with `kustomize.buildOptions` in argocd-cm \
                 and a restart of the repo-server"
            } else {
                "if argocd-cm has it in `kustomize.buildOptions`, \
                 add it to ARGOCD_DAG_KUSTOMIZE_BUILD_OPTIONS"
            };
            let finding = Finding::error(Code::BadSetting, message)
                .at(settings.span(Setting::KustomizeBuildOptions))
                .help(help);
            return Err(finding.into());
        }
        options.push(option.clone());
    }

    if inflates_charts(&options) {
        options.extend(cluster::flags(
            "helm-",
            kustomize.kube_version.as_deref(),
            &kustomize.api_versions,
            &settings.environment,
        )?);
    }
    Ok(options)
}

pub fn inflates_charts(options: &[String]) -> bool {
    is_in_force("--enable-helm", options)
}

pub fn runs_plugins(options: &[String]) -> bool {
    is_in_force("--enable-alpha-plugins", options)
}

/// Whether Kustomize, given these words, would act as it does with that one option.
fn is_in_force(option: &str, words: &[String]) -> bool {
    match option.split_once('=') {
        Some((flag, value)) => last_value(flag, words) == Some(value),
        None => last_value(option, words).is_some_and(|value| TRUE.contains(&value)),
    }
}

/// A flag that is given twice has its last value. A switch without one is `true`.
fn last_value<'a>(wanted: &str, words: &'a [String]) -> Option<&'a str> {
    let mut last = None;
    let mut words = words.iter().map(String::as_str);
    while let Some(word) = words.next() {
        let (flag, value) = match word.split_once('=') {
            Some((flag, value)) => (flag, Some(value)),
            None if FLAGS_WITH_VALUES.contains(&word) => (word, words.next()),
            None => (word, Some("true")),
        };
        if flag == wanted {
            last = value;
        }
    }
    last
}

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
        scratch.write(copy, files::write_yaml(&edited))?;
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
        let matches = if files::is_glob(component) {
            files::expand_glob(app, component, files)?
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
