//! What is kept of a render: its objects by name, what they need from outside, and what they offer.
//! The manifests of thousands of apps would not fit in memory.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use index_vec::IndexVec;

use crate::app_deps::AppsFile;
use crate::appset::Cluster;
use crate::argocd::handling::Handling;
use crate::argocd::phase::Phase;
use crate::declare::declarations::Declarations;
use crate::declare::dialect;
use crate::declare::key::Key;
use crate::declare::reference::CrdName;
use crate::finding::{Code, Finding, ObjectKey, Span};
use crate::graph::{ByItem, ItemId, Origin, Reason};
use crate::k8s::kind::{CLUSTER_ROLE, Kind, KindId, KindRef, SECRET};
use crate::k8s::manifest::Object;
use crate::limits;
use crate::rules::{Package, PackageKind, Provision};
use crate::waves::catalog::Indexed;
use crate::waves::hazards::finalizers::FinalizerNeed;
use crate::waves::matching::OpenNeed;
use crate::waves::revision::Revision;
use crate::waves::{App, Outcome, Resource, plan};

index_vec::define_index_type! {
    /// An object among the [`Contents`] of one app.
    pub struct ObjectId = u32;
}

/// A phase and a wave within it. Waves sort in the order in which Argo CD runs them.
pub type Wave = (Phase, i64);

#[derive(Default)]
pub struct Contents {
    /// The objects that a successful sync applies.
    pub objects: IndexVec<ObjectId, ObjectSummary>,
    /// The kinds that its CRDs define.
    pub defined_kinds: Vec<Kind>,
    /// The needs that nothing in the same source meets.
    pub needs: Vec<OpenNeed<ObjectId>>,
    /// How many seconds each wave takes, not counting the Applications in it.
    pub waves: BTreeMap<Wave, u64>,
    pub gates: Vec<GateWait>,
    pub children: Vec<Child>,
    /// What the plugin turned into waves: an object, and a child that it is declared to follow.
    pub declared: Vec<(ObjectId, ObjectId, Arc<Origin>)>,
    pub clusters: Vec<Cluster>,
    /// The ConfigMaps of the apps. A namespace that is not known is empty.
    pub apps_files: Vec<(ObjectId, AppsFile)>,
    pub findings: Vec<OwnFinding>,
    pub finalizer_needs: Vec<FinalizerNeed<ObjectId>>,
    /// The versions of its objects, if the app is compared with another revision.
    pub revision: Option<Revision>,
}

pub struct ObjectSummary {
    pub kind: Arc<Kind>,
    /// `None` for a cluster-scoped object.
    pub namespace: Option<String>,
    /// Whether the object names its namespace, and doesn't just get the destination.
    pub names_namespace: bool,
    pub name: String,
    /// The last part of its `apiVersion`.
    pub version: Box<str>,
    /// The first wave in which it is applied.
    pub wave: Wave,
    pub is_hook: bool,
    pub handling: Handling,
    /// The codes of its `argocd-dag/allow`.
    pub allowed: Box<[Code]>,
    /// What it provides that an object of another app may need.
    pub provides: Box<[Provision]>,
    pub installed_crds: Box<[CrdName]>,
    /// Only the labels by which a custom resource may name another.
    pub labels: Box<[(String, String)]>,
}

impl ObjectSummary {
    pub fn key(&self) -> ObjectKey {
        ObjectKey {
            namespace: self.namespace.clone(),
            ..ObjectKey::new(&self.kind.group, &self.kind.kind, "", &self.name)
        }
    }

    pub fn is(&self, kind: &KindRef) -> bool {
        kind.matches(&self.kind.group, &self.kind.kind)
    }

    pub fn title(&self) -> String {
        format!("{}/{}", self.kind.kind, self.name)
    }
}

/// A gate that waits for something outside its app.
pub struct GateWait {
    pub wave: Wave,
    /// The resource type, as `plural.group`.
    pub resource: String,
    /// `None` for a cluster-scoped object.
    pub namespace: Option<String>,
    pub name: String,
    /// The item of `wait-for`, and where it is written.
    pub text: String,
    pub span: Option<Span>,
    pub waiter: Option<ObjectId>,
}

/// An Application or an ApplicationSet among the objects.
pub struct Child {
    pub id: ObjectId,
    pub object: Object,
    /// Its declarations, including those that the settings file adds.
    pub declared: Declarations,
    /// Whether its parent is rendered by the plugin, which moves `spec.dependsOn` to where the
    /// controller sees it.
    pub through_plugin: bool,
}

/// What `check` says of the app alone.
pub struct OwnFinding {
    pub finding: Finding,
    /// The titles of its objects.
    pub objects: Vec<String>,
}

/// Adds the objects of one source. `findings` are those of the outcome that are to be shown.
pub fn add_outcome(contents: &mut Contents, outcome: &Outcome, findings: Vec<Finding>) {
    let app = &outcome.app;
    let mut reader = Reader {
        contents,
        app,
        ids: app.by_item(|_| None),
        kinds: HashMap::new(),
    };
    reader.read_waves(outcome);
    reader.read_offers();
    reader.read_needs(outcome);
    reader.read_finalizer_needs(outcome);
    reader.read_gates();
    reader.read_children(outcome);
    reader.read_findings(findings);
}

struct Reader<'a> {
    contents: &'a mut Contents,
    app: &'a App,
    /// `None` for what is not applied.
    ids: ByItem<Option<ObjectId>>,
    kinds: HashMap<KindId, Arc<Kind>>,
}

impl<'a> Reader<'a> {
    fn kind(&mut self, id: KindId) -> Arc<Kind> {
        let kind = || Arc::new(self.app.catalog.kinds[id].clone());
        Arc::clone(self.kinds.entry(id).or_insert_with(kind))
    }

    /// The user's objects that are applied.
    fn applied(&self) -> Vec<(ObjectId, &'a Resource)> {
        let resources = self.app.catalog.iter();
        resources
            .filter_map(|(id, resource)| Some((self.ids[id]?, resource)))
            .collect()
    }

    /// Gives each object its id, in the order of the sync.
    fn read_waves(&mut self, outcome: &Outcome) {
        let app = self.app;
        let steps = match &outcome.plan {
            Some(plan) => plan.steps.clone(),
            None => plan::steps_of(app, &app.by_item(|resource| resource.wave)),
        };
        let durations = plan::durations(app);

        for step in steps {
            let wave: Wave = (step.phase, step.wave);
            let own = step.ids().filter(|&id| !app[id].is_app_or_set());
            let seconds = own.map(|id| durations[id]).max().unwrap_or(0);
            let longest = self.contents.waves.entry(wave).or_default();
            *longest = seconds.max(*longest);
            for id in step.ids() {
                if self.ids[id].is_none() {
                    self.add_object(id, wave);
                }
            }
        }
    }

    fn add_object(&mut self, id: ItemId, wave: Wave) {
        let resource = &self.app[id];
        let summary = ObjectSummary {
            kind: self.kind(resource.kind_id),
            namespace: resource.namespace.clone(),
            names_namespace: resource.object.metadata().text_at("namespace").is_some(),
            name: resource.name.clone(),
            version: resource.object.version().into(),
            wave,
            is_hook: resource.is_hook,
            handling: self.app.handling(resource),
            allowed: resource.declared.allow.as_slice().into(),
            provides: Box::default(),
            installed_crds: Box::default(),
            labels: Box::default(),
        };
        self.ids[id] = Some(self.contents.objects.push(summary));

        // A gate is one item, but its account and roles are applied too.
        let app = self.app;
        for object in app.gate(id).into_iter().flat_map(|gate| &gate.access) {
            let summary = ObjectSummary {
                kind: self.kind(app.catalog.kinds.of(object)),
                namespace: app.namespace_of(object).map(str::to_owned),
                names_namespace: object.metadata().text_at("namespace").is_some(),
                name: object.name_or_prefix().to_owned(),
                version: object.version().into(),
                wave,
                is_hook: true,
                handling: Handling::default(),
                allowed: Box::default(),
                provides: Box::default(),
                installed_crds: Box::default(),
                labels: Box::default(),
            };
            self.contents.objects.push(summary);
        }
    }

    fn read_offers(&mut self) {
        let applied = self.applied();
        let serves = |resource: &Resource| resource.pod.as_ref().is_some_and(|pod| pod.serves);
        let runs_workloads = applied.iter().any(|(_, resource)| serves(resource));
        for (id, resource) in applied {
            let summary = &mut self.contents.objects[id];
            let installed = resource.declared.installs_crds.iter();
            summary.provides = provisions(resource, runs_workloads);
            summary.installed_crds = installed.map(|crd| crd.value.clone()).collect();
            summary.labels = operator_labels(resource);
            self.contents
                .defined_kinds
                .extend(Kind::defined_by(&resource.object));
            if resource.is(&SECRET) {
                let cluster = Cluster::from_secret(resource.object.root());
                self.contents.clusters.extend(cluster);
            } else if AppsFile::is(&resource.key()) {
                let whole = Object::whole([&resource.object]).remove(0);
                let file = AppsFile::of_manifest(resource.scope(), whole.root());
                self.contents.apps_files.push((id, file));
            }
        }
    }

    /// Collects the open needs. Those of a child Application are left to that child's own app.
    fn read_needs(&mut self, outcome: &Outcome) {
        for OpenNeed {
            needer,
            need,
            config_map,
        } in outcome.open_needs()
        {
            if let Some(needer) = self.ids[needer].filter(|_| !self.app[needer].is_app_or_set()) {
                self.contents.needs.push(OpenNeed {
                    needer,
                    need,
                    config_map,
                });
            }
        }
    }

    fn read_finalizer_needs(&mut self, outcome: &Outcome) {
        for need in &outcome.finalizer_needs {
            if let (Some(object), Some(finalizer)) =
                (self.ids[need.object], self.ids[need.finalizer])
            {
                let need = FinalizerNeed { object, finalizer };
                self.contents.finalizer_needs.push(need);
            }
        }
    }

    fn read_gates(&mut self) {
        for gate in &self.app.gates {
            let (Some(demand), Some(id)) = (&gate.demand, self.ids[gate.id]) else {
                continue;
            };
            let target = &demand.target;
            if target.conditions == ["delete"] {
                continue;
            }
            self.contents.gates.push(GateWait {
                wave: self.contents.objects[id].wave,
                resource: target.resource.clone(),
                namespace: target.namespace.clone(),
                name: target.name.clone(),
                text: demand.text.clone(),
                span: demand.span.clone(),
                waiter: demand.waiters.first().and_then(|it| self.ids[it.id]),
            });
        }
    }

    fn read_children(&mut self, outcome: &Outcome) {
        let order = &self.app.settings.order;
        let mut children = self.applied();
        children.retain(|(_, resource)| resource.is_app_or_set());
        let objects = Object::whole(children.iter().map(|(_, resource)| &resource.object));
        for ((id, resource), object) in children.into_iter().zip(objects) {
            let mut declared = dialect::read(&object, "", &order.ignore_keys, &mut Vec::new());
            declared.takes = resource.declared.takes;
            declared.allow.clone_from(&resource.declared.allow);
            self.contents.children.push(Child {
                id,
                object,
                declared,
                through_plugin: !order.is_native,
            });
        }
        if !self.contents.children.is_empty() {
            self.read_declared(outcome);
        }
    }

    fn read_declared(&mut self, outcome: &Outcome) {
        let graph = &outcome.graph;
        for link in graph.links() {
            let (Reason::Declared(origin), Some(later)) = (link.reason, graph.item(link.later))
            else {
                continue;
            };
            let is_dependency = matches!(origin.key, Key::DependsOn | Key::DependsOnLabels);
            if !is_dependency || self.contents.declared.len() > limits::APP_NEEDS {
                continue;
            }
            for earlier in graph.members(link.earlier) {
                if let (Some(later), Some(child)) = (self.ids[later], self.ids[earlier])
                    && self.app[earlier].is_app_or_set()
                {
                    let declared = (later, child, Arc::clone(origin));
                    self.contents.declared.push(declared);
                }
            }
        }
    }

    fn read_findings(&mut self, findings: Vec<Finding>) {
        if findings.is_empty() {
            return;
        }
        let items = self.app.ids_by_key();
        for finding in findings {
            let mut objects = Vec::new();
            for item in finding.objects.iter().filter_map(|it| items.get(&it.key)) {
                objects.push(self.app[*item].label.clone());
            }
            objects.dedup();
            self.contents.findings.push(OwnFinding { finding, objects });
        }
    }
}

/// `app_runs_workloads` says whether the app can be the controller that one of its roles is for.
fn provisions(resource: &Resource, app_runs_workloads: bool) -> Box<[Provision]> {
    let mut kept = Vec::new();
    for provision in &resource.profile.provides {
        match provision {
            Provision::Product { .. }
            | Provision::Package(_)
            | Provision::StorageClass { .. }
            | Provision::Marks(_)
            | Provision::Addresses => kept.push(provision.clone()),
            Provision::Webhooks(all) if all.is_mutating => kept.push(provision.clone()),
            Provision::StatusRights(_) if app_runs_workloads && resource.is(&CLUSTER_ROLE) => {
                kept.push(provision.clone())
            }
            // A workload from a chart marks the app as holding that package. Within an app this
            // adds nothing, since an operator's chart holds the CRDs that it uses.
            Provision::Pods { .. } => {
                let chart = chart_name(resource)
                    .map(|name| Package::new(PackageKind::RenderedChart, &name));
                kept.extend(chart.map(Provision::Package));
            }
            _ => {}
        }
    }
    kept.into()
}

/// The labels of a custom resource that belong to its operator, such as `strimzi.io/cluster`.
fn operator_labels(resource: &Resource) -> Box<[(String, String)]> {
    if !resource.is_custom() || resource.is_app_or_set() {
        return Box::default();
    }
    let is_general = |key: &str| {
        !key.contains('/') || key.starts_with("helm.sh/") || key.contains("kubernetes.io/")
    };
    let labels = resource
        .labels()
        .into_iter()
        .filter(|(key, _)| !is_general(key));
    labels
        .map(|(key, value)| (key.to_owned(), value.to_owned()))
        .collect()
}

/// The chart's name from its label: `cilium` for `helm.sh/chart: cilium-1.16.0-rc.1`.
fn chart_name(resource: &Resource) -> Option<String> {
    let labels = resource.object.metadata().get("labels")?;
    let chart = labels.get("helm.sh/chart")?.text()?;
    let starts_version = |word: &&str| {
        let digits = word.trim_start_matches('v');
        digits.starts_with(|c: char| c.is_ascii_digit()) && digits.contains('.')
    };
    let words: Vec<&str> = chart
        .split('-')
        .take_while(|word| !starts_version(word))
        .collect();
    Some(words.join("-"))
}
