//! Checks the configurations of a kustomization's plugins. A built-in one may read only what the app
//! may, and any other runs only if the operator allows it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::fields;
use super::planner::Planner;
use crate::finding::Fallible;
use crate::render::context::{Gap, GapKind};
use crate::render::files;
use crate::render::kustomize::command;
use crate::render::kustomize::kustomization::{self, RESOURCE_FIELDS};
use crate::system::paths;
use crate::yaml::is_same_key;

/// The fields of Kustomize's built-in plugins that name a file.
const PLUGIN_FILE_FIELDS: [&str; 9] = [
    "additionalValuesFiles",
    "env",
    "envs",
    "files",
    "path",
    "paths",
    "replacements.path",
    "targetFilePath",
    "valuesFile",
];

/// The fields with which a kustomization changes no more than the metadata of its objects.
const HARMLESS_FIELDS: [&str; 10] = [
    "apiVersion",
    "bases",
    "commonAnnotations",
    "commonLabels",
    "kind",
    "metadata",
    "namePrefix",
    "nameSuffix",
    "namespace",
    "resources",
];

const PLUGINS_HELP: &str = "it runs only online, \
                            and with --enable-alpha-plugins in ARGOCD_DAG_KUSTOMIZE_BUILD_OPTIONS";

impl Planner<'_> {
    /// Returns the entries to write in place of one of `generators`, `transformers` or `validators`.
    pub fn screen_plugin(
        &mut self,
        entry: Json,
        directory: &Path,
        namespace: Option<&str>,
    ) -> Fallible<Vec<Json>> {
        let text = entry.as_str().unwrap_or_default();
        let runs_plugins = !self.repositories.is_offline() && command::runs_plugins(self.options);
        let mut configs = Vec::new();
        let is_as_written = self.read_configs(text, directory, &mut BTreeSet::new(), &mut configs);
        if !is_as_written && !runs_plugins {
            let message = "a plugin of Kustomize was not run: its configuration is patched, \
                           or can't be read";
            let gap = Gap::new(GapKind::Plugin { name: None }, message);
            self.plan.gaps.push(gap.help(PLUGINS_HELP));
            return Ok(Vec::new());
        }
        let mut kept = Vec::new();
        for config in &configs {
            if is_built_in(config) {
                kept.extend(self.localize_plugin(config.clone(), directory, namespace)?);
            } else if runs_plugins {
                kept.push(config.clone());
            } else {
                self.plan.gaps.push(not_run(config));
            }
        }
        if kept == configs {
            return Ok(vec![entry]);
        }
        Ok(kept.iter().map(|it| files::write_yaml(it).into()).collect())
    }

    /// Confines the files that a built-in plugin names, and points it at the cache.
    fn localize_plugin(
        &mut self,
        mut config: Json,
        directory: &Path,
        namespace: Option<&str>,
    ) -> Fallible<Option<Json>> {
        for field in PLUGIN_FILE_FIELDS {
            if !self.download_files(&mut config, field, directory) {
                return Ok(None);
            }
        }
        let inflation = self.inflation(directory, namespace);
        self.confined(directory, |plan, files| {
            let entries = PLUGIN_FILE_FIELDS
                .iter()
                .flat_map(|it| fields::texts(&config, it));
            for path in entries.flat_map(kustomization::possible_paths) {
                // A patch may stand in place of its path.
                let file = paths::join(directory, path);
                if !path.contains('\n') || file.exists() {
                    files.touch(&file)?;
                }
            }
            if config["kind"] == "HelmChartInflationGenerator" {
                return inflation.localize(config, plan, files);
            }
            Ok(Some(config))
        })
    }

    /// Adds the configurations of an entry, which may also name a kustomization whose objects they
    /// are. Returns whether those are surely all that Kustomize would use, just as they are written.
    fn read_configs(
        &mut self,
        entry: &str,
        directory: &Path,
        seen: &mut BTreeSet<PathBuf>,
        configs: &mut Vec<Json>,
    ) -> bool {
        let path = paths::real(&paths::join(directory, entry));
        let kustomization = self.plan.kustomizations.get(&path);
        let Some(one) = kustomization.filter(|_| fields::inline_objects(entry).is_none()) else {
            let download = self.plan.downloads.get(&path);
            let entry = download.map_or(entry.into(), |file| file.to_string_lossy());
            let Some(objects) = fields::documents(&entry, directory, &mut self.files) else {
                // A file that is simply missing is for Kustomize to report.
                return !path.exists() && !entry.contains(':');
            };
            configs.extend(objects);
            return true;
        };
        let mut keys = one.content.as_object().into_iter().flatten();
        let mut is_as_written =
            keys.all(|(key, _)| HARMLESS_FIELDS.iter().any(|it| is_same_key(it, key)));
        if seen.insert(path.clone()) {
            let entries = RESOURCE_FIELDS.map(|field| fields::list(&one.content, field));
            for entry in entries.iter().flatten().filter_map(Json::as_str) {
                is_as_written &= self.read_configs(entry, &path, seen, configs);
            }
        }
        is_as_written
    }
}

/// A list is none, since Kustomize would run its items.
fn is_built_in(config: &Json) -> bool {
    config["apiVersion"] == "builtin" && config.get("items").is_none()
}

fn not_run(config: &Json) -> Gap {
    let name = fields::text(config, "kind");
    let message = format!("Kustomize's plugin {} was not run", name.unwrap_or("?"));
    let name = name.map(str::to_owned);
    Gap::new(GapKind::Plugin { name }, message).help(PLUGINS_HELP)
}
