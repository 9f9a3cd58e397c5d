//! One pass from the roots of an environment down, a generation of apps at a time.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::apis::ServedApis;
use super::clusters::Clusters;
use super::definitions::{Written, is_set};
use super::finish::Given;
use super::render::{Job, Renders};
use crate::appset::Checkouts;
use crate::argocd::application::{AppKey, IN_CLUSTER};
use crate::declare::dialect;
use crate::finding::{Code, Finding};
use crate::k8s::manifest::Object;
use crate::limits;
use crate::render::{AppSource, Overrides};
use crate::repo::contents::ObjectId;
use crate::repo::tree::{AppDefinition, AppId, Render, RepoApp, Tree};

/// The roots of one environment, as they were read.
#[derive(Default)]
pub struct ReadRoots<'a> {
    /// Their apps are the first of the tree, in this order.
    pub paths: Vec<PathRoot<'a>>,
    /// Applications and sets.
    pub objects: Vec<Object>,
    /// The flags for those Applications, with the name of the environment.
    pub flags: Option<(&'a str, &'a Overrides)>,
}

/// Paths, which may stand in for those of an Application.
pub struct PathRoot<'a> {
    pub name: String,
    pub source: &'a AppSource,
    pub given: Given,
    pub application: Option<Object>,
    /// Whether that Application is rendered in place of the paths, for the sake of its settings.
    pub follows_application: bool,
    /// The flags for that render, with the name of the environment.
    pub flags: Option<(&'a str, &'a Overrides)>,
}

/// What the passes so far have shown of the clusters.
#[derive(Default)]
pub struct Known {
    pub clusters: Clusters,
    pub apis: ServedApis,
}

type Parent = Option<(AppId, ObjectId)>;

pub struct Pass<'a> {
    known: &'a Known,
    checkouts: &'a Checkouts<'a>,
    most_apps: usize,
    tree: Tree,
    /// The apps found so far, by the cluster of their Argo CD and their key, with the set that
    /// generates each. A root may contain itself.
    seen_apps: HashMap<(String, AppKey), Option<String>>,
    seen_sets: HashSet<(String, AppKey)>,
    /// The apps of the next generation, which are yet to be rendered.
    found: Vec<(AppDefinition, Parent)>,
}

impl<'a> Pass<'a> {
    pub fn new(known: &'a Known, checkouts: &'a Checkouts<'a>, most_apps: usize) -> Self {
        Self {
            known,
            checkouts,
            most_apps,
            tree: Tree {
                has_all_apps: true,
                ..Tree::default()
            },
            seen_apps: HashMap::new(),
            seen_sets: HashSet::new(),
            found: Vec::new(),
        }
    }

    pub fn run(mut self, roots: &ReadRoots, renders: &mut Renders) -> Tree {
        for root in &roots.paths {
            let queued = self.found.len();
            self.find_roots(root.application.as_slice());
            let spec = self.found.drain(queued..).next().map(|(spec, _)| spec);
            let served = self.known.apis.of(&self.cluster_of(spec.as_ref()));
            let render = match &spec {
                Some(spec) if root.follows_application => {
                    let flags = root.flags;
                    renders
                        .of(&[Job {
                            spec,
                            flags,
                            served,
                        }])
                        .remove(0)
                }
                _ => renders.of_paths(root.source, root.given, &served),
            };
            self.add(&root.name, spec, None, render);
        }
        self.find_roots(&roots.objects);
        while !self.found.is_empty() {
            if self.tree.has_too_many_apps {
                // Rendering them would take long, and the run fails in any case.
                self.tree.has_all_apps = false;
                break;
            }
            let found = std::mem::take(&mut self.found);
            let mut jobs = Vec::new();
            for (spec, parent) in &found {
                let is_root = parent.is_none() && spec.set.is_none();
                jobs.push(Job {
                    spec,
                    flags: roots.flags.filter(|_| is_root),
                    served: self.known.apis.of(&self.cluster_of(Some(spec))),
                });
            }
            let rendered = renders.of(&jobs);
            for ((spec, parent), render) in found.into_iter().zip(rendered) {
                self.add(&spec.key().name.clone(), Some(spec), parent, render);
            }
        }
        self.tree
    }

    fn find_roots(&mut self, objects: &[Object]) {
        for object in objects {
            let written = Written {
                object,
                namespace: object.metadata().text_at("namespace").unwrap_or_default(),
                argocd_cluster: IN_CLUSTER,
                declared: &dialect::read(object, "", &[], &mut Vec::new()),
                through_plugin: false,
            };
            self.find(&written, None);
        }
    }

    fn cluster_of(&self, spec: Option<&AppDefinition>) -> String {
        let Some(spec) = spec else {
            return IN_CLUSTER.to_owned();
        };
        let destination = &spec.application.spec.destination;
        self.known
            .clusters
            .destination(&spec.argocd_cluster, destination)
    }

    fn add(
        &mut self,
        name: &str,
        spec: Option<AppDefinition>,
        parent: Parent,
        render: Arc<Render>,
    ) {
        let cluster = self.cluster_of(spec.as_ref());
        self.tree.has_all_apps &= !render.may_hide_apps();
        let id = self.tree.apps.push(RepoApp {
            key: spec
                .as_ref()
                .map_or_else(|| AppKey::new("", name), |spec| spec.key().clone()),
            environment: 0,
            name: name.to_owned(),
            takes: spec.as_ref().and_then(|spec| spec.declared.takes),
            spec,
            parent,
            cluster: cluster.clone(),
            render: Arc::clone(&render),
        });
        for child in &render.contents.children {
            let namespace = render.contents.objects[child.id].namespace.as_deref();
            // An Application is for the Argo CD of the cluster that it is applied to.
            let written = Written {
                object: &child.object,
                namespace: namespace.unwrap_or_default(),
                argocd_cluster: &cluster,
                declared: &child.declared,
                through_plugin: child.through_plugin,
            };
            self.find(&written, Some((id, child.id)));
        }
    }

    fn find(&mut self, written: &Written, parent: Parent) {
        if !is_set(written.object) {
            return self.queue(written.application(), parent);
        }
        if self.is_full(parent)
            || !self
                .seen_sets
                .insert((written.argocd_cluster.to_owned(), written.key()))
        {
            return;
        }
        let generated = written.expand(
            self.known.clusters.of(written.argocd_cluster),
            self.checkouts,
        );
        self.tree.has_all_apps &= generated.is_whole;
        self.tree.touched.extend(generated.touched);
        for finding in generated.findings {
            self.report(parent, finding.about(written.key().to_set_key(), None));
        }
        for spec in generated.specs {
            self.queue(spec, parent);
        }
    }

    fn queue(&mut self, spec: AppDefinition, parent: Parent) {
        if self.is_full(parent) {
            return;
        }
        let set = spec.set.as_ref().map(|set| set.name_or_prefix().to_owned());
        match self
            .seen_apps
            .entry((spec.argocd_cluster.clone(), spec.key().clone()))
        {
            Entry::Vacant(entry) => {
                entry.insert(set);
            }
            Entry::Occupied(entry) => {
                // Two manifests of one Application are a shared object like any other.
                let finding = generated_twice(&spec, entry.get().as_deref(), set.as_deref());
                if let Some(finding) = finding.filter(|_| !self.is_own_root(&spec, parent)) {
                    self.report(parent, finding);
                }
                return;
            }
        }
        if self.is_nested_too_deep(&spec, parent) {
            let limit = limits::NESTED_ALIKE;
            let message = format!(
                "{} is nested in more than the limit of {limit} apps with the same source",
                spec.key().name
            );
            let finding = Finding::error(Code::Limit, message).at(spec.written().span());
            return self.report(
                parent,
                finding.help("give the Application that holds itself a fixed name"),
            );
        }
        self.found.push((spec, parent));
    }

    /// Whether an app is the very root that it comes from, which then manages itself.
    fn is_own_root(&self, spec: &AppDefinition, parent: Parent) -> bool {
        let Some((parent, _)) = parent else {
            return false;
        };
        let root = self.tree.ancestors(parent).last().unwrap_or(parent);
        let root = self.tree.apps[root].spec.as_ref();
        root.is_some_and(|it| it.key() == spec.key() && sources(it) == sources(spec))
    }

    /// Whether the limit of apps is reached. That is reported the first time.
    fn is_full(&mut self, parent: Parent) -> bool {
        if self.seen_apps.len() < self.most_apps {
            return false;
        }
        let message = format!(
            "the roots lead to more than the limit of {} apps",
            self.most_apps
        );
        if !std::mem::replace(&mut self.tree.has_too_many_apps, true) {
            let finding = Finding::error(Code::Limit, message);
            self.report(parent, finding.help("check one cluster's root at a time"));
        }
        true
    }

    fn is_nested_too_deep(&self, spec: &AppDefinition, parent: Parent) -> bool {
        let Some((parent, _)) = parent else {
            return false;
        };
        let line: Vec<AppId> = std::iter::once(parent)
            .chain(self.tree.ancestors(parent))
            .collect();
        if line.len() < limits::NESTED_ALIKE {
            return false;
        }
        let own = sources(spec);
        let specs = line
            .iter()
            .filter_map(|&id| self.tree.apps[id].spec.as_ref());
        specs.filter(|other| sources(other) == own).count() >= limits::NESTED_ALIKE
    }

    fn report(&mut self, parent: Parent, finding: Finding) {
        self.tree
            .findings
            .push((parent.map(|(app, _)| app), finding));
    }
}

pub fn sources(spec: &AppDefinition) -> Vec<[Option<&str>; 3]> {
    let sources = spec.application.spec.rendered_sources().iter();
    sources
        .map(|it| [it.repo_url(), it.path(), it.chart()])
        .collect()
}

fn generated_twice(
    spec: &AppDefinition,
    first_set: Option<&str>,
    second_set: Option<&str>,
) -> Option<Finding> {
    let owner = |set: Option<&str>| {
        set.map_or("a manifest".to_owned(), |set| {
            format!("ApplicationSet/{set}")
        })
    };
    first_set.or(second_set)?;
    let (first, second) = (owner(first_set), owner(second_set));
    let message = format!(
        "{first} and {second} both make Application/{}",
        spec.key().name
    );
    let finding = Finding::warning(Code::SharedObject, message).at(spec.written().span());
    let help = "give each its own name, or exclude it from a generator";
    Some(finding.help(help).about(spec.key().to_object_key(), None))
}
