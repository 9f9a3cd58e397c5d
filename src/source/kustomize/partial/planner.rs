//! Follows the kustomizations of a build, and replaces or removes each entry that is remote.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::charts::Inflation;
use super::plan::{Kustomization, Plan};
use super::remote::{self, RemoteBase};
use super::{fields, plugins, urls};
use crate::finding::Fallible;
use crate::limits;
use crate::settings::source::Kustomize;
use crate::source::checkout::Checkout;
use crate::source::files::Files;
use crate::source::gap::{Gap, GapKind};
use crate::source::kustomize::edit::Edits;
use crate::source::kustomize::kustomization::{self, PLUGIN_FIELDS, RESOURCE_FIELDS};
use crate::source::kustomize::{options, walk};
use crate::source::renames::Renames;
use crate::source::repositories::{Repositories, url};
use crate::source::yaml;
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
        urls::screen(&mut self.plan, &mut one);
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
        if !remote::looks_like_file(entry) {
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
            is_enabled: options::inflates_charts(self.options),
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
            && options::is_in_force("--enable-alpha-plugins", self.options);
        let mut kept = Vec::new();
        for config in &configs {
            if !plugins::is_built_in(config) && !runs_plugins {
                self.plan.gaps.push(plugins::not_run(config));
            } else if !urls::allows(&mut self.plan, plugins::find_url(config)) {
                continue;
            } else if plugins::inflates_chart(config) {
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
            .map(|config| yaml::write(config).into())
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
