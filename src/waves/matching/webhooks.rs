//! Admission webhooks. A configuration goes with its backend, and what it guards comes no sooner.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::matches::{Matches, Providers, SetId};
use super::services::Backends;
use crate::argocd::phase::Phase;
use crate::graph::ItemId;
use crate::k8s::kind::{JOB, KindId, NAMESPACE, SERVICE};
use crate::k8s::rbac::{Webhook, WebhookConfiguration};
use crate::k8s::selector::{self, LabelIndex, Selector};
use crate::rules::{BuiltIn, IfBroken, Provision, RuleSet};
use crate::waves::catalog::Catalog;
use crate::waves::resource::Resource;

pub fn add(catalog: &Catalog, rules: &RuleSet, backends: &mut Backends, matches: &mut Matches) {
    let mut webhooks = Webhooks {
        catalog,
        rules,
        matches,
        guardable: guardable_kinds(catalog),
        guards: BTreeMap::new(),
        pod_guards: Guards::default(),
        served_by: BTreeMap::new(),
        objects_of_kinds: HashMap::new(),
        effort: EFFORT,
    };
    let patched = named_by_post_sync_jobs(catalog);
    for (id, resource) in catalog.iter().filter(|(_, resource)| resource.is_applied()) {
        for provision in &resource.profile.provides {
            let Provision::Webhooks(configuration) = provision else {
                continue;
            };
            if !configuration.has_ca && patched.contains(resource.name.as_str()) {
                webhooks.add_late(id, configuration);
            } else {
                webhooks.add_served(id, configuration, backends);
            }
        }
    }
    webhooks.add_patchers();
    webhooks.add_guarded_objects();
    webhooks.add_guarded_pods();
}

struct Webhooks<'a> {
    catalog: &'a Catalog,
    rules: &'a RuleSet,
    matches: &'a mut Matches,
    /// The kinds that a webhook may guard, by API group. `*` has them all.
    guardable: HashMap<&'a str, Vec<KindId>>,
    guards: BTreeMap<KindId, Guards<'a>>,
    pod_guards: Guards<'a>,
    /// The configurations that each set of backends serves.
    served_by: BTreeMap<SetId, Vec<ItemId>>,
    objects_of_kinds: HashMap<Vec<KindId>, Option<SetId>>,
    effort: usize,
}

impl<'a> Webhooks<'a> {
    /// A configuration that gets its `caBundle` only from a PostSync Job rejects all that it
    /// matches until then, so it comes after those objects.
    fn add_late(&mut self, id: ItemId, configuration: &WebhookConfiguration) {
        self.matches.late.push(id);
        for webhook in &configuration.webhooks {
            let entry =
                self.objects_of_kinds
                    .entry(guarded_kinds(self.catalog, &self.guardable, webhook));
            let objects = *entry.or_insert_with_key(|kinds| {
                let objects = kinds
                    .iter()
                    .flat_map(|&kind| self.catalog.index.of_kind(kind));
                self.matches.add_set(objects.copied().collect())
            });
            if let Some(set) = objects {
                let rule = &self.rules[BuiltIn::LateCa];
                self.matches
                    .add(id, Providers::Set(set), rule, IfBroken::Harmless);
            }
        }
    }

    fn add_served(
        &mut self,
        id: ItemId,
        configuration: &'a WebhookConfiguration,
        backends: &mut Backends,
    ) {
        for webhook in &configuration.webhooks {
            let service = webhook.service.as_ref().and_then(|service| {
                self.catalog
                    .find(&SERVICE, &service.namespace, &service.name)
            });
            let workloads = service.and_then(|service| backends.of(service, self.matches));
            if webhook.matches_pods() && (webhook.fails_closed || configuration.is_mutating) {
                self.pod_guards.add(webhook, id, workloads);
            }
            if service.is_none() {
                continue;
            }
            if let Some(set) = workloads {
                self.served_by.entry(set).or_default().push(id);
            }
            for kind in guarded_kinds(self.catalog, &self.guardable, webhook) {
                self.guards
                    .entry(kind)
                    .or_default()
                    .add(webhook, id, workloads);
            }
        }
    }

    fn add_patchers(&mut self) {
        let rule = &self.rules[BuiltIn::WebhookPatch];
        for (backends, configurations) in std::mem::take(&mut self.served_by) {
            let Some(configurations) = self.matches.add_set(configurations) else {
                continue;
            };
            for workload in self.matches.sets[backends].clone() {
                self.matches.add(
                    workload,
                    Providers::Set(configurations),
                    rule,
                    IfBroken::Harmless,
                );
            }
        }
    }

    fn add_guarded_objects(&mut self) {
        let (catalog, rule) = (self.catalog, &self.rules[BuiltIn::Webhook]);
        for (kind, guards) in std::mem::take(&mut self.guards) {
            let mut objects = LabelIndex::default();
            for &id in catalog.index.of_kind(kind) {
                objects.add(
                    id,
                    selector::pairs(catalog[id].object.metadata().get("labels")),
                );
            }
            for Guarded {
                guard,
                objects,
                is_exact,
            } in guards.select(catalog, &objects, &mut self.effort)
            {
                let Some(workloads) = self.matches.union(guard.backends) else {
                    continue;
                };
                // An object that is applied ahead of the configuration never meets the webhook.
                let first = guard
                    .configurations
                    .iter()
                    .map(|&id| catalog[id].written_place())
                    .min();
                for id in objects {
                    let meets_it = is_exact && first <= Some(catalog[id].written_place());
                    self.matches.add(
                        id,
                        Providers::Set(workloads),
                        rule,
                        IfBroken::warn_if(meets_it),
                    );
                }
            }
        }
    }

    /// The configuration is not before its backend, so to follow it is to follow both.
    fn add_guarded_pods(&mut self) {
        let (catalog, rule) = (self.catalog, &self.rules[BuiltIn::PodWebhook]);
        let guards = std::mem::take(&mut self.pod_guards);
        if guards.is_empty() {
            return;
        }
        let mut pods = LabelIndex::default();
        for (id, resource) in catalog.iter() {
            if let Some(pod) = resource.pod.as_ref().filter(|pod| pod.starts) {
                pods.add(
                    id,
                    selector::pairs(pod.template(&resource.object).at("metadata.labels")),
                );
            }
        }
        for Guarded {
            guard,
            objects,
            is_exact,
        } in guards.select(catalog, &pods, &mut self.effort)
        {
            let Some(configurations) = self.matches.add_set(guard.configurations) else {
                continue;
            };
            for id in objects {
                let if_broken = IfBroken::warn_if(is_exact && needs_injection(&catalog[id]));
                self.matches
                    .add(id, Providers::Set(configurations), rule, if_broken);
            }
        }
    }
}

/// Istio's gateways have the image `auto`, which only its webhook replaces.
fn needs_injection(resource: &Resource) -> bool {
    let templates = resource
        .pod
        .iter()
        .map(|pod| pod.template(&resource.object));
    let mut images = templates.flat_map(|template| template.all("spec.containers.image"));
    images.any(|image| image.text() == Some("auto"))
}

/// The kinds of this app whose objects can't be applied while a webhook's backend is down.
fn guarded_kinds(
    catalog: &Catalog,
    guardable: &HashMap<&str, Vec<KindId>>,
    webhook: &Webhook,
) -> Vec<KindId> {
    if !webhook.fails_closed {
        return Vec::new();
    }
    let mut kinds = Vec::new();
    for rule in &webhook.rules {
        let candidates = rule
            .groups
            .iter()
            .filter_map(|group| guardable.get(group.as_str()));
        for &kind in candidates.flatten() {
            let plural = &catalog.kinds[kind].plural;
            if rule
                .resources
                .iter()
                .any(|name| name == "*" || name == "*/*" || name == plural)
            {
                kinds.push(kind);
            }
        }
    }
    kinds.sort_unstable();
    kinds.dedup();
    kinds
}

/// Custom resources and Ingresses. To guard other kinds would order a webhook's own backend.
fn guardable_kinds(catalog: &Catalog) -> HashMap<&str, Vec<KindId>> {
    let mut by_group: HashMap<&str, Vec<KindId>> = HashMap::new();
    for (id, kind) in catalog.kinds.iter() {
        if !catalog.index.of_kind(id).is_empty() && (kind.is_custom() || kind.kind == "Ingress") {
            by_group.entry("*").or_default().push(id);
            by_group.entry(&kind.group).or_default().push(id);
        }
    }
    by_group
}

fn named_by_post_sync_jobs(catalog: &Catalog) -> HashSet<&str> {
    let mut names = HashSet::new();
    for job in catalog.of_kind(&JOB).map(|id| &catalog[id]) {
        if job.phases.contains(Phase::PostSync) {
            names.extend(job.profile.command_words().iter().map(String::as_str));
        }
    }
    names
}

/// How many objects selectors may be compared with, over the whole app.
const EFFORT: usize = 500_000;

/// The webhooks for one sort of object, in the order in which they were found.
#[derive(Default)]
struct Guards<'a> {
    list: Vec<(&'a Webhook, Guard)>,
    by_selectors: HashMap<(&'a Selector, &'a Selector), usize>,
}

/// Webhooks that have the same selectors.
#[derive(Default)]
pub struct Guard {
    pub configurations: Vec<ItemId>,
    pub backends: Vec<SetId>,
}

struct Guarded {
    pub guard: Guard,
    pub objects: Vec<ItemId>,
    /// Whether its selectors were tried. If not, it is taken to select everything.
    pub is_exact: bool,
}

impl<'a> Guards<'a> {
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn add(&mut self, webhook: &'a Webhook, configuration: ItemId, backends: Option<SetId>) {
        let selectors = (&webhook.object_selector, &webhook.namespace_selector);
        let position = *self.by_selectors.entry(selectors).or_insert_with(|| {
            self.list.push((webhook, Guard::default()));
            self.list.len() - 1
        });
        let (_, guard) = &mut self.list[position];
        guard.configurations.push(configuration);
        guard.backends.extend(backends);
    }

    /// The objects that each guard selects. Once the effort is spent, the remaining guards are
    /// merged into one.
    pub fn select(
        self,
        catalog: &Catalog,
        objects: &LabelIndex<ItemId>,
        effort: &mut usize,
    ) -> Vec<Guarded> {
        let mut guarded = Vec::new();
        let mut rest = Guard::default();
        for (webhook, guard) in self.list {
            if *effort == 0 {
                rest.configurations.extend(guard.configurations);
                rest.backends.extend(guard.backends);
                continue;
            }
            let mut selection = objects.select(&webhook.object_selector);
            *effort = effort.saturating_sub(selection.comparisons);
            selection
                .ids
                .retain(|&id| is_in_selected_namespace(catalog, id, webhook));
            guarded.push(Guarded {
                guard,
                objects: selection.ids,
                is_exact: true,
            });
        }
        if !rest.configurations.is_empty() {
            let objects = objects.select(&Selector::default()).ids;
            guarded.push(Guarded {
                guard: rest,
                objects,
                is_exact: false,
            });
        }
        guarded
    }
}

fn is_in_selected_namespace(catalog: &Catalog, id: ItemId, webhook: &Webhook) -> bool {
    let Some(namespace) = catalog[id].namespace.as_deref() else {
        return true;
    };
    webhook.namespace_selector.matches(|key| {
        if key == "kubernetes.io/metadata.name" {
            return Some(namespace);
        }
        let object = &catalog[catalog.find(&NAMESPACE, "", namespace)?].object;
        object.metadata().get("labels")?.get(key)?.text()
    })
}
