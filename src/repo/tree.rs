//! The apps that were found, each with its parent and its render, and what one may need of another.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use index_vec::IndexVec;
use serde_json::Value as Json;

use super::contents::{Contents, ObjectId, ObjectSummary, Wave};
use crate::app_deps::AppsFile;
use crate::argocd::IGNORE_HEALTH;
use crate::argocd::application::{AppKey, Application};
use crate::argocd::kinds::{self, APPLICATION};
use crate::declare::declarations::Declarations;
use crate::finding::{Code, Fallible, Finding, ObjectKey, Span};
use crate::k8s::manifest::Object;
use crate::render::{AppSource, Charts, Extent, Gap, SourceMap};
use crate::rules::{Package, PackageKind};
use crate::settings::OrderSettings;
use crate::yaml::{Entry, Value};

index_vec::define_index_type! {
    /// An app of the repository. A parent has a lower id than its children.
    pub struct AppId = u32;
}

index_vec::define_index_type! {
    /// A render. Apps with the same sources and settings share one.
    pub struct RenderId = u32;
}

pub type ByApp<T> = IndexVec<AppId, T>;

#[derive(Clone, Default)]
pub struct Tree {
    pub apps: ByApp<RepoApp>,
    /// The settings of the root app, some of which hold for the whole run.
    pub settings: OrderSettings,
    /// The findings about the roots and the sets, each with the app whose manifests hold the cause.
    pub findings: Vec<(Option<AppId>, Finding)>,
    /// The ConfigMaps of `--declarations`, which take the place of those in the renders.
    pub given_files: Vec<AppsFile>,
    /// Whether no app can be missing: each set was expanded, and each parent read.
    pub has_all_apps: bool,
    /// Whether the walk stopped at its limit of apps.
    pub has_too_many_apps: bool,
    /// The files that were read for the tree, besides those that the renders read.
    pub touched: BTreeSet<PathBuf>,
    /// The roots that the walk started from, whether they were given or found.
    pub environments: Vec<Environment>,
    /// What the search for roots came to, if there was one.
    pub search: Option<Search>,
    /// For each environment in which not one app renders, the first error.
    pub unreadable: Vec<Finding>,
    /// Every render of the walk, so that another walk may use it again.
    pub renders: RenderLog,
}

/// The roots that one Argo CD is given. No app needs or shares anything with those of another
/// environment.
#[derive(Clone, Default)]
pub struct Environment {
    /// Its name under `roots`, or one that was made from the paths of its roots.
    pub name: String,
    /// Whether that name goes before those of its clusters, to keep them apart from another's.
    pub is_one_of_several: bool,
    /// Each is a file of Applications and sets, or paths.
    pub roots: Vec<AppSource>,
    /// Files with Argo CD's cluster Secrets.
    pub cluster_files: Vec<PathBuf>,
}

/// The files and charts that no app renders, as a user would give them.
#[derive(Clone, Default)]
pub struct Search {
    /// By the name of their environment.
    pub taken: Vec<(String, Vec<String>)>,
    pub left_out: Vec<String>,
}

/// By the key of the Application.
pub type RenderLog = HashMap<AppKey, Vec<LoggedRender>>;

#[derive(Clone)]
pub struct LoggedRender {
    pub application: Object,
    /// The environment, if the app is a root that was rendered with flags.
    pub flags_of: Option<String>,
    pub render: Arc<Render>,
}

#[derive(Clone)]
pub struct RepoApp {
    /// The key of its Application. A root without one has an empty namespace.
    pub key: AppKey,
    /// The position of its environment in the tree.
    pub environment: usize,
    /// A unique display name. If two apps share a name, it is prefixed with the environment, or
    /// else with the namespace and then with the cluster.
    pub name: String,
    /// `None` for a root that was given as paths.
    pub spec: Option<AppDefinition>,
    /// The app that holds its Application or its set, and that object there.
    pub parent: Option<(AppId, ObjectId)>,
    /// The name of its destination cluster, or else the address.
    pub cluster: String,
    /// How many seconds the app takes to sync, if the user says.
    pub takes: Option<u64>,
    pub render: Arc<Render>,
}

/// An Application as the repository defines it: in a manifest, or through a set.
#[derive(Clone)]
pub struct AppDefinition {
    /// The Application. Its namespace is filled in if the manifest leaves that to its parent.
    pub application: Application,
    /// The cluster whose Argo CD runs it.
    pub argocd_cluster: String,
    pub object: Object,
    /// The ApplicationSet that generates it.
    pub set: Option<Object>,
    pub declared: Declarations,
    pub through_plugin: bool,
}

pub struct Render {
    pub id: RenderId,
    pub contents: Contents,
    pub extent: Extent,
    pub gaps: Vec<Gap>,
    /// The error that would keep Argo CD from rendering the app too.
    pub error: Option<Finding>,
    pub touched: BTreeSet<PathBuf>,
    /// The directory of its first source.
    pub directory: Option<PathBuf>,
    pub charts: Charts,
    /// The API versions that its charts were told of, if any of them asks.
    pub api_versions: Option<Arc<[String]>>,
    /// Kept only for an app with children or manifests, since findings point into those.
    pub source_maps: Vec<SourceMap>,
}

impl Render {
    /// Whether it would come out the same in a cluster that serves these API versions.
    pub fn holds_for(&self, served: &Arc<[String]>) -> bool {
        self.api_versions.as_ref().is_none_or(|told| told == served)
    }

    /// Whether an error may have cost it objects. One about their order hasn't.
    pub fn has_lost_objects(&self) -> bool {
        self.error.is_some() && self.extent != Extent::Whole
    }

    /// Where a place in its output was written.
    pub fn locate(&self, span: &Span) -> Span {
        let maps = self.source_maps.iter();
        maps.fold(span.clone(), |span, map| map.locate(&span))
    }

    /// The line that names one of its objects, if the manifests were kept.
    pub fn span_of(&self, key: &ObjectKey) -> Option<Span> {
        let mut versions = self.contents.revision.as_ref()?.objects.iter();
        Some(self.locate(versions.find(|it| it.key == *key)?.span()?))
    }

    /// Whether a part that was not read may hold Applications. A published chart or a remote base is
    /// taken to hold none.
    pub fn may_hide_apps(&self) -> bool {
        self.error.is_some() || self.gaps.iter().any(|gap| gap.package_name().is_none())
    }
}

impl Tree {
    /// The tree of a walk that could not start.
    pub fn failed(error: Finding) -> Self {
        Self {
            findings: vec![(None, error.clone())],
            unreadable: vec![error],
            ..Self::default()
        }
    }

    /// Fails if there are several. `subject` starts the message.
    pub fn need_one_environment(&self, subject: &str) -> Fallible<()> {
        let names = self.environments.iter().map(|it| format!("`{}`", it.name));
        if names.len() < 2 {
            return Ok(());
        }
        let message = format!(
            "{subject} is for one Argo CD, and the roots are for {}",
            names.len()
        );
        let help = format!(
            "pick one with `--root`: {}",
            Vec::from_iter(names).join(" or ")
        );
        Err(Finding::error(Code::BadSetting, message).help(help).into())
    }

    pub fn object(&self, part: Part) -> Option<&ObjectSummary> {
        Some(&self.apps[part.app].contents().objects[part.object?])
    }

    pub fn is_ancestor(&self, ancestor: AppId, app: AppId) -> bool {
        self.ancestors(app).any(|other| other == ancestor)
    }

    /// Whether one of two apps creates the other, directly or not.
    pub fn are_in_one_line(&self, one: AppId, other: AppId) -> bool {
        self.is_ancestor(one, other) || self.is_ancestor(other, one)
    }

    /// An app's parent, that one's parent, and so on.
    pub fn ancestors(&self, app: AppId) -> impl Iterator<Item = AppId> {
        let parent = |id: &AppId| self.apps[*id].parent_id();
        std::iter::successors(parent(&app), parent)
    }

    /// Whether the user says that Argo CD has a health check for Applications.
    pub fn checks_applications(&self) -> bool {
        let (group, kind) = (APPLICATION.group().unwrap_or_default(), APPLICATION.kind());
        kinds::is_listed(group, kind, &self.settings.health_checked)
    }

    /// Every file and directory that fed a render or a set.
    pub fn all_touched(&self) -> BTreeSet<PathBuf> {
        let of_apps = self.apps.iter().flat_map(|app| &app.render.touched);
        of_apps.chain(&self.touched).cloned().collect()
    }
}

impl RepoApp {
    /// What it is known by in any revision: the cluster of its Argo CD, and its key.
    pub fn identity(&self) -> (&str, &AppKey) {
        let argocd_cluster = self.spec.as_ref().map(|spec| &spec.argocd_cluster);
        (argocd_cluster.unwrap_or(&self.cluster), &self.key)
    }

    pub fn contents(&self) -> &Contents {
        &self.render.contents
    }

    /// Whether its Application or its set has this code in `argocd-dag/allow`.
    pub fn allows(&self, code: Code) -> bool {
        let spec = self.spec.as_ref();
        spec.is_some_and(|spec| spec.declared.allow.contains(&code))
    }

    pub fn parent_id(&self) -> Option<AppId> {
        self.parent.map(|(parent, _)| parent)
    }

    pub fn set_name(&self) -> Option<&str> {
        self.application()?.set_name()
    }

    pub fn application(&self) -> Option<&Application> {
        Some(&self.spec.as_ref()?.application)
    }

    pub fn destination_namespace(&self) -> Option<&str> {
        self.application()?.spec.destination.namespace()
    }

    /// The namespace that Argo CD creates for it, if it is told to.
    pub fn created_namespace(&self) -> Option<&str> {
        self.application()?.spec.created_namespace()
    }

    /// Its charts and remote bases that were not read, each with its name.
    pub fn unread_packages(&self) -> impl Iterator<Item = (&str, Package)> {
        let names = self.render.gaps.iter().filter_map(Gap::package_name);
        names.map(|name| (name, Package::new(PackageKind::UnreadChart, name)))
    }

    /// Whether it has a source with `skipCrds`, which is this chart or a directory that may hold it.
    pub fn skips_crds_of(&self, chart: &str) -> bool {
        let mut sources = self
            .application()
            .into_iter()
            .flat_map(|it| it.spec.rendered_sources());
        sources.any(|source| source.skips_crds() && source.chart().is_none_or(|it| it == chart))
    }

    /// The line that names its Application or its set.
    pub fn span(&self) -> Option<Span> {
        Some(self.spec.as_ref()?.written().span())
    }
}

impl AppDefinition {
    /// What the user edits: the set of a generated app.
    pub fn written(&self) -> &Object {
        self.set.as_ref().unwrap_or(&self.object)
    }

    /// Whether a parent's wave waits for it. A set is healthy as soon as it has made its apps.
    pub fn is_awaited(&self) -> bool {
        self.set.is_none() && self.application.annotation(IGNORE_HEALTH) != Some("true")
    }

    pub fn key(&self) -> &AppKey {
        self.application.key()
    }

    pub fn depends_on_field(&self) -> Option<Entry<'_>> {
        self.object.root().get("spec")?.entry("dependsOn")
    }

    pub fn to_json(&self) -> Json {
        self.object.root().to_json()
    }

    /// For a place in a generated Application, the like place in the template of its set.
    pub fn in_users_files(&self, span: &Span) -> Span {
        let Some(set) = &self.set else {
            return span.clone();
        };
        if !Arc::ptr_eq(span.text(), self.object.span().text()) {
            return span.clone();
        }
        let annotations = self.object.annotations();
        let annotation = annotations.iter().find(|entry| entry.span().contains(span));
        let in_template = annotation.and_then(|entry| {
            let annotations = set.root().at("spec.template.metadata.annotations")?;
            annotations.entry(&entry.name())
        });
        in_template.map_or_else(|| set.span(), |entry| entry.span())
    }
}

/// The steps of an ApplicationSet's `RollingSync` strategy. There are none if it has no such one.
pub fn rolling_sync_steps(set: &Object) -> Vec<Value<'_>> {
    match set.root().at("spec.strategy") {
        Some(strategy) if strategy.text_at("type") == Some("RollingSync") => {
            strategy.all("rollingSync.steps")
        }
        _ => Vec::new(),
    }
}

/// Whether the deletion of an ApplicationSet goes through the steps of its `RollingSync` backwards.
pub fn deletes_in_reverse(set: &Object) -> bool {
    let order = set.root().text_at("spec.strategy.deletionOrder");
    order.is_some_and(|order| order.eq_ignore_ascii_case("Reverse"))
        && !rolling_sync_steps(set).is_empty()
}

/// The name of the rule, in evidence that comes from an annotation or a setting.
pub const DECLARED: &str = "declared";
/// The name of the rule, in evidence that comes from a gate.
pub const GATE: &str = "gate";

pub struct AppNeed {
    pub app: AppId,
    pub on: AppId,
    /// How well the need is enforced, which is as well as its first evidence.
    pub held: Held,
    /// The reasons for the need: the hard ones first, and of those the least enforced.
    pub evidence: Vec<Evidence>,
    /// It is one of the fewest that must be left out for the others to close no loop.
    pub is_cut: bool,
    /// To hold the app's first sync for it would keep back what a cut need is for, and hang both.
    pub blocks_cut: bool,
}

/// What makes an app wait for one that it needs. The strongest sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Held {
    Always,
    FirstSync,
    Updates,
    No,
    /// The provider is made to wait for the app that needs it.
    Reversed,
}

impl Held {
    pub fn name(self) -> &'static str {
        match self {
            Self::Always => "always",
            Self::FirstSync => "first-sync",
            Self::Updates => "updates",
            Self::No => "no",
            Self::Reversed => "reversed",
        }
    }
}

#[derive(Clone)]
pub struct Evidence {
    pub rule: String,
    /// The title of the object that needs something.
    pub object: String,
    /// The title of the object that provides it, or a chart that was not read.
    pub provider: String,
    /// Ends the sentence "OBJECT needs PROVIDER, because …".
    pub because: String,
    /// Without it the sync fails, the app never turns healthy, or pods are made wrongly for good.
    /// What is declared is hard too.
    pub is_hard: bool,
    /// It rests on a name alone: that of a package, or of a host in a variable.
    pub is_guess: bool,
    /// Where the need is declared, if it is.
    pub span: Option<Span>,
    /// The wave of the object that has the need. `None` stands for the app's start.
    pub(super) object_wave: Option<Wave>,
    /// The wave of the provider. `None` stands for the whole app.
    pub(super) provider_wave: Option<Wave>,
}

impl Evidence {
    pub fn is_declared(&self) -> bool {
        self.rule == DECLARED || self.rule == GATE
    }

    /// Whether what is needed is the kind of a custom resource.
    pub fn is_for_crd(&self) -> bool {
        self.rule == "crd" || self.rule == "kind-source"
    }

    pub fn sentence(&self) -> String {
        let (object, provider, because) = (&self.object, &self.provider, &self.because);
        format!("{object} needs {provider}, because {because}")
    }
}

impl AppNeed {
    pub fn is_declared(&self) -> bool {
        self.evidence.iter().any(Evidence::is_declared)
    }

    pub fn is_hard(&self) -> bool {
        self.evidence[0].is_hard
    }

    pub fn strength(&self) -> &'static str {
        if self.is_hard() { "hard" } else { "soft" }
    }

    /// The first hard reason that a rule has found, and no person has written.
    pub fn hard_evidence(&self) -> Option<&Evidence> {
        let mut evidence = self.evidence.iter();
        evidence.find(|it| it.is_hard && !it.is_declared())
    }
}

/// One object of an app. Without one it is the app itself, or what only its Application shows: a
/// chart that was not read, or the namespace that Argo CD creates for it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Part {
    pub app: AppId,
    pub object: Option<ObjectId>,
}

/// One thing that an app needs, with the apps that provide it. Any one of them is enough.
pub struct Demand {
    pub app: AppId,
    pub choices: Vec<(AppId, Evidence)>,
}
