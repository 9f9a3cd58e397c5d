//! The kustomizations of a build as Kustomize is to see them, with their charts pointed at the
//! cache, and the mirror that shows them so.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value as Json;
use walkdir::WalkDir;

use super::fields;
use crate::finding::Fallible;
use crate::render::context::Gap;
use crate::render::files;
use crate::render::kustomize::kustomization::{self, PLUGIN_FIELDS, RESOURCE_FIELDS};
use crate::system::mirror::Mirror;
use crate::system::paths;
use crate::yaml::find_ignoring_case;

/// What the mirror of a build is to show. Each path in it is real.
#[derive(Default)]
pub struct Plan {
    /// By directory.
    pub kustomizations: BTreeMap<PathBuf, Kustomization>,
    /// The roots of the repositories of remote bases.
    pub trees: BTreeSet<PathBuf>,
    /// The inflated charts, by the place at which a kustomization names them.
    pub charts: BTreeMap<PathBuf, InflatedChart>,
    /// Cached files, by the place at which a kustomization names them.
    pub downloads: BTreeMap<PathBuf, PathBuf>,
    pub gaps: Vec<Gap>,
}

pub struct Kustomization {
    pub file: PathBuf,
    pub content: Json,
    pub is_changed: bool,
    /// Whether objects that it works on may have been left out.
    pub is_partial: bool,
}

#[derive(Clone)]
pub struct InflatedChart {
    /// Where its files are.
    pub directory: PathBuf,
    /// The names of the files that Helm must not see.
    pub hidden: Vec<&'static str>,
}

impl Kustomization {
    pub fn directory(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }

    pub fn set_list(&mut self, key: &str, items: Vec<Json>) {
        if fields::list(&self.content, key) != items {
            // An empty list stays: Kustomize refuses a kustomization without any field.
            fields::set(&mut self.content, key, items);
            self.is_changed = true;
        }
    }

    /// The files in its directory that Kustomize may load.
    fn files(&self) -> Vec<PathBuf> {
        let directory = self.directory();
        let has_plugins = PLUGIN_FIELDS
            .iter()
            .any(|field| !find_ignoring_case(&self.content, field).is_empty());
        let mut files = vec![paths::real(&self.file)];
        if has_plugins {
            let entries = WalkDir::new(directory).into_iter();
            let entries = entries.filter_entry(|entry| entry.file_name() != ".git");
            files.extend(entries.flatten().map(|entry| paths::real(entry.path())));
        }
        let mut named = kustomization::named_files(&self.content);
        for field in RESOURCE_FIELDS {
            named.extend(
                fields::texts(&self.content, field)
                    .into_iter()
                    .map(str::to_owned),
            );
        }
        for path in named {
            files.push(paths::real(&paths::join(directory, path)));
        }
        files.retain(|file| file.starts_with(directory) && file.is_file());
        files
    }
}

impl Plan {
    /// Shows a cached file in a kustomization's directory, and returns its name there.
    pub fn add_download(&mut self, file: PathBuf, directory: &Path) -> String {
        let name = format!("argocd-dag-{}.yaml", self.downloads.len());
        self.downloads.insert(directory.join(&name), file);
        name
    }

    pub fn changes_nothing(&self) -> bool {
        self.kustomizations.values().all(|one| !one.is_changed)
            && self.charts.values().all(|chart| chart.hidden.is_empty())
    }

    /// Kustomize refuses a link to a file outside a kustomization's directory, so the files that it
    /// loads are copied.
    pub fn fill(&self, mirror: &mut Mirror) -> Fallible<()> {
        for tree in &self.trees {
            mirror.add_tree(tree);
        }
        for (directory, kustomization) in &self.kustomizations {
            mirror.open(directory)?;
            for file in kustomization.files() {
                mirror.copy(&file, &file)?;
            }
        }
        for (place, file) in &self.downloads {
            mirror.copy(place, file)?;
        }
        for (place, chart) in &self.charts {
            chart.fill(place, mirror)?;
        }
        self.write_changes(mirror)
    }

    pub fn write_changes(&self, mirror: &mut Mirror) -> Fallible<()> {
        for kustomization in self.kustomizations.values() {
            if kustomization.is_changed {
                mirror.write(
                    &kustomization.file,
                    files::write_yaml(&kustomization.content),
                )?;
            }
        }
        Ok(())
    }
}

impl InflatedChart {
    fn fill(&self, place: &Path, mirror: &mut Mirror) -> Fallible<()> {
        mirror.graft(place, &self.directory)?;
        // Kustomize loads the chart's own value files. Helm reads the rest, and follows links.
        for entry in fs::read_dir(&self.directory)
            .into_iter()
            .flatten()
            .flatten()
        {
            let file = entry.path();
            if file.extension().is_some_and(|end| end == "yaml") && file.is_file() {
                mirror.copy(&place.join(entry.file_name()), &file)?;
            }
        }
        if !self.hidden.is_empty() {
            let own = fs::read_to_string(self.directory.join(".helmignore")).unwrap_or_default();
            let rules = format!("{own}\n{}\n", self.hidden.join("\n"));
            mirror.write(&place.join(".helmignore"), rules)?;
        }
        Ok(())
    }
}
