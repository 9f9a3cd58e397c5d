//! Takes what is kept out of an outcome.

use std::collections::HashMap;
use std::sync::Arc;

use super::model::{Child, Contents, GateWait, ObjectId, ObjectSummary, OwnFinding, Wave};
use super::offers;
use crate::app::matching::OpenNeed;
use crate::app::plan::{steps, time};
use crate::app::{App, Outcome, Resource};
use crate::declare::dialect;
use crate::declare::key::Key;
use crate::finding::Finding;
use crate::graph::{ByItem, ItemId, Reason};
use crate::k8s::kind::Kind;
use crate::k8s::kinds::KindId;
use crate::k8s::manifest::Object;
use crate::k8s::well_known::SECRET;
use crate::limits;
use crate::sets::Cluster;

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
            None => steps::of(app, &app.by_item(|resource| resource.wave)),
        };
        let durations = time::durations(app);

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
            wave,
            is_hook: resource.is_hook,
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
                wave,
                is_hook: true,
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
            summary.provides = offers::provisions(resource, runs_workloads);
            summary.installed_crds = installed.map(|crd| crd.value.clone()).collect();
            summary.labels = offers::operator_labels(resource);
            self.contents
                .defined_kinds
                .extend(Kind::defined_by(&resource.object));
            if resource.is(&SECRET) {
                let cluster = Cluster::from_secret(resource.object.root());
                self.contents.clusters.extend(cluster);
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
