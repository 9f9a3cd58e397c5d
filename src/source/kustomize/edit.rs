//! The Application's overrides, as the `kustomize edit` commands that Argo CD runs.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value as Json;

use super::{file_in, kustomize};
use crate::finding::{Code, Fallible, Finding};
use crate::settings::Settings;
use crate::settings::sources::{Kustomize, Pair};
use crate::source::scratch::Scratch;
use crate::source::{Files, glob, paths, program, yaml};

pub struct Edits<'a> {
    pub settings: &'a Kustomize,
    /// Those to add, with globs expanded.
    pub components: Vec<String>,
    /// Each command's own words, and the user's.
    commands: Vec<(String, Vec<String>)>,
}

impl<'a> Edits<'a> {
    pub fn of(app: &Path, all: &'a Settings, files: &mut Files) -> Fallible<Self> {
        let settings = &all.kustomize;
        let pairs = |pairs: &[Pair], between: char, substitute: bool| -> Vec<String> {
            let value = |pair: &Pair| {
                if substitute {
                    all.substitute(&pair.value)
                } else {
                    pair.value.clone()
                }
            };
            let last: BTreeMap<_, _> = pairs.iter().map(|pair| (&pair.name, value(pair))).collect();
            last.iter()
                .map(|(name, value)| format!("{name}{between}{value}"))
                .collect()
        };
        let flag = |on: bool, flag: &'static str| if on { flag } else { "" };
        let label = [
            "add label",
            flag(settings.force_common_labels, " --force"),
            flag(settings.label_without_selector, " --without-selector"),
            flag(settings.label_include_templates, " --include-templates"),
        ];
        let annotation = [
            "add annotation",
            flag(settings.force_common_annotations, " --force"),
        ];
        let components = components(app, settings, files)?;
        let mut commands = vec![
            (
                "set nameprefix".to_owned(),
                Vec::from_iter(settings.name_prefix.clone()),
            ),
            (
                "set namesuffix".to_owned(),
                Vec::from_iter(settings.name_suffix.clone()),
            ),
            (
                "set image".to_owned(),
                settings
                    .images
                    .iter()
                    .map(|image| all.substitute(image))
                    .collect(),
            ),
            (
                "set replicas".to_owned(),
                pairs(&settings.replicas, '=', false),
            ),
            (label.concat(), pairs(&settings.common_labels, ':', true)),
            (
                annotation.concat(),
                pairs(
                    &settings.common_annotations,
                    ':',
                    settings.common_annotations_envsubst,
                ),
            ),
            (
                "set namespace".to_owned(),
                Vec::from_iter(settings.namespace.clone()),
            ),
            ("add component".to_owned(), components.clone()),
        ];
        commands.retain(|(_, values)| !values.is_empty());
        Ok(Self {
            settings,
            components,
            commands,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.commands.is_empty() && self.settings.patches.is_empty()
    }

    /// Edits the app's copy.
    pub fn apply(&self, app: &Path, scratch: &Scratch, files: &mut Files) -> Fallible<()> {
        // Kustomize says so itself if there is none.
        let Some(original) = file_in(app) else {
            return Ok(());
        };
        let copy = scratch.write(scratch.copy_of(&original), files.read(&original)?)?;
        for (words, values) in &self.commands {
            let mut edit = kustomize(&scratch.copy_of(app), files);
            // After `--`, no value can pass for a flag.
            edit.arg("edit")
                .args(words.split(' '))
                .arg("--")
                .args(values);
            program::run(&format!("kustomize edit {words}"), &mut edit, files)?;
        }
        if self.settings.patches.is_empty() {
            return Ok(());
        }
        // `kustomize edit add patch` has no flag for a patch's options.
        let mut kustomization = Files::default()
            .read_yaml(&copy)?
            .first()
            .map(|one| one.root().to_json());
        let map = kustomization
            .get_or_insert_with(|| serde_json::json!({}))
            .as_object_mut();
        match map.map(|map| map.entry("patches").or_insert(Json::Null)) {
            Some(Json::Array(patches)) => patches.extend_from_slice(&self.settings.patches),
            Some(none @ Json::Null) => *none = self.settings.patches.clone().into(),
            _ => {
                let message = format!("can't add patches to {}", paths::short(&original));
                return Err(Finding::error(Code::Renderer, message)
                    .help("its `patches` must be a list")
                    .into());
            }
        }
        scratch
            .write(copy, yaml::write(&kustomization.into()))
            .map(drop)
    }
}

fn components(app: &Path, settings: &Kustomize, files: &mut Files) -> Fallible<Vec<String>> {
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
        components.extend(
            matches
                .iter()
                .map(|path| paths::between(app, path).display().to_string()),
        );
        components.extend(matches.is_empty().then(|| component.clone()));
    }
    Ok(components)
}
