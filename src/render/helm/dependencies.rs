//! The charts that a chart depends on: those that it lists, has locked and holds in `charts/`, and
//! `helm dependency build` to fetch the rest.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::argocd::version::{self, VersionRange};
use crate::finding::{Code, Fallible, Finding};
use crate::render::files::{self, Files};
use crate::render::helm_repositories::{self, helm_command};
use crate::render::program;
use crate::render::repositories::{Chart, NamedBy};
use crate::render::scratch::Scratch;
use crate::settings::app::Helm;
use crate::system::cache::content_digest;
use crate::system::environment::Purpose;
use crate::system::mirror::Links;
use crate::system::paths;
use crate::yaml::{Data, Document, Value, find_ignoring_case, read_leniently};

/// Each file that may list dependencies, with its lock file. The first that lists any counts.
const FILES: [(&str, &str); 2] = [
    ("requirements.yaml", "requirements.lock"),
    ("Chart.yaml", "Chart.lock"),
];

#[derive(Default)]
pub struct Dependencies {
    /// The real path of the chart.
    pub chart: PathBuf,
    /// The name of the file that lists them, and all that it holds.
    pub file: &'static str,
    pub content: Json,
    listed: Vec<Dependency>,
    lock: Option<Lock>,
    /// Every `repository` in any of the files, however its key is spelt. Helm may follow any.
    repositories: BTreeSet<String>,
}

struct Lock {
    file: &'static str,
    digest: String,
    dependencies: Vec<Dependency>,
}

/// One entry of `dependencies`. It serialises as Helm's own type does, since the digest in a lock
/// file is taken of that.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Dependency {
    pub name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    version: String,
    repository: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    condition: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tags: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    enabled: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    import_values: Vec<Json>,
    #[serde(skip_serializing_if = "String::is_empty")]
    alias: String,
}

/// The dependencies that are not in the chart's `charts/`.
pub struct Missing {
    /// Each with its position in the list, and with its locked version if it has one.
    pub dependencies: Vec<(usize, Dependency)>,
    /// Helm knows an archive by the name inside it, so such an archive may be one of the missing.
    pub has_unknown_archives: bool,
}

/// Whether Helm failed for lack of dependencies. Like Argo CD, we fetch only once Helm says so, and
/// vendored charts need no network.
pub fn are_missing(failure: &Finding) -> bool {
    failure
        .notes
        .iter()
        .any(|note| note.contains(".yaml, but missing in charts"))
}

impl Dependency {
    pub fn chart(&self) -> Chart<'_> {
        Chart {
            repository: &self.repository,
            name: &self.name,
            version: &self.version,
            named_by: NamedBy::Helm,
        }
    }

    /// Its alias, or else its name. The parent's values for it are under that key.
    pub fn called(&self) -> &str {
        match self.alias.as_str() {
            "" => &self.name,
            alias => alias,
        }
    }

    /// The directory that a `file://` repository names. `parent` is the chart that lists it.
    pub fn local_directory(&self, parent: &Path) -> Option<PathBuf> {
        local_directory(&self.repository, parent)
    }

    /// Fails as `helm dependency build` does, if the chart in a directory has another version.
    pub fn check_version(&self, directory: &Path, files: &mut Files) -> Fallible<()> {
        let found = chart_field(directory, "version", files).unwrap_or_default();
        let (Some(range), Some(version)) =
            (VersionRange::parse(&self.version), version::parse(&found))
        else {
            return Ok(());
        };
        if range.contains(&version) {
            return Ok(());
        }
        let (name, wanted) = (&self.name, &self.version);
        let message = format!(
            "the chart depends on {name} {wanted}, but {} has version {found}",
            self.repository
        );
        let help = "correct the version, and run `helm dependency update`";
        Err(Finding::error(Code::Renderer, message).help(help).into())
    }
}

impl Dependencies {
    /// Reads those of the chart at a real path.
    pub fn read(chart: &Path, files: &mut Files) -> Fallible<Self> {
        let mut read = Self {
            chart: chart.to_owned(),
            ..Self::default()
        };
        for (file, lock_file) in FILES {
            let list = read.read_file(file, files)?;
            let lock = read.read_file(lock_file, files)?;
            let Some(list) = list.filter(|_| read.listed.is_empty()) else {
                continue;
            };
            read.file = file;
            read.content = list.root().to_json();
            read.listed = entries(&list);
            read.lock = lock.map(|lock| Lock {
                file: lock_file,
                digest: lock.root().text_at("digest").unwrap_or_default().to_owned(),
                dependencies: entries(&lock),
            });
        }
        Ok(read)
    }

    fn read_file(&mut self, name: &str, files: &mut Files) -> Fallible<Option<Document>> {
        let file = self.chart.join(name);
        if !file.is_file() {
            return Ok(None);
        }
        let documents = files.read_yaml(&file)?;
        for document in &documents {
            for repository in find_ignoring_case(document.root(), "dependencies.repository") {
                self.repositories
                    .extend(repository.scalar().map(String::from));
            }
        }
        Ok(documents.into_iter().next())
    }

    /// The directories that `file://` names.
    pub fn local_directories(&self) -> BTreeSet<PathBuf> {
        let repositories = self.repositories.iter();
        repositories
            .filter_map(|it| local_directory(it, &self.chart))
            .collect()
    }

    /// The remote repositories: aliases, and URLs without a final `/`.
    pub fn remote_repositories(&self) -> BTreeSet<&str> {
        let remote = self
            .repositories
            .iter()
            .filter(|it| !it.starts_with("file://"));
        remote.map(|it| it.trim_end_matches('/')).collect()
    }

    /// The dependency that Helm's output calls so.
    pub fn called(&self, name: &str) -> Option<&Dependency> {
        self.listed.iter().find(|it| it.called() == name)
    }

    pub fn listed(&self) -> &[Dependency] {
        &self.listed
    }

    pub fn missing(&self, files: &mut Files) -> Missing {
        let mut missing = Missing {
            dependencies: Vec::new(),
            has_unknown_archives: false,
        };
        if self.listed.is_empty() {
            return missing;
        }
        let mut vendored: Vec<String> = Vec::new();
        for entry in subchart_entries(&self.chart, files) {
            let name = entry.file_name().unwrap_or_default().to_string_lossy();
            if !name.ends_with(".tgz") {
                vendored.extend(chart_field(&entry, "name", files));
            } else if let Some(listed) =
                self.listed.iter().find(|it| is_archive_of(&name, &it.name))
            {
                vendored.push(listed.name.clone());
            } else {
                missing.has_unknown_archives = true;
            }
        }
        for (position, listed) in self.listed.iter().enumerate() {
            // A dependency without a repository is for Helm to report.
            if vendored.contains(&listed.name) || listed.repository.is_empty() {
                continue;
            }
            let mut dependency = listed.clone();
            let locked = self
                .lock
                .as_ref()
                .and_then(|lock| lock.dependencies.get(position));
            if let Some(locked) = locked.filter(|locked| locked.name == listed.name) {
                dependency.version.clone_from(&locked.version);
            }
            missing.dependencies.push((position, dependency));
        }
        missing
    }

    /// Fails as `helm dependency build` does, if the list has changed since the lock was written.
    pub fn check_lock(&self) -> Fallible<()> {
        #[derive(Serialize)]
        struct Helm2<'a> {
            dependencies: &'a [Dependency],
        }

        let Some(lock) = &self.lock else {
            return Ok(());
        };
        // Helm puts the URL in place of an alias first, and only Argo CD knows that URL.
        let has_alias = self
            .listed
            .iter()
            .any(|it| helm_repositories::alias(&it.repository).is_some());
        let of_helm_2 = digest(&Helm2 {
            dependencies: &self.listed,
        });
        if has_alias
            || [digest(&[&self.listed, &lock.dependencies]), of_helm_2].contains(&lock.digest)
        {
            return Ok(());
        }
        let message = format!(
            "the lock file ({}) is out of sync with the dependencies file ({})",
            lock.file, self.file
        );
        let help = "run `helm dependency update`, and commit the lock file";
        Err(Finding::error(Code::Renderer, message).help(help).into())
    }
}

/// The archives and directories in a chart's `charts/` that Helm reads.
fn subchart_entries(chart: &Path, files: &mut Files) -> Vec<PathBuf> {
    let charts = chart.join("charts");
    let mut names = files.list(&charts).unwrap_or_default();
    names.retain(|name| !name.starts_with(['_', '.']));
    names.iter().map(|name| charts.join(name)).collect()
}

/// A field of the `Chart.yaml` in a directory.
pub fn chart_field(directory: &Path, field: &str, files: &mut Files) -> Option<String> {
    let documents = files.read_yaml(&directory.join("Chart.yaml")).ok()?;
    let value = find_ignoring_case(documents.first()?.root(), field).pop()?;
    Some(value.text()?.to_owned())
}

fn entries(document: &Document) -> Vec<Dependency> {
    let entries = find_ignoring_case(document.root(), "dependencies");
    let read = |entry: Value| {
        // Helm takes a key in any case, and those of a dependency are all in lower case.
        let fields = entry.fields().into_iter();
        let fields = fields.map(|(key, value)| (key.to_lowercase(), as_text_or_json(value)));
        read_leniently(&fields.collect::<Json>())
    };
    entries.into_iter().map(read).collect()
}

/// A number keeps its spelling, since `1.10` is another version than `1.1`.
fn as_text_or_json(value: Value) -> Json {
    match (value.to_json(), value.scalar()) {
        (Json::Number(_), Some(text)) => text.into(),
        (json, _) => json,
    }
}

fn local_directory(repository: &str, parent: &Path) -> Option<PathBuf> {
    let path = repository.strip_prefix("file://")?;
    Some(paths::join(parent, path))
}

/// The SHA-256 of a value's JSON, with the characters escaped that Go escapes.
fn digest(value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).unwrap_or_default();
    let json = json
        .replace('<', r"\u003c")
        .replace('>', r"\u003e")
        .replace('&', r"\u0026");
    content_digest(json.as_bytes())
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

/// Returns the copy of the chart, which then has its dependencies.
pub fn build_dependencies(
    dependencies: &Dependencies,
    repository_root: &Path,
    settings: &Helm,
    scratch: &Scratch,
    files: &mut Files,
) -> Fallible<PathBuf> {
    let mut directories = BTreeSet::from([dependencies.chart.clone()]);
    for directory in dependencies.local_directories() {
        files.touch_tree(&directory)?;
        directories.insert(paths::real(&directory));
    }
    directories.retain(|path| path.is_dir());
    scratch
        .mirror()
        .copy_trees(&directories, repository_root, Links::Follow)?;

    let entries = repository_entries(
        dependencies,
        settings,
        scratch,
        files.checkout().directory(),
    );
    let config = json!({"apiVersion": "v1", "repositories": entries});
    let config_file = scratch.write("repositories.yaml", files::write_yaml(&config))?;
    let copy = scratch.copy_of(&dependencies.chart);
    let mut build = helm_command(&copy, scratch.directory(), Purpose::Fetch);
    build
        .args(["dependency", "build"])
        .env("HELM_REPOSITORY_CONFIG", config_file);
    program::run("helm dependency build", &mut build, files)?;
    Ok(copy)
}

/// What `helm repo add` would write for each repository. Those that Helm already knows keep
/// their credentials.
fn repository_entries(
    dependencies: &Dependencies,
    settings: &Helm,
    scratch: &Scratch,
    working_directory: &Path,
) -> Vec<Json> {
    let repositories = dependencies.remote_repositories();
    if repositories.is_empty() {
        return Vec::new();
    }
    let known = helm_repositories::read(working_directory, scratch.directory());
    let mut entries = Vec::new();
    for (number, repository) in repositories.iter().enumerate() {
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
    entries
}

/// The real path of a template of the chart at a real path. `None` for one of a subchart that is
/// only an archive.
///
/// Helm writes `charts/NAME/` for a subchart, by its name or alias and wherever its files are.
pub fn find_template_file(chart: &Path, template: &Path, files: &mut Files) -> Option<PathBuf> {
    let mut chart = chart.to_owned();
    let mut rest = template;
    while let Ok(below) = rest.strip_prefix("charts") {
        let mut components = below.components();
        let name = components.next()?.as_os_str().to_str()?;
        chart = find_subchart(&chart, name, files)?;
        rest = components.as_path();
    }
    let file = paths::real(&chart.join(rest));
    (file.is_file() && files.checkout().may_read(&file)).then_some(file)
}

fn find_subchart(chart: &Path, alias: &str, files: &mut Files) -> Option<PathBuf> {
    let dependencies = Dependencies::read(chart, files).unwrap_or_default();
    let dependency = dependencies.called(alias);
    let name = dependency.map_or(alias, |dependency| &dependency.name);
    let mut unpacked = subchart_entries(chart, files);
    unpacked.retain(|entry| chart_field(entry, "name", files).as_deref() == Some(name));
    match unpacked.as_slice() {
        [] => Some(paths::real(&dependency?.local_directory(chart)?)),
        [only] => Some(paths::real(only)),
        // Helm chooses by version.
        _ => None,
    }
}
