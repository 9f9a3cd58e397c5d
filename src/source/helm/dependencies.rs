//! Fetches the charts that a chart depends on, into a copy of it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use super::helm;
use crate::finding::{Fallible, Finding};
use crate::settings::Settings;
use crate::source::scratch::{Links, Scratch};
use crate::source::{Files, paths, program, yaml};

/// Where a chart lists them. Helm goes by a lock file if there is one, so those are checked too.
const LISTS: [&str; 4] = [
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
    pub fn of(chart: &Path, files: &mut Files) -> Fallible<Self> {
        let mut all = Self {
            chart: chart.to_owned(),
            local: BTreeSet::new(),
            repositories: BTreeSet::new(),
        };
        for list in LISTS
            .iter()
            .map(|name| chart.join(name))
            .filter(|list| list.is_file())
        {
            for document in files.read_yaml(&list)? {
                for repository in yaml::find(document.root(), "dependencies.repository") {
                    let text = repository.text().unwrap_or_default();
                    if let Some(path) = text.strip_prefix("file://") {
                        all.local.insert(paths::real(&paths::join(chart, path)));
                    } else {
                        all.repositories
                            .insert(text.trim_end_matches('/').to_owned());
                    }
                }
            }
        }
        // One that is out of reach matters only if it is not vendored.
        all.local
            .iter()
            .for_each(|local| drop(files.touch_tree(local)));
        Ok(all)
    }

    /// Returns the copy.
    pub fn build(
        &self,
        root: &Path,
        settings: &Settings,
        scratch: &Scratch,
        files: &mut Files,
    ) -> Fallible<PathBuf> {
        self.local
            .iter()
            .try_for_each(|local| files.touch_tree(local))?;
        let directories = self
            .local
            .iter()
            .chain([&self.chart])
            .filter(|path| path.is_dir())
            .cloned()
            .collect();
        scratch.copy(&directories, root, Links::Follow)?;
        let copy = scratch.copy_of(&self.chart);
        let repositories =
            json!({"apiVersion": "v1", "repositories": self.entries(settings, scratch, files)?});
        let config = scratch.write("repositories.yaml", yaml::write(&repositories))?;
        let mut build = helm(&copy, scratch);
        build
            .args(["dependency", "build"])
            .env("HELM_REPOSITORY_CONFIG", config);
        program::run("helm dependency build", &mut build, files).map(|_| copy)
    }

    /// What `helm repo add` would write for each repository. Those that Helm already knows keep their credentials.
    fn entries(
        &self,
        settings: &Settings,
        scratch: &Scratch,
        files: &mut Files,
    ) -> Fallible<Vec<Json>> {
        let known = if self.repositories.is_empty() {
            Vec::new()
        } else {
            self.known(scratch, files)?
        };
        let entry = |(number, repository): (usize, &String)| {
            let alias = repository
                .strip_prefix('@')
                .or(repository.strip_prefix("alias:"));
            let fits = |entry: &&Json| match alias {
                Some(alias) => entry["name"] == alias,
                None => entry["url"]
                    .as_str()
                    .is_some_and(|url| url.trim_end_matches('/') == repository),
            };
            let is_index = repository.starts_with("https://") || repository.starts_with("http://");
            let new = is_index
                .then(|| json!({"name": format!("dependency-{number}"), "url": repository}));
            let mut entry = known.iter().find(fits).cloned().or(new)?;
            if settings.helm.pass_credentials {
                entry["pass_credentials_all"] = true.into();
            }
            Some(entry)
        };
        let mut entries: Vec<Json> = self
            .repositories
            .iter()
            .enumerate()
            .filter_map(entry)
            .collect();
        entries.sort_by_key(|entry| entry["name"].to_string());
        entries.dedup();
        Ok(entries)
    }

    fn known(&self, scratch: &Scratch, files: &mut Files) -> Fallible<Vec<Json>> {
        let path = program::run(
            "helm env",
            helm(&self.chart, scratch).args(["env", "HELM_REPOSITORY_CONFIG"]),
            files,
        )?;
        let bytes = std::fs::read(String::from_utf8_lossy(&path).trim()).unwrap_or_default();
        // Its faults are not reported: it holds passwords, and is not the app's.
        let documents = crate::yaml::read_whole(String::new(), bytes).unwrap_or_default();
        Ok(documents
            .iter()
            .flat_map(|one| one.root().all("repositories"))
            .map(|entry| entry.to_json())
            .collect())
    }
}
