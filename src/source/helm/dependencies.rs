//! Fetches the charts that a chart depends on, into a copy of it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use super::command::helm;
use crate::argocd::application::find_ignoring_case;
use crate::finding::{Fallible, Finding};
use crate::settings::source::Helm;
use crate::source::files::Files;
use crate::source::scratch::{Links, Scratch};
use crate::source::{helm_repositories, paths, program, yaml};

/// Where a chart lists them. Helm goes by a lock file if there is one, so those are checked too.
const DEPENDENCY_FILES: [&str; 4] = [
    "Chart.yaml",
    "Chart.lock",
    "requirements.yaml",
    "requirements.lock",
];

pub struct Dependencies {
    chart: PathBuf,
    /// The directories that `file://` names.
    local: BTreeSet<PathBuf>,
    /// URLs and aliases.
    repositories: BTreeSet<String>,
}

/// Like Argo CD, we fetch only once Helm says that it must, so vendored charts need no network.
pub fn are_missing(failure: &Finding) -> bool {
    failure
        .notes
        .iter()
        .any(|note| note.contains(".yaml, but missing in charts"))
}

impl Dependencies {
    /// Those of the chart at a real path.
    pub fn read(chart: &Path, files: &mut Files) -> Fallible<Self> {
        let mut dependencies = Self {
            chart: chart.to_owned(),
            local: BTreeSet::new(),
            repositories: BTreeSet::new(),
        };
        for name in DEPENDENCY_FILES {
            let file = chart.join(name);
            if !file.is_file() {
                continue;
            }
            for document in files.read_yaml(&file)? {
                for repository in find_ignoring_case(document.root(), "dependencies.repository") {
                    dependencies.add(repository.text().unwrap_or_default());
                }
            }
        }
        for directory in &dependencies.local {
            // One that is out of reach matters only if it is not vendored.
            files.touch_tree(directory).ok();
        }
        Ok(dependencies)
    }

    fn add(&mut self, repository: &str) {
        if let Some(path) = repository.strip_prefix("file://") {
            self.local
                .insert(paths::real(&paths::join(&self.chart, path)));
        } else {
            self.repositories
                .insert(repository.trim_end_matches('/').to_owned());
        }
    }

    /// Returns the copy of the chart.
    pub fn build(
        &self,
        root: &Path,
        settings: &Helm,
        scratch: &Scratch,
        files: &mut Files,
    ) -> Fallible<PathBuf> {
        for directory in &self.local {
            files.touch_tree(directory)?;
        }
        let mut directories = self.local.clone();
        directories.insert(self.chart.clone());
        directories.retain(|path| path.is_dir());
        scratch.copy(&directories, root, Links::Follow)?;

        let entries = self.repository_entries(settings, scratch, files)?;
        let config = json!({"apiVersion": "v1", "repositories": entries});
        let config_file = scratch.write("repositories.yaml", yaml::write(&config))?;
        let copy = scratch.copy_of(&self.chart);
        let mut build = helm(&copy, scratch);
        build
            .args(["dependency", "build"])
            .env("HELM_REPOSITORY_CONFIG", config_file);
        program::run("helm dependency build", &mut build, files)?;
        Ok(copy)
    }

    /// What `helm repo add` would write for each repository. Those that Helm already knows keep
    /// their credentials.
    fn repository_entries(
        &self,
        settings: &Helm,
        scratch: &Scratch,
        files: &mut Files,
    ) -> Fallible<Vec<Json>> {
        if self.repositories.is_empty() {
            return Ok(Vec::new());
        }
        let known = self.known_entries(scratch, files)?;
        let mut entries = Vec::new();
        for (number, repository) in self.repositories.iter().enumerate() {
            let has_index = repository.starts_with("https://") || repository.starts_with("http://");
            let mut entry = match helm_repositories::find(&known, repository) {
                Some(entry) => entry.clone(),
                None if has_index => {
                    json!({"name": format!("dependency-{number}"), "url": repository})
                }
                None => continue,
            };
            if settings.pass_credentials {
                entry["pass_credentials_all"] = true.into();
            }
            entries.push(entry);
        }
        // An alias and a URL may mean the same entry.
        entries.sort_by_key(|entry| entry["name"].to_string());
        entries.dedup();
        Ok(entries)
    }

    /// The entries of Helm's own list of repositories.
    fn known_entries(&self, scratch: &Scratch, files: &mut Files) -> Fallible<Vec<Json>> {
        let mut env = helm(&self.chart, scratch);
        env.args(["env", "HELM_REPOSITORY_CONFIG"]);
        let output = program::run("helm env", &mut env, files)?;
        let output = String::from_utf8_lossy(&output);
        let config_file = files.checkout().absolute(Path::new(output.trim()));
        Ok(helm_repositories::read(&config_file))
    }
}
