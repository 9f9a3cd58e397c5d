//! Makes passes from the roots of one environment down, until one brings nothing new. A later pass
//! renders only new apps, and the charts that ask for API versions.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::definitions::{is_set, read_clusters, read_roots};
use super::finish::Given;
use super::pass::{Known, Pass, PathRoot, ReadRoots};
use super::render::Renders;
use super::request::Request;
use crate::appset::Checkouts;
use crate::argocd::application::IN_CLUSTER;
use crate::finding::{Code, Fallible, Finding};
use crate::k8s::manifest::Object;
use crate::render::{self, AppSource};
use crate::repo::tree::{AppId, Environment, RepoApp, Tree};
use crate::settings::{OrderSettings, Setting};

/// How many passes a walk makes at most. A cluster's Secret may bring apps that hold more such
/// Secrets.
const MOST_PASSES: usize = 8;

pub struct Walker<'a> {
    /// While roots are sought, charts keep the API versions of Kubernetes. Each candidate would bring
    /// others, and have them rendered again.
    pub is_searching: bool,
    pub request: Request<'a>,
    pub renders: Renders<'a>,
    pub checkouts: &'a Checkouts<'a>,
}

impl Walker<'_> {
    /// A root that can't be read is a finding, and the others are walked all the same.
    pub fn walk(&mut self, environment: &Environment) -> Tree {
        let checkout = self.request.checkout;
        let mut errors = Vec::new();
        let mut known = Known::default();
        for file in &environment.cluster_files {
            match read_clusters(file, checkout) {
                Ok(clusters) => {
                    for cluster in &clusters {
                        known.clusters.add(IN_CLUSTER, cluster);
                    }
                }
                Err(error) => errors.push(*error),
            }
        }
        let mut roots = ReadRoots::default();
        if errors.is_empty() {
            for source in &environment.roots {
                let result = self.read_root(source, &environment.name, &mut roots);
                errors.extend(result.err().map(|error| *error));
            }
        }

        let mut tree = self.make_passes(roots, known);
        tree.has_all_apps &= errors.is_empty();
        let errors = errors.into_iter().map(|error| (None, error));
        tree.findings.splice(..0, errors);
        let root_files = environment
            .roots
            .iter()
            .filter_map(AppSource::application_file);
        let cluster_files = environment.cluster_files.iter().map(|it| it.as_path());
        let files = root_files.chain(cluster_files);
        tree.touched.extend(files.map(|file| checkout.real(file)));
        tree
    }

    fn make_passes(&mut self, mut roots: ReadRoots, mut known: Known) -> Tree {
        let mut tree = self.make_pass(&roots, &known);
        for _ in 1..MOST_PASSES {
            let mut has_news = !self.is_searching && self.learn_apis(&tree, &mut known);
            for app in &tree.apps {
                for cluster in &app.contents().clusters {
                    has_news |= known.clusters.add(&app.cluster, cluster);
                }
            }
            for (position, root) in roots.paths.iter_mut().enumerate() {
                if root.application.is_some() {
                    continue;
                }
                let id = AppId::new(position);
                let with_settings = self.own_application_with_settings(&tree, id, root.source);
                if let Some(object) = with_settings.or_else(|| own_application(&tree, id)) {
                    root.follows_application = with_settings.is_some();
                    object.name_or_prefix().clone_into(&mut root.name);
                    root.application = Some(object.clone());
                    has_news = true;
                }
            }
            if !has_news {
                break;
            }
            tree = self.make_pass(&roots, &known);
        }
        tree
    }

    /// The Application of a root that was given as a directory, if its settings give other children
    /// than the directory alone. It is known by rendering that directory, and finding itself there.
    fn own_application_with_settings<'t>(
        &self,
        tree: &'t Tree,
        root: AppId,
        source: &AppSource,
    ) -> Option<&'t Object> {
        let [path] = source.paths.as_slice() else {
            return None;
        };
        let checkout = self.request.checkout;
        let manifests = |app: &RepoApp| -> Vec<Json> {
            let children = app.contents().children.iter();
            children.map(|it| it.object.root().to_json()).collect()
        };
        let mut children = tree.apps.iter().filter(|app| app.parent_id() == Some(root));
        children.find_map(|app| {
            let own = &app.spec.as_ref()?.object;
            if checkout.real(app.render.directory.as_ref()?) != checkout.real(path) {
                return None;
            }
            let mut found = app.contents().children.iter().map(|child| &child.object);
            let holds_itself = found.any(|it| !is_set(it) && it.name_or_prefix() == app.key.name);
            (holds_itself && manifests(app) != manifests(&tree.apps[root])).then_some(own)
        })
    }

    fn make_pass(&mut self, roots: &ReadRoots, known: &Known) -> Tree {
        Pass::new(known, self.checkouts, self.request.most_apps).run(roots, &mut self.renders)
    }

    /// Returns whether a chart has to be told anew.
    fn learn_apis(&self, tree: &Tree, known: &mut Known) -> bool {
        if tree
            .apps
            .iter()
            .all(|app| app.render.api_versions.is_none())
        {
            return false;
        }
        let (settings, _) = self.read_settings(tree, &mut Vec::new());
        known.apis.learn(tree, &settings.brings);
        let mut apps = tree.apps.iter();
        apps.any(|app| !app.render.holds_for(&known.apis.of(&app.cluster)))
    }

    /// The settings for the whole run, over the settings file in the directory of the first root.
    /// With them come the files that were looked for.
    pub fn read_settings(
        &self,
        tree: &Tree,
        findings: &mut Vec<Finding>,
    ) -> (OrderSettings, BTreeSet<PathBuf>) {
        let request = &self.request;
        let first = tree.apps.first().filter(|root| root.set_name().is_none());
        let (settings, touched) = render::read_settings(
            request.checkout,
            request.source,
            first.and_then(|root| root.render.directory.clone()),
            request.operator,
            findings,
        );
        (settings.order, touched)
    }

    fn read_root<'r>(
        &self,
        source: &'r AppSource,
        environment: &'r str,
        roots: &mut ReadRoots<'r>,
    ) -> Fallible<()> {
        let checkout = self.request.checkout;
        for path in source.paths.iter().chain(source.overrides.files()) {
            render::check_named(path, checkout)?;
        }
        let flags = (!source.overrides.is_empty()).then_some((environment, &source.overrides));
        let Some(file) = source.application_file() else {
            let first = source.paths.first().map(|path| checkout.real(path));
            let stem = first
                .as_deref()
                .filter(|_| !source.reads_stdin())
                .and_then(Path::file_stem);
            let of_path = stem.map_or("root".into(), |stem| stem.to_string_lossy());
            let given_name = source.overrides.flags.text(Setting::AppName);
            roots.paths.push(PathRoot {
                name: given_name.unwrap_or_else(|| of_path.into_owned()),
                source,
                given: Given::AsPaths,
                application: None,
                follows_application: false,
                flags,
            });
            return Ok(());
        };
        let objects = read_roots(file, checkout)?;
        if source.paths.is_empty() {
            roots.objects.extend(objects);
            roots.flags = flags;
            return Ok(());
        }
        match objects.as_slice() {
            [only] if !is_set(only) => roots.paths.push(PathRoot {
                name: only.name_or_prefix().to_owned(),
                source,
                given: Given::AsApplication,
                application: Some(only.clone()),
                follows_application: false,
                flags,
            }),
            _ => {
                let message = format!(
                    "a PATH replaces the path of one Application, but {} is not one Application",
                    file.display()
                );
                let help = "leave out PATH, and name other checkouts with `--repo URL=PATH`";
                return Err(Finding::error(Code::BadSetting, message).help(help).into());
            }
        }
        Ok(())
    }
}

/// A root that was given as paths may hold the Application that renders those very paths.
fn own_application(tree: &Tree, root: AppId) -> Option<&Object> {
    let children = |app: &RepoApp| -> BTreeSet<String> {
        let contents = app.contents();
        contents
            .children
            .iter()
            .map(|child| contents.objects[child.id].title())
            .collect()
    };
    let of_root = children(&tree.apps[root]);
    let own = tree.apps.iter().find(|app| {
        app.parent_id() == Some(root)
            && !of_root.is_empty()
            && app.contents().children.len() == tree.apps[root].contents().children.len()
            && children(app) == of_root
    });
    Some(&own?.spec.as_ref()?.object)
}
