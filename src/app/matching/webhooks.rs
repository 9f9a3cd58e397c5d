//! Admission webhooks. A configuration goes with its backend, and what it guards comes no sooner.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::backends::Backends;
use super::matches::{Matches, Providers, SetId};
use crate::app::catalog::Catalog;
use crate::app::resource::Resource;
use crate::argocd::phase::Phase;
use crate::graph::ItemId;
use crate::k8s::kinds::KindId;
use crate::k8s::labels::{self, LabelIndex};
use crate::k8s::selector::Selector;
use crate::k8s::webhook::{Webhook, WebhookConfiguration};
use crate::k8s::well_known::{JOB, NAMESPACE, SERVICE};
use crate::rules::{BuiltIn, IfBroken, Provision, RuleSet};

pub fn add(catalog: &Catalog, rules: &RuleSet, backends: &mut Backends, matches: &mut Matches) {
    let mut webhooks = Webhooks {
        catalog,
        rules,
        matches,
        guardable: guardable_kinds(catalog),
        guards: BTreeMap::new(),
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
    for (kind, guards) in std::mem::take(&mut webhooks.guards) {
        webhooks.add_guarded(kind, guards);
    }
}

struct Webhooks<'a> {
    catalog: &'a Catalog,
    rules: &'a RuleSet,
    matches: &'a mut Matches,
    /// By API group, and all under `*`.
    guardable: HashMap<&'a str, Vec<KindId>>,
    guards: BTreeMap<KindId, Guards<'a>>,
}

/// The guards of one kind, in the order in which they were found.
#[derive(Default)]
struct Guards<'a> {
    list: Vec<Guard<'a>>,
    by_selectors: HashMap<(&'a Selector, &'a Selector), usize>,
}

/// The fail-closed webhooks that share a kind and selectors.
struct Guard<'a> {
    /// The first of them.
    webhook: &'a Webhook,
    configurations: Vec<ItemId>,
    backends: Vec<SetId>,
}

impl<'a> Guards<'a> {
    fn of(&mut self, webhook: &'a Webhook) -> &mut Guard<'a> {
        let selectors = (&webhook.object_selector, &webhook.namespace_selector);
        let position = *self.by_selectors.entry(selectors).or_insert_with(|| {
            self.list.push(Guard {
                webhook,
                configurations: Vec::new(),
                backends: Vec::new(),
            });
            self.list.len() - 1
        });
        &mut self.list[position]
    }
}

impl<'a> Webhooks<'a> {
    /// A configuration that gets its `caBundle` only from a PostSync Job rejects all that it
    /// matches until then, so it comes after those objects.
    fn add_late(&mut self, id: ItemId, configuration: &WebhookConfiguration) {
        self.matches.late.push(id);
        for webhook in &configuration.webhooks {
            let kinds = self.guarded_kinds(webhook);
            let objects = kinds
                .into_iter()
                .flat_map(|kind| self.catalog.index.of_kind(kind));
            if let Some(set) = self.matches.add_set(objects.copied().collect()) {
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
            let Some(service) = service else {
                continue;
            };
            let workloads = backends.of(service, self.matches);
            for workload in workloads
                .map(|set| self.matches.sets[set].clone())
                .unwrap_or_default()
            {
                let rule = &self.rules[BuiltIn::WebhookPatch];
                self.matches
                    .add(workload, Providers::One(id), rule, IfBroken::Harmless);
            }
            for kind in self.guarded_kinds(webhook) {
                let guard = self.guards.entry(kind).or_default().of(webhook);
                guard.configurations.push(id);
                guard.backends.extend(workloads);
            }
        }
    }

    fn add_guarded(&mut self, kind: KindId, guards: Guards) {
        let catalog = self.catalog;
        let mut objects = LabelIndex::default();
        for &id in catalog.index.of_kind(kind) {
            objects.add(
                id,
                labels::pairs(catalog[id].object.metadata().get("labels")),
            );
        }
        let place = |id: ItemId| (catalog[id].phases.first(), catalog[id].tier);
        for guard in guards.list {
            let workloads = guard
                .backends
                .iter()
                .flat_map(|&set| &self.matches.sets[set]);
            let Some(workloads) = self.matches.add_set(workloads.copied().collect()) else {
                continue;
            };
            let first_configuration = guard.configurations.iter().map(|&id| place(id)).min();
            for id in objects.select(&guard.webhook.object_selector).ids {
                if !is_in_selected_namespace(catalog, &catalog[id], guard.webhook) {
                    continue;
                }
                // An object that is applied ahead of the configuration never meets the webhook.
                let if_broken = IfBroken::warn_if(first_configuration <= Some(place(id)));
                let rule = &self.rules[BuiltIn::Webhook];
                self.matches
                    .add(id, Providers::Set(workloads), rule, if_broken);
            }
        }
    }

    /// The kinds of this app whose objects can't be applied while a webhook's backend is down.
    fn guarded_kinds(&self, webhook: &Webhook) -> Vec<KindId> {
        if !webhook.fails_closed {
            return Vec::new();
        }
        let mut kinds = Vec::new();
        for rule in &webhook.rules {
            let candidates = rule
                .groups
                .iter()
                .filter_map(|group| self.guardable.get(group.as_str()));
            for &kind in candidates.flatten() {
                let plural = &self.catalog.kinds[kind].plural;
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

fn is_in_selected_namespace(catalog: &Catalog, resource: &Resource, webhook: &Webhook) -> bool {
    let Some(namespace) = resource.namespace.as_deref() else {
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

fn named_by_post_sync_jobs(catalog: &Catalog) -> HashSet<&str> {
    let mut names = HashSet::new();
    for job in catalog.of_kind(&JOB).map(|id| &catalog[id]) {
        for provision in &job.profile.provides {
            if let Provision::CommandWords(words) = provision
                && job.phases.contains(Phase::PostSync)
            {
                names.extend(words.iter().map(String::as_str));
            }
        }
    }
    names
}
