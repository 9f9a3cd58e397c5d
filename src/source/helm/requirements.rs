//! The dependencies that a chart lists, but doesn't hold in `charts/`.

use std::path::Path;

use serde_json::Value as Json;

use crate::finding::Fallible;
use crate::source::files::Files;
use crate::source::repositories::Chart;

/// Each file that may list them, with its lock file. The first that does counts.
const FILES: [(&str, &str); 2] = [
    ("requirements.yaml", "requirements.lock"),
    ("Chart.yaml", "Chart.lock"),
];

#[derive(Default)]
pub struct Requirements {
    /// The name of the file that lists them, and what it holds.
    pub file: &'static str,
    pub content: Json,
    pub missing: Vec<Requirement>,
    /// Helm knows an archive by the name inside it, so one of these may be among the missing.
    pub has_unknown_archives: bool,
}

pub struct Requirement {
    /// Its place in the list.
    pub index: usize,
    pub name: String,
    /// The locked one, if there is one.
    pub version: String,
    pub repository: String,
}

impl Requirement {
    pub fn chart(&self) -> Chart<'_> {
        Chart {
            repository: &self.repository,
            name: &self.name,
            version: &self.version,
        }
    }
}

impl Requirements {
    pub fn read(chart: &Path, files: &mut Files) -> Fallible<Self> {
        for (file, lock_file) in FILES {
            let (content, mut missing) = read_list(&chart.join(file), files)?;
            if missing.is_empty() {
                continue;
            }
            let (_, locked) = read_list(&chart.join(lock_file), files)?;
            for (listed, locked) in missing.iter_mut().zip(locked) {
                if listed.name == locked.name {
                    listed.version = locked.version;
                }
            }
            let has_unknown_archives = remove_vendored(&mut missing, chart, files);
            // One without a repository is for Helm to report.
            missing.retain(|requirement| !requirement.repository.is_empty());
            return Ok(Self {
                file,
                content,
                missing,
                has_unknown_archives,
            });
        }
        Ok(Self::default())
    }
}

fn read_list(file: &Path, files: &mut Files) -> Fallible<(Json, Vec<Requirement>)> {
    if !file.is_file() {
        return Ok(Default::default());
    }
    let documents = files.read_yaml(file)?;
    let Some(root) = documents.first().map(|document| document.root()) else {
        return Ok(Default::default());
    };
    let mut listed = Vec::new();
    let entries = root.get("dependencies").into_iter();
    for (index, entry) in entries.flat_map(|list| list.items()).enumerate() {
        let text = |key| entry.text_at(key).unwrap_or_default().to_owned();
        listed.push(Requirement {
            index,
            name: text("name"),
            version: text("version"),
            repository: text("repository"),
        });
    }
    Ok((root.to_json(), listed))
}

/// Returns whether `charts/` has an archive that is named after none of them.
fn remove_vendored(listed: &mut Vec<Requirement>, chart: &Path, files: &mut Files) -> bool {
    let charts = chart.join("charts");
    let mut names = Vec::new();
    let mut has_unknown_archives = false;
    for entry in files.list(&charts).unwrap_or_default() {
        if entry.starts_with(['_', '.']) {
            continue;
        }
        if entry.ends_with(".tgz") {
            match listed.iter().find(|one| is_archive_of(&entry, &one.name)) {
                Some(requirement) => names.push(requirement.name.clone()),
                None => has_unknown_archives = true,
            }
        } else if let Ok(documents) = files.read_yaml(&charts.join(entry).join("Chart.yaml")) {
            let name = documents.first().and_then(|one| one.root().text_at("name"));
            names.extend(name.map(str::to_owned));
        }
    }
    listed.retain(|requirement| !names.contains(&requirement.name));
    has_unknown_archives
}

fn is_archive_of(file: &str, name: &str) -> bool {
    let version = file
        .strip_prefix(name)
        .and_then(|rest| rest.strip_prefix('-'));
    version.is_some_and(|version| {
        version
            .trim_start_matches('v')
            .starts_with(|c: char| c.is_ascii_digit())
    })
}
