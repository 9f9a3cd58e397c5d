//! Admission webhooks. A configuration goes with its backend, and what it guards comes no sooner.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::backends::Backends;
use super::guards::{self, Guarded, Guards};
use super::matches::{Matches, Providers, SetId};
use crate::app::catalog::Catalog;
use crate::app::resource::Resource;
use crate::argocd::phase::Phase;
use crate::graph::ItemId;
use crate::k8s::kinds::KindId;
use crate::k8s::labels::{self, LabelIndex};
use crate::k8s::webhook::{Webhook, WebhookConfiguration};
use crate::k8s::well_known::{JOB, SERVICE};
use crate::rules::{BuiltIn, IfBroken, Provision, RuleSet};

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
        effort: guards::EFFORT,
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
                    labels::pairs(catalog[id].object.metadata().get("labels")),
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
                    labels::pairs(pod.template(&resource.object).at("metadata.labels")),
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
