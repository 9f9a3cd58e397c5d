//! Admission webhooks. A configuration goes with its backend, and what it guards comes no sooner.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::services::Backends;
use super::{IfBroken, Inference, rule};
use crate::app::selector::Selector;
use crate::app::{App, Id, pod};
use crate::argocd::kinds::KindId;
use crate::argocd::phase::Phase;
use crate::graph::group::Group;
use crate::yaml::Value;

/// The fail-closed webhooks that share a kind and selectors.
struct Guard {
    objects: Selector,
    namespaces: Selector,
    configurations: Vec<Id>,
    workloads: Vec<Id>,
}

pub fn add(inference: &mut Inference, backends: &mut Backends) {
    let app = inference.app;
    let kinds = [
        "MutatingWebhookConfiguration",
        "ValidatingWebhookConfiguration",
    ];
    let patched = named_by_post_sync_jobs(app);
    let mut guarded: HashMap<&str, Vec<KindId>> = HashMap::new();
    for (id, kind) in app.kinds.iter().enumerate() {
        if app
            .index
            .of_kind(id)
            .first()
            .is_some_and(|&one| app[one].is_custom() || kind.kind == "Ingress")
        {
            ["*", &kind.group]
                .into_iter()
                .for_each(|group| guarded.entry(group).or_default().push(id));
        }
    }
    let mut guards: BTreeMap<KindId, Vec<Guard>> = BTreeMap::new();
    for &id in kinds
        .iter()
        .flat_map(|kind| app.of_kind("admissionregistration.k8s.io", kind))
        .filter(|&&id| app[id].is_applied())
    {
        let webhooks = app[id].object.root().all("webhooks");
        let has_ca = webhooks
            .iter()
            .any(|webhook| webhook.text_at("clientConfig.caBundle").is_some())
            || app[id]
                .object
                .annotations()
                .iter()
                .any(|entry| entry.name().contains("/inject-"));
        let is_late = !has_ca && patched.contains(app[id].name.as_str());
        inference.doubtful.extend(is_late.then_some(id));
        for webhook in webhooks {
            let fails_closed = webhook.text_at("failurePolicy") != Some("Ignore");
            let matched = if fails_closed {
                matched_kinds(app, webhook, &guarded)
            } else {
                Vec::new()
            };
            let service = webhook.at("clientConfig.service").and_then(|service| {
                app.find(
                    "",
                    "Service",
                    service.text_at("namespace").unwrap_or_default(),
                    service.text_at("name")?,
                )
            });
            if is_late {
                let objects = matched
                    .iter()
                    .flat_map(|&kind| app.index.of_kind(kind))
                    .copied()
                    .collect();
                inference.follow(
                    rule("late-ca"),
                    id,
                    &mut Group::new(app, objects),
                    IfBroken::Harmless,
                );
            }
            let Some(service) = service else { continue };
            let workloads = backends.of(service);
            inference.follow_one(
                rule("webhook-backend"),
                id,
                Some(service),
                IfBroken::warn_if(fails_closed),
            );
            inference.follow(
                rule("webhook-backend"),
                id,
                workloads,
                IfBroken::warn_if(fails_closed),
            );
            for &workload in workloads.members.iter().filter(|_| !is_late) {
                inference.follow_one(
                    rule("webhook-patch"),
                    workload,
                    Some(id),
                    IfBroken::Harmless,
                );
            }
            for kind in matched.into_iter().filter(|_| !is_late) {
                let guard = guard(guards.entry(kind).or_default(), webhook);
                guard.configurations.push(id);
                guard.workloads.extend(&workloads.members);
            }
        }
    }
    for (kind, guard) in guards
        .iter()
        .flat_map(|(&kind, guards)| guards.iter().map(move |guard| (kind, guard)))
    {
        let mut workloads = Group::new(app, guard.workloads.clone());
        let place = |id: Id| (app[id].phases.first(), app[id].tier);
        let first = guard.configurations.iter().map(|&id| place(id)).min();
        for &id in app
            .index
            .of_kind(kind)
            .iter()
            .filter(|&&id| selects(app, guard, id))
        {
            // An object that is applied ahead of the configuration never meets the webhook.
            inference.follow(
                rule("webhook"),
                id,
                &mut workloads,
                IfBroken::warn_if(first <= Some(place(id))),
            );
        }
    }
}

fn guard<'a>(guards: &'a mut Vec<Guard>, webhook: Value) -> &'a mut Guard {
    let [objects, namespaces] = ["objectSelector", "namespaceSelector"].map(|key| {
        webhook
            .get(key)
            .map_or(Selector(Vec::new()), Selector::of_object)
    });
    let at = guards
        .iter()
        .position(|guard| guard.objects == objects && guard.namespaces == namespaces)
        .unwrap_or_else(|| {
            guards.push(Guard {
                objects,
                namespaces,
                configurations: Vec::new(),
                workloads: Vec::new(),
            });
            guards.len() - 1
        });
    &mut guards[at]
}

/// The kinds, among those of `guarded`, whose objects a webhook sees when they are applied.
fn matched_kinds(app: &App, webhook: Value, guarded: &HashMap<&str, Vec<KindId>>) -> Vec<KindId> {
    let mut kinds = Vec::new();
    for rule in webhook.all("rules") {
        let words = |key| rule.all(key).into_iter().filter_map(Value::text);
        if words("operations").any(|operation| matches!(operation, "CREATE" | "UPDATE" | "*")) {
            let named = |&&kind: &&KindId| {
                words("resources")
                    .any(|name| matches!(name, "*" | "*/*") || name == app.kinds[kind].plural)
            };
            kinds.extend(
                words("apiGroups")
                    .filter_map(|group| guarded.get(group))
                    .flatten()
                    .filter(named),
            );
        }
    }
    kinds.sort_unstable();
    kinds.dedup();
    kinds
}

fn selects(app: &App, guard: &Guard, id: Id) -> bool {
    let label = |id: Id, key: &str| app[id].object.metadata().get("labels")?.get(key)?.text();
    let namespace_label = |key: &str| match key {
        "kubernetes.io/metadata.name" => Some(app[id].scope()),
        _ => label(app.find("", "Namespace", "", app[id].scope())?, key),
    };
    guard.objects.matches(|key| label(id, key))
        && (app[id].namespace.is_none() || guard.namespaces.matches(namespace_label))
}

/// Each word on the command line of a PostSync Job.
fn named_by_post_sync_jobs(app: &App) -> HashSet<&str> {
    let jobs = app
        .of_kind("batch", "Job")
        .iter()
        .filter(|&&job| app[job].phases.contains(Phase::PostSync));
    let lines = jobs
        .filter_map(|&job| pod::template(&app[job]))
        .flat_map(|pod| {
            [
                pod.all("spec.containers.args"),
                pod.all("spec.containers.command"),
            ]
            .concat()
        });
    lines
        .filter_map(Value::text)
        .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !"-.".contains(c)))
        .collect()
}
