//! Follows the kustomizations of a build, and replaces or removes each entry that is remote.

use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::fields;
use super::inflation::Inflation;
use super::plan::{Kustomization, Plan};
use super::remote_base::{RemoteBase, looks_like_file};
use crate::finding::Fallible;
use crate::limits;
use crate::render::checkout::Checkout;
use crate::render::context::{Gap, GapKind};
use crate::render::files::{self, Files};
use crate::render::kustomize::command::{self, Edits};
use crate::render::kustomize::kustomization::{self, FILE_FIELDS, PLUGIN_FIELDS};
use crate::render::kustomize::walk;
use crate::render::renames::Renames;
use crate::render::repositories::url::{self, Cause};
use crate::render::repositories::{FetchError, Repositories};
use crate::settings::app::Kustomize;
use crate::system::{git, paths};

/// Makes the plan of a build. Its own `files` are not confined, since it reads only what [`walk`]
/// has allowed. What else a build would read goes through [`Planner::confined`].
pub struct Planner<'a> {
    /// The checkout of the app.
    pub checkout: &'a Checkout,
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
                    entries.extend(self.screen_plugin(entry, &directory, namespace)?);
                }
            }
            one.set_list(field, entries);
        }
        self.stack.pop();
        let inflation = self.inflation(&directory, namespace);
        self.confined(&directory, |plan, files| {
            inflation.localize_all(&mut one, plan, files)
        })?;
        let before = one.content.clone();
        for field in FILE_FIELDS {
            if !self.download_files(&mut one.content, field, &directory) {
                fields::remove(&mut one.content, field.split('.').next().unwrap_or(field));
            }
        }
        one.is_changed |= one.content != before;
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
        // Kustomize downloads a URL even if a file has that name.
        if let Some(base) = RemoteBase::parse(&text)
            && (url::is_http(&text) || !paths::join(&directory, &text).is_file())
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
        if base.repository.starts_with("file://") {
            return Err(files::outside_repository(&url, self.checkout));
        }
        let kind = GapKind::Base { url: url.clone() };
        let mut failure = None;
        if !looks_like_file(entry) {
            match self.repositories.checkout(&base.repository, &base.revision) {
                Ok(root) => return self.enter_repository(root, base.path, url),
                Err(error) => failure = Some(error),
            }
        }
        if url::is_http(entry) && base.revision.is_empty() || failure.is_none() {
            match self.repositories.file(entry) {
                Ok(file) if self.holds_manifests(&file) => {
                    let name = self.plan.add_download(file, directory);
                    return Ok(Some(directory.join(name)));
                }
                Ok(_) => {
                    let cause = Cause::Failed("there are no manifests there".to_owned());
                    failure = failure.or(Some(FetchError::new(&format!("file {url}"), cause)));
                }
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        self.plan
            .gaps
            .extend(failure.map(|error| error.into_gap(kind)));
        Ok(None)
    }

    fn holds_manifests(&mut self, file: &Path) -> bool {
        let documents = self.files.read_yaml(file);
        documents.is_ok_and(|all| {
            all.iter()
                .all(|it| it.root().get("kind").is_some() || it.root().is_null())
        })
    }

    /// Replaces each URL in a field by the name of a cached file. What can't be had is a gap, and
    /// its item is left out of the innermost list. Returns false if it is in no list.
    pub fn download_files(&mut self, content: &mut Json, field: &str, directory: &Path) -> bool {
        fields::retain(content, field, &mut |value| {
            let text = value.as_str().unwrap_or_default();
            let Some(url) = url_of_file(text) else {
                return true;
            };
            let name = match self.repositories.file(url) {
                Ok(file) => self.plan.add_download(file, directory),
                Err(error) => {
                    self.plan.gaps.push(error.into_gap(GapKind::Other));
                    return false;
                }
            };
            // A generator calls a key after its file, unless the entry is `key=path`.
            let key = match &text[..text.len() - url.len()] {
                "" if field.ends_with("files") => {
                    format!("{}=", url.rsplit('/').next().unwrap_or(url))
                }
                key => key.to_owned(),
            };
            *value = format!("{key}{name}").into();
            true
        })
    }

    /// Does work with files that are confined to the repository of a directory. As in Kustomize, a
    /// remote base may not reach out of its own.
    pub fn confined<T>(
        &mut self,
        directory: &Path,
        work: impl FnOnce(&mut Plan, &mut Files) -> Fallible<T>,
    ) -> Fallible<T> {
        let mut roots = self.plan.trees.iter().rev();
        let checkout = match roots.find(|root| directory.starts_with(root)) {
            Some(root) => Checkout::of_repository(self.checkout.directory(), root),
            None => self.checkout.clone(),
        };
        let mut files = Files::new(&checkout, None);
        let result = work(&mut self.plan, &mut files);
        self.files.charts.extend(std::mem::take(&mut files.charts));
        for path in files.into_touched() {
            self.files.touch_unchecked(&path);
        }
        result
    }

    fn enter_repository(
        &mut self,
        root: PathBuf,
        path: &str,
        url: String,
    ) -> Fallible<Option<PathBuf>> {
        self.files.touch_unchecked(&paths::join(&root, path));
        let base = paths::real(&paths::join(&root, path));
        if !git::is_content(&base, &root) || !base.is_dir() {
            let message = format!("the repository of {url} has no such directory");
            let gap = Gap::new(GapKind::Base { url }, message);
            self.plan.gaps.push(gap);
            return Ok(None);
        }
        self.plan.trees.insert(root);
        let settings = Kustomize::default();
        let edits = Edits::none(&settings);
        self.confined(&base, |_, files| {
            walk::walk(&base, &edits, files, &mut Renames::default())
        })?;
        Ok(Some(base))
    }

    pub fn inflation<'b>(&self, directory: &'b Path, namespace: Option<&'b str>) -> Inflation<'b>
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

/// The URL in an entry that names a file, as `path` or `key=path`.
fn url_of_file(entry: &str) -> Option<&str> {
    kustomization::possible_paths(entry).find(|path| url::is_http(path))
}
