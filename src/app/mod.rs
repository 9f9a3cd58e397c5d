//! The objects of one render as Argo CD will see them, with what each declares.

pub mod declared;
pub mod index;
pub mod keys;
pub mod labels;
mod lint;
pub mod missing;
mod overrides;
pub mod pod;
pub mod reference;
pub mod resolve;
mod resource;
pub mod selector;
pub mod wait;

use std::collections::HashMap;

pub use crate::source::Renames;
pub use resource::{Id, Resource};

use crate::argocd::kinds::{KindId, Kinds};
use crate::finding::{Code, Finding, Severity};
use crate::k8s::manifest::Object;
use crate::limits;
use crate::settings::{AppSettings, ExistingWaves, Infer, MissingRefs, Schedule};
use index::{Index, Naming};

pub struct App {
    /// Sorted by kind, namespace and name, so that nothing depends on the order of documents. Gates come last.
    pub resources: Vec<Resource>,
    pub gates: Vec<wait::Gate>,
    pub kinds: Kinds,
    pub index: Index,
    pub renames: Renames,
    pub settings: AppSettings,
}

impl App {
    pub fn new(
        objects: Vec<Object>,
        renames: Renames,
        settings: AppSettings,
        findings: &mut Vec<Finding>,
    ) -> Self {
        let mut kinds = Kinds::new(&objects);
        let (gates, objects): (Vec<_>, Vec<_>) = objects.into_iter().partition(keys::is_gate);
        let all = objects
            .into_iter()
            .map(|object| Resource::new(object, &mut kinds, &settings))
            .collect();
        let mut resources = distinct(all);
        label(&mut resources);
        let mut items = 0;
        for (id, resource) in resources.iter_mut().enumerate() {
            if items > limits::DECLARED_ITEMS {
                break;
            }
            resource.declared = declared::read(resource, &settings, findings);
            items += resource.declared.items();
            lint::check(id, resource, findings);
        }
        let index = Index::new(&resources);
        let mut app = Self {
            resources,
            gates: Vec::new(),
            kinds,
            index,
            renames,
            settings,
        };
        overrides::apply(&mut app, &mut items, findings);
        if items > limits::DECLARED_ITEMS {
            let message = format!(
                "the app declares more than the limit of {} references",
                limits::DECLARED_ITEMS
            );
            findings.push(Finding::error(Code::Limit, message).help("use globs or selectors"));
            app.resources
                .iter_mut()
                .for_each(|resource| resource.declared = declared::Declared::default());
        }
        app.resources
            .iter_mut()
            .for_each(|resource| findings.extend(resource.move_to_declared_phase()));
        app.add_gates(gates);
        app
    }

    /// Takes in the objects of gates. Each gate is one resource: its Job, followed by its account and rights.
    pub fn add_gates(&mut self, mut objects: Vec<Object>) {
        objects.sort_by_cached_key(|object| {
            (object.name_or_prefix().to_owned(), object.kind() != "Job")
        });
        for gate in objects.chunk_by(|one, other| one.name_or_prefix() == other.name_or_prefix()) {
            let job = Resource::new(gate[0].clone(), &mut self.kinds, &self.settings);
            self.resources.push(Resource {
                followers: gate[1..].to_vec(),
                is_gate: true,
                ..job
            });
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Id, &Resource)> {
        self.resources.iter().enumerate()
    }

    /// The object that another one names in a field. The namespace plays no part for a cluster-scoped kind.
    pub fn find(&self, group: &str, kind: &str, namespace: &str, name: &str) -> Option<Id> {
        self.find_by(namespace, name, |one| {
            one.naming == Naming::Own && self[one.id].is(group, kind)
        })
    }

    /// The object that produces a Secret.
    pub fn producer(&self, namespace: &str, secret: &str) -> Option<Id> {
        self.find_by(namespace, secret, |one| one.naming == Naming::Product)
    }

    /// The CRD of a kind, if it is in this app.
    pub fn crd(&self, kind: KindId) -> Option<Id> {
        let kind = Some(&self.kinds[kind])
            .filter(|kind| kind.is_certain && crate::argocd::kinds::is_custom(&kind.group))?;
        self.find(
            "apiextensions.k8s.io",
            "CustomResourceDefinition",
            "",
            &kind.resource(),
        )
    }

    fn find_by(
        &self,
        namespace: &str,
        name: &str,
        fits: impl Fn(&index::Name) -> bool,
    ) -> Option<Id> {
        let namespace = if namespace.is_empty() {
            self.destination()
        } else {
            namespace
        };
        // Without a destination, an object that names no namespace may be in any.
        [Some(namespace), None, Some("")]
            .into_iter()
            .find_map(|namespace| {
                self.index
                    .within(namespace, name)
                    .take_while(|one| one.name == name)
                    .find(|one| fits(one))
                    .map(|one| one.id)
            })
    }

    pub fn of_kind(&self, group: &str, kind: &str) -> &[Id] {
        self.kinds
            .find(group, kind)
            .map_or(&[], |kind| self.index.of_kind(kind))
    }

    /// The app's destination namespace, or nothing where it is not known.
    pub fn destination(&self) -> &str {
        self.settings
            .context
            .namespace
            .as_deref()
            .unwrap_or_default()
    }

    /// Whether the user asked for an order. If not, the manifests come out as they went in.
    pub fn is_ordered(&self) -> bool {
        let settings = &self.settings;
        settings.order.infer == Infer::Full
            || settings.order.existing_waves == ExistingWaves::Replace
            || settings.order.schedule == Schedule::Fastest
            || !settings.gates.wait_for.is_empty()
            || self
                .resources
                .iter()
                .any(|resource| resource.declared.orders())
    }

    /// A finding about something that matches nothing, as grave as `missing-refs` makes it.
    pub fn missing(&self, code: Code, message: String) -> Finding {
        let lenient = self.settings.order.missing_refs == MissingRefs::Warn;
        Finding::new(
            if lenient {
                Severity::Warning
            } else {
                Severity::Error
            },
            code,
            message,
        )
    }
}

impl std::ops::Index<Id> for App {
    type Output = Resource;

    fn index(&self, id: Id) -> &Resource {
        &self.resources[id]
    }
}

/// Sorts the resources, and makes earlier copies of an object followers of the last, which is the one that counts.
fn distinct(mut resources: Vec<Resource>) -> Vec<Resource> {
    fn key(one: &Resource) -> (&str, &str, Option<&str>, &str, Option<&str>) {
        (
            &one.kind,
            &one.group,
            one.namespace.as_deref(),
            &one.first_name,
            one.object.name(),
        )
    }
    resources.reverse();
    resources.sort_by(|one, other| key(one).cmp(&key(other)));
    resources.dedup_by(|earlier, last| {
        let same = last.object.name().is_some() && key(earlier) == key(last);
        if same {
            last.followers.push(earlier.object.clone());
        }
        same
    });
    for namesakes in resources
        .chunk_by_mut(|one, other| key(one) == key(other))
        .filter(|run| run.len() > 1)
    {
        namesakes.sort_by_cached_key(|resource| resource.object.root().to_json().to_string());
    }
    resources
}

/// Adds the group or the namespace to each label that would otherwise fit several objects.
fn label(resources: &mut [Resource]) {
    let mut namesakes: HashMap<String, Vec<Id>> = HashMap::new();
    resources
        .iter()
        .enumerate()
        .for_each(|(id, one)| namesakes.entry(one.label.clone()).or_default().push(id));
    for ids in namesakes.values().filter(|ids| ids.len() > 1) {
        let groups = ids
            .iter()
            .any(|&id| resources[id].group != resources[ids[0]].group);
        let namespaces = ids
            .iter()
            .any(|&id| resources[id].namespace != resources[ids[0]].namespace);
        for &id in ids {
            let one = &mut resources[id];
            let group = if groups && !one.group.is_empty() {
                format!(".{}", one.group)
            } else {
                String::new()
            };
            let namespace = if namespaces && !one.scope().is_empty() {
                format!("/{}", one.scope())
            } else {
                String::new()
            };
            one.label = format!("{}{group}{namespace}/{}", one.kind, one.first_name);
        }
    }
}
