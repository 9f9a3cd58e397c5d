//! Reads Applications, ApplicationSets and cluster Secrets, and turns them into the apps that they
//! stand for.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::app_deps::AppsFile;
use crate::appset::{self, Checkouts, Cluster};
use crate::argocd::USUAL_NAMESPACE;
use crate::argocd::application::{AppKey, Application};
use crate::argocd::kinds::{APPLICATION, APPLICATION_SET};
use crate::declare::declarations::Declarations;
use crate::declare::dialect;
use crate::finding::{Code, Fallible, Finding, ObjectKey, Severity, Text, words};
use crate::k8s::json;
use crate::k8s::manifest::{Input, InputKind, Manifests, Object};
use crate::render::{self, Checkout};
use crate::repo::tree::{AppDefinition, rolling_sync_steps};
use crate::yaml::{self, Document, Value};

pub fn is_set(object: &Object) -> bool {
    APPLICATION_SET.matches(object.group(), object.kind())
}

fn read_objects(path: &Path, checkout: &Checkout) -> Fallible<Vec<Object>> {
    let input = render::read_stream(path, checkout)?;
    let mut findings = Vec::new();
    let objects = Manifests::default().read(vec![input], &mut findings);
    match findings.into_iter().find(Finding::is_error) {
        Some(error) => Err(error.into()),
        None => Ok(objects),
    }
}

/// The Applications and sets of a file. There is at least one.
pub fn read_roots(path: &Path, checkout: &Checkout) -> Fallible<Vec<Object>> {
    let mut objects = read_objects(path, checkout)?;
    objects.retain(|it| APPLICATION.matches(it.group(), it.kind()) || is_set(it));
    if objects.is_empty() {
        let message = format!(
            "{} holds no Application and no ApplicationSet",
            path.display()
        );
        let help = "give the manifest of the root app, or its directory as PATH";
        return Err(Finding::error(Code::BadSetting, message).help(help).into());
    }
    Ok(Object::whole(&objects))
}

pub fn read_clusters(path: &Path, checkout: &Checkout) -> Fallible<Vec<Cluster>> {
    let objects = read_objects(path, checkout)?;
    let secrets = objects.iter().map(Object::root);
    let clusters: Vec<Cluster> = secrets.filter_map(Cluster::from_secret).collect();
    if clusters.is_empty() {
        let message = format!("{} holds no cluster Secret", path.display());
        let help = "save them with `kubectl get secrets -n argocd -l argocd.argoproj.io/secret-type=cluster -o yaml`";
        return Err(Finding::error(Code::BadSetting, message).help(help).into());
    }
    Ok(clusters)
}

/// The ConfigMaps of the apps in a file. It may also be the text of `apps.yaml` alone, as for a
/// generator of Kustomize.
pub fn read_declarations(name: &str, bytes: Vec<u8>) -> Fallible<Vec<AppsFile>> {
    let documents = yaml::read_whole(name.to_owned(), bytes.clone());
    let documents = documents.map_err(|mut errors| errors.remove(0))?;
    let manifests = documents.iter().map(Document::root);
    let manifests: Vec<Value> = manifests
        .filter(|it| it.text_at("kind").is_some())
        .collect();
    if manifests.is_empty() {
        return Ok(vec![AppsFile::parse("", name, bytes)]);
    }
    let mut files = Vec::new();
    for manifest in manifests {
        let text = |path| manifest.text_at(path).unwrap_or_default();
        let key = ObjectKey::new(
            "",
            text("kind"),
            text("metadata.namespace"),
            text("metadata.name"),
        );
        if AppsFile::is(&key) {
            files.push(AppsFile::of_manifest(key.scope(), manifest));
        }
    }
    if files.is_empty() {
        let message = format!("{name} holds no {}", AppsFile::TITLE);
        let help = "`migrate --all-apps --declarations FILE --write` makes one in a new file";
        return Err(Finding::error(Code::BadSetting, message).help(help).into());
    }
    Ok(files)
}

/// The repository URLs in a file of roots that the user's checkout stands for, each with the
/// checkout's top directory.
///
/// Roots may come from several repositories. A URL counts if its source's path exists here, or if
/// it has no path.
pub fn root_repositories(file: &Path, checkout: &Checkout) -> Vec<(String, PathBuf)> {
    // The walk reports a file that can't be read.
    let roots = read_roots(file, checkout).unwrap_or_default();
    let mut paths: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for root in &roots {
        collect_sources(root.root(), &mut paths);
    }
    let tops = render::possible_roots(Some(file), checkout);
    let mut found = Vec::new();
    for (url, paths_in_it) in &paths {
        let has_a_path = |top: &&PathBuf| paths_in_it.iter().any(|path| top.join(path).is_dir());
        let is_ours_anyway = paths.len() == 1 || paths_in_it.is_empty();
        let top = tops.iter().find(has_a_path);
        let top = top.or(tops.first().filter(|_| is_ours_anyway));
        found.extend(top.map(|top| ((*url).to_owned(), top.clone())));
    }
    found
}

/// Every mapping with a `repoURL` of git: a source, or a generator. Depth is bounded by the reader.
pub fn collect_sources<'a>(value: Value<'a>, paths: &mut BTreeMap<&'a str, Vec<&'a str>>) {
    let is_fixed = |text: &&str| !text.contains("{{");
    if let Some(url) = value.text_at("repoURL").filter(is_fixed) {
        if value.get("chart").is_none() && !url.starts_with("oci://") {
            let path = value.text_at("path").filter(is_fixed);
            let paths = paths.entry(url).or_default();
            paths.extend(path);
            paths.extend(generator_directories(value));
        }
        return;
    }
    let entries = value.entries().into_iter().map(|entry| entry.value);
    for part in entries.chain(value.items()) {
        collect_sources(part, paths);
    }
}

/// The fixed start of each path of a git generator: `apps` for `apps/*/overlays`.
fn generator_directories(generator: Value<'_>) -> Vec<&str> {
    let mut directories = Vec::new();
    for pattern in [
        generator.all("directories.path"),
        generator.all("files.path"),
    ]
    .concat()
    {
        let pattern = pattern.text().unwrap_or_default();
        let fixed = pattern
            .split(['*', '?', '[', '{'])
            .next()
            .unwrap_or_default();
        directories.extend(fixed.rsplit_once('/').map(|(directory, _)| directory));
    }
    directories
}

/// An Application or a set, as a root's file or a parent has it.
pub struct Written<'a> {
    pub object: &'a Object,
    /// Empty if it is not known.
    pub namespace: &'a str,
    pub argocd_cluster: &'a str,
    pub declared: &'a Declarations,
    pub through_plugin: bool,
}

pub struct Generated {
    pub specs: Vec<AppDefinition>,
    pub findings: Vec<Finding>,
    pub is_whole: bool,
    pub touched: BTreeSet<PathBuf>,
}

impl Written<'_> {
    pub fn key(&self) -> AppKey {
        let namespace = match self.namespace {
            "" => USUAL_NAMESPACE,
            known => known,
        };
        AppKey::new(namespace, self.object.name_or_prefix())
    }

    pub fn application(&self) -> AppDefinition {
        AppDefinition {
            application: read_application(self.object, self.key()),
            argocd_cluster: self.argocd_cluster.to_owned(),
            object: self.object.clone(),
            set: None,
            declared: self.declared.clone(),
            through_plugin: self.through_plugin,
        }
    }

    pub fn expand(&self, clusters: &[Cluster], checkouts: &Checkouts) -> Generated {
        let expansion = appset::expand(self.object.root(), clusters, checkouts);
        let (key, mut findings) = (self.key(), expansion.findings);

        let mut text = String::new();
        for application in expansion.applications {
            text += &json::to_yaml(&application);
            text += "\n---\n";
        }
        let input = Input {
            name: Text::rendered_name(&format!("ApplicationSet/{}", key.name)),
            bytes: text.into(),
            kind: InputKind::Stream,
        };
        let mut specs = Vec::new();
        let has_rolling_sync = !rolling_sync_steps(self.object).is_empty();
        for object in Object::whole(&Manifests::default().read(vec![input], &mut findings)) {
            let mut application = read_application(
                &object,
                AppKey::new(&key.namespace, object.name_or_prefix()),
            );
            application.set_generator(&key.name, has_rolling_sync);
            // Faults are dropped here, since the graph of apps reports them.
            let mut declared = dialect::read(&object, "", &[], &mut Vec::new());
            declared.allow.extend(&self.declared.allow);
            specs.push(AppDefinition {
                application,
                argocd_cluster: self.argocd_cluster.to_owned(),
                object,
                set: Some(self.object.clone()),
                declared,
                through_plugin: false,
            });
        }
        let lacks_clusters = expansion.uses_clusters && clusters.is_empty() && expansion.is_whole;
        let selectors = &expansion.unmatched_selectors;
        if lacks_clusters && specs.is_empty() {
            findings.push(self.without_clusters(Severity::Warning, selectors));
        } else if !selectors.is_empty() && (specs.is_empty() || clusters.is_empty()) {
            findings.push(self.without_clusters(Severity::Note, selectors));
        }
        Generated {
            is_whole: expansion.is_whole && !(lacks_clusters && specs.is_empty()),
            specs,
            findings,
            touched: expansion.touched,
        }
    }

    /// The finding for a set whose clusters generators gave no app.
    fn without_clusters(&self, severity: Severity, selectors: &BTreeSet<String>) -> Finding {
        let name = self.object.name_or_prefix();
        let message = if selectors.is_empty() {
            format!("ApplicationSet/{name} generates no app for the clusters that are known")
        } else {
            let labels = words::some_of(selectors.iter().map(|it| format!("`{it}`")), 3);
            format!(
                "ApplicationSet/{name} wants a cluster with the labels {labels}, and none is known"
            )
        };
        Finding::new(severity, Code::NotExpanded, message)
            .at(self.object.span())
            .help("give Argo CD's cluster Secrets with `--clusters FILE`")
    }
}

fn read_application(object: &Object, key: AppKey) -> Application {
    let mut application = Application::read(object.root());
    application.metadata.key = key;
    // A manifest that was saved from a cluster may name a set that is not in the repository.
    application.metadata.owner_references.clear();
    application
}
