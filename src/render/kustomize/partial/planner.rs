//! Follows the kustomizations of a build and the configurations of their plugins, and replaces or
//! removes each entry that is remote.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::fields;
use super::plan::{self, Inflation, Kustomization, Plan, url_of_file};
use crate::finding::Fallible;
use crate::limits;
use crate::render::checkout::Checkout;
use crate::render::context::{Gap, GapKind};
use crate::render::files::{self, Files};
use crate::render::kustomize::command::{self, Edits};
use crate::render::kustomize::kustomization::{self, PLUGIN_FIELDS, RESOURCE_FIELDS};
use crate::render::kustomize::walk;
use crate::render::renames::Renames;
use crate::render::repositories::{Repositories, url};
use crate::settings::app::Kustomize;
use crate::system::paths;

/// Makes the plan of a build. It reads only what [`walk`] has allowed, so its own `files` are not
/// confined.
pub struct Planner<'a> {
    pub repositories: &'a Repositories,
    /// The options of `kustomize build`.
    pub options: &'a [String],
    pub files: Files<'a>,
    pub plan: Plan,
    /// The directories on the way to the current one.
    pub stack: Vec<PathBuf>,
}

impl<'a> Planner<'a> {
    /// `namespace` is where the objects end up, as far as is known from above.
    pub fn add(&mut self, mut one: Kustomization, namespace: Option<&str>) -> Fallible<()> {
        let directory = one.directory().to_owned();
        let own_namespace = fields::text(&one.content, "namespace").map(str::to_owned);
        let namespace = own_namespace.as_deref().or(namespace);
        let gaps_before = self.plan.gaps.len();
        self.stack.push(directory.clone());
        for field in ["resources", "bases", "components"] {
            let mut entries = Vec::new();
            for entry in fields::list(&one.content, field) {
                entries.extend(self.follow(entry, &mut one, namespace)?);
            }
            one.set_list(field, entries);
        }
        for field in PLUGIN_FIELDS {
            let mut entries = Vec::new();
            for entry in fields::list(&one.content, field) {
                if let Some(entry) = self.follow(entry, &mut one, namespace)? {
                    entries.extend(self.screen_plugin(entry, &directory, namespace));
                }
            }
            one.set_list(field, entries);
        }
        self.stack.pop();
        self.inflation(&directory, namespace)
            .localize_all(&mut one, &mut self.plan);
        plan::screen_urls(&mut self.plan, &mut one);
        one.is_partial |= self.plan.gaps.len() > gaps_before;
        self.plan.kustomizations.insert(directory, one);
        Ok(())
    }

    /// Returns the entry as it is to be written, unless it must be left out.
    fn follow(
        &mut self,
        entry: Json,
        parent: &mut Kustomization,
        namespace: Option<&str>,
    ) -> Fallible<Option<Json>> {
        let Some(mut text) = entry.as_str().map(str::to_owned) else {
            return Ok(Some(entry));
        };
        let directory = parent.directory().to_owned();
        if let Some(base) = RemoteBase::parse(&text)
            && !paths::join(&directory, &text).is_file()
        {
            match self.fetch(&text, &base, &directory)? {
                Some(path) => text = format!("./{}", paths::between(&directory, &path).display()),
                None => return Ok(None),
            }
        }
        let base = paths::real(&paths::join(&directory, &text));
        // A loop is for Kustomize to report.
        let is_new = !self.plan.kustomizations.contains_key(&base) && !self.stack.contains(&base);
        if is_new
            && self.stack.len() < limits::DEPTH
            && let Some(file) = kustomization::find(&base, self.files.checkout())
        {
            let one = read(&file, &file, &mut self.files)?;
            self.add(one, namespace)?;
        }
        if let Some(base) = self.plan.kustomizations.get(&base) {
            parent.is_partial |= base.is_partial;
        }
        Ok(Some(text.into()))
    }

    /// Returns the real path at which the mirror will show it.
    fn fetch(
        &mut self,
        entry: &str,
        base: &RemoteBase,
        directory: &Path,
    ) -> Fallible<Option<PathBuf>> {
        let url = url::without_credentials(entry);
        let kind = GapKind::Base { url: url.clone() };
        let mut failure = None;
        if !looks_like_file(entry) {
            match self.repositories.checkout(&base.repository, &base.revision) {
                Ok(root) => return self.enter_repository(root, base.path, url),
                Err(error) => failure = Some(error),
            }
        }
        if url::is_http(entry) && base.revision.is_empty() || failure.is_none() {
            match self.repositories.manifests(entry) {
                Ok(file) => {
                    let name = format!("argocd-dag-{}.yaml", self.plan.downloads.len());
                    self.plan.downloads.insert(directory.join(&name), file);
                    return Ok(Some(directory.join(name)));
                }
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        self.plan
            .gaps
            .extend(failure.map(|error| error.into_gap(kind)));
        Ok(None)
    }

    fn enter_repository(
        &mut self,
        root: PathBuf,
        path: &str,
        url: String,
    ) -> Fallible<Option<PathBuf>> {
        let base = paths::real(&paths::join(&root, path));
        if !base.starts_with(&root) || !base.is_dir() {
            let message = format!("the repository of {url} has no such directory");
            let gap = Gap::new(GapKind::Base { url }, message);
            self.plan.gaps.push(gap);
            return Ok(None);
        }
        // As in Kustomize, a remote base may not reach out of its repository.
        let checkout = Checkout::of_repository(self.files.checkout().directory(), &root, true);
        let mut files = Files::new(&checkout, None);
        let settings = Kustomize::default();
        let edits = Edits::none(&settings);
        walk::walk(&base, &edits, &mut files, &mut Renames::default())?;
        for path in files.into_touched() {
            self.files.touch_unchecked(&path);
        }
        self.plan.trees.insert(root);
        Ok(Some(base))
    }

    fn inflation<'b>(&self, directory: &'b Path, namespace: Option<&'b str>) -> Inflation<'b>
    where
        'a: 'b,
    {
        Inflation {
            repositories: self.repositories,
            is_enabled: command::inflates_charts(self.options),
            directory,
            namespace,
            chart_home: None,
        }
    }

    /// Returns the entries to write in its place.
    fn screen_plugin(
        &mut self,
        entry: Json,
        directory: &Path,
        namespace: Option<&str>,
    ) -> Vec<Json> {
        let text = entry.as_str().unwrap_or_default();
        let configs = self.read_configs(text, directory, &mut BTreeSet::new());
        let runs_plugins = !self.repositories.is_offline()
            && command::is_in_force("--enable-alpha-plugins", self.options);
        let mut kept = Vec::new();
        for config in &configs {
            if !is_built_in(config) && !runs_plugins {
                self.plan.gaps.push(not_run(config));
            } else if !plan::allows_url(&mut self.plan, find_url(config)) {
                continue;
            } else if inflates_chart(config) {
                let inflation = self.inflation(directory, namespace);
                kept.extend(inflation.localize(config.clone(), &mut self.plan));
            } else {
                kept.push(config.clone());
            }
        }
        if kept == configs {
            return vec![entry];
        }
        kept.iter()
            .map(|config| files::write_yaml(config).into())
            .collect()
    }

    /// An entry may also name a kustomization whose objects are configurations.
    fn read_configs(
        &mut self,
        entry: &str,
        directory: &Path,
        seen: &mut BTreeSet<PathBuf>,
    ) -> Vec<Json> {
        let path = paths::real(&paths::join(directory, entry));
        if let Some(file) = self.plan.downloads.get(&path) {
            return fields::documents(&file.to_string_lossy(), directory, &mut self.files);
        }
        let Some(one) = self.plan.kustomizations.get(&path) else {
            return fields::documents(entry, directory, &mut self.files);
        };
        let mut configs = Vec::new();
        if seen.insert(path.clone()) {
            let entries = RESOURCE_FIELDS.map(|field| fields::list(&one.content, field));
            for entry in entries.iter().flatten().filter_map(Json::as_str) {
                configs.extend(self.read_configs(entry, &path, seen));
            }
        }
        configs
    }
}

/// The kustomization `file`, with the content of `copy`.
pub fn read(file: &Path, copy: &Path, files: &mut Files) -> Fallible<Kustomization> {
    let content = kustomization::read(copy, files)?.map(|document| document.root().to_json());
    Ok(Kustomization {
        file: file.to_owned(),
        content: content.unwrap_or_default(),
        is_changed: false,
        is_partial: false,
    })
}

/// The fields of Kustomize's built-in plugins that name a file.
const FILE_FIELDS: [&str; 9] = [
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

fn inflates_chart(config: &Json) -> bool {
    is_built_in(config) && fields::text(config, "kind") == Some("HelmChartInflationGenerator")
}

fn is_built_in(config: &Json) -> bool {
    fields::text(config, "apiVersion").is_none_or(|version| version == "builtin")
}

fn find_url(config: &Json) -> Option<&str> {
    let mut files = FILE_FIELDS
        .iter()
        .flat_map(|field| fields::texts(config, field));
    files.find_map(url_of_file)
}

fn not_run(config: &Json) -> Gap {
    let name = fields::text(config, "kind");
    let message = format!("Kustomize's plugin {} was not run", name.unwrap_or("?"));
    let name = name.map(str::to_owned);
    let help = "it runs only online, \
                and with --enable-alpha-plugins in ARGOCD_DAG_KUSTOMIZE_BUILD_OPTIONS";
    Gap::new(GapKind::Plugin { name }, message).help(help)
}

#[derive(Debug, PartialEq, Eq)]
pub struct RemoteBase<'a> {
    /// The repository's URL as git takes it.
    pub repository: String,
    pub revision: String,
    pub path: &'a str,
}

impl<'a> RemoteBase<'a> {
    pub fn parse(entry: &'a str) -> Option<Self> {
        if entry.contains('\n') {
            return None;
        }
        let entry = strip_prefix_ignoring_case(entry, "git::").unwrap_or(entry);
        let (address, query) = entry.split_once('?').unwrap_or((entry, ""));
        let (host, rest) = split_host(address)?;
        let (repository, path) = split_repository(rest, host.eq_ignore_ascii_case("file://"));
        let parameter = |name| query.split('&').find_map(|pair| pair.strip_prefix(name));
        let revision = parameter("ref=").or(parameter("version="));
        Some(Self {
            repository: format!("{host}{repository}"),
            revision: revision
                .unwrap_or_default()
                .replace("%2F", "/")
                .replace("%2B", "+"),
            path: path.trim_matches('/'),
        })
    }
}

/// Whether a URL's name suggests a file. Kustomize tries each URL as a file first, and this spares
/// most of those tries.
fn looks_like_file(entry: &str) -> bool {
    let address = entry.split('?').next().unwrap_or_default();
    url::is_http(entry)
        && [".yaml", ".yml", ".json"]
            .iter()
            .any(|end| address.ends_with(end))
}

/// The host keeps its scheme, its user and the mark after it.
fn split_host(address: &str) -> Option<(&str, &str)> {
    if let Some(rest) = strip_prefix_ignoring_case(address, "file://") {
        return Some(("file://", rest));
    }
    if let Some(rest) = strip_prefix_ignoring_case(address, "github.com")
        && let Some(rest) = rest.strip_prefix(['/', ':'])
    {
        return Some(("https://github.com/", rest));
    }
    if let Some((scheme, rest)) = address.split_once("://")
        && scheme.chars().all(|c| c.is_ascii_alphanumeric())
    {
        let length = rest.find('/').map_or(rest.len(), |slash| slash + 1);
        return Some(address.split_at(scheme.len() + 3 + length));
    }
    let (user, _) = address.split_once('@')?;
    let is_user = user.starts_with(|c: char| c.is_ascii_alphabetic())
        && user.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    if !is_user {
        return None;
    }
    Some(address.split_at(address.find([':', '/'])? + 1))
}

fn split_repository(path: &str, is_local: bool) -> (&str, &str) {
    let after_segments = |start: usize, count: usize| {
        let slash = path[start..].match_indices('/').nth(count - 1);
        slash.map_or(path.len(), |(offset, _)| start + offset)
    };
    let end = if let Some(offset) = path.find("_git/") {
        after_segments(offset, 2)
    } else if let Some(offset) = path.find("//") {
        offset
    } else if let Some(offset) = path.find(".git/") {
        offset + ".git".len()
    } else if is_local || path.ends_with(".git") {
        path.len()
    } else {
        after_segments(0, 2)
    };
    path.split_at(end)
}

fn strip_prefix_ignoring_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

#[cfg(test)]
mod tests {
    use super::RemoteBase;

    #[test]
    fn a_url_splits_into_repository_revision_and_path() {
        let cases = [
            ("github.com/o/r/a/b?ref=v1", "https://github.com/o/r v1 a/b"),
            (
                "https://x.io/g/s/r//a?timeout=9&version=b%2Fc",
                "https://x.io/g/s/r b/c a",
            ),
            ("git::https://x.io/g/s/r.git/a", "https://x.io/g/s/r.git  a"),
            ("git@x.io:o/r.git", "git@x.io:o/r.git  "),
            ("ssh://git@x.io:2/o/r/a/", "ssh://git@x.io:2/o/r  a"),
            ("https://x.io/o/p/_git/r/a", "https://x.io/o/p/_git/r  a"),
            ("file:///srv/a/r//b", "file:///srv/a/r  b"),
        ];
        for (entry, expected) in cases {
            let base = RemoteBase::parse(entry).unwrap();
            let parts = [&base.repository, &base.revision, base.path];
            assert_eq!(parts.join(" "), expected);
        }
        for local in [
            "../base",
            "httproute.yaml",
            "a/b@c/d",
            "github.community/a",
            "{path: https://x.io/a}",
        ] {
            assert_eq!(RemoteBase::parse(local), None);
        }
    }
}
