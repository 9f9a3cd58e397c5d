//! Reads each object once: what it is, what it needs and provides, and what it declares.

use std::collections::HashMap;

use rayon::prelude::*;

use super::{identity, lint, overrides, template};
use crate::app::catalog::Catalog;
use crate::app::lasting::is_lasting_kind;
use crate::app::resource::{Implied, Resource};
use crate::argocd::{self, SyncOption, health};
use crate::declare::declarations::Declarations;
use crate::declare::dialect;
use crate::declare::generated::Generated;
use crate::finding::{Code, Finding};
use crate::graph::ByItem;
use crate::k8s::kinds::{KindId, Kinds};
use crate::k8s::manifest::Object;
use crate::k8s::pod::PodSpec;
use crate::k8s::volumes::Volumes;
use crate::limits;
use crate::rules::{KindRules, RowBudget, RuleSet};
use crate::settings::{AppSettings, OrderSettings};
use crate::source::Renames;

pub struct Loaded {
    pub catalog: Catalog,
    /// The objects of gates that an earlier render made.
    pub gate_objects: Vec<Object>,
}

#[tracing::instrument(name = "load", skip_all)]
pub fn objects(
    objects: Vec<Object>,
    renames: Renames,
    settings: &AppSettings,
    rules: &RuleSet,
    findings: &mut Vec<Finding>,
) -> Loaded {
    let kinds = Kinds::new(&objects);
    let (gate_objects, mut resources) = distinct_resources(objects, &kinds, settings);
    read_profiles(&mut resources, &kinds, &settings.order, rules, findings);
    let mut item_count = read_declarations(&mut resources, &settings.order, findings);

    let destination = settings.context.namespace.clone().unwrap_or_default();
    let mut catalog = Catalog::new(resources, kinds, renames, destination);
    if !settings.order.objects.is_empty() {
        catalog = overrides::apply(catalog, &settings.order, &mut item_count, findings);
    }
    if settings.order.is_native {
        catalog = catalog.revised(forget_order);
    }
    if item_count > limits::DECLARED_ITEMS {
        let limit = limits::DECLARED_ITEMS;
        let message = format!("the app declares more than the limit of {limit} references");
        findings.push(Finding::error(Code::Limit, message).help("use globs or selectors"));
        catalog = catalog.revised(forget_declarations);
    }
    if catalog
        .iter()
        .any(|(_, resource)| resource.declared.phase.is_some())
    {
        catalog = catalog.revised(|resources| move_hooks(resources, findings));
    }
    Loaded {
        catalog,
        gate_objects,
    }
}

/// Reads only the identity, phases and wave of each object, which takes a third less memory.
pub fn identities(objects: Vec<Object>, settings: &AppSettings) -> Loaded {
    let kinds = Kinds::new(&objects);
    let (gate_objects, resources) = distinct_resources(objects, &kinds, settings);
    let destination = settings.context.namespace.clone().unwrap_or_default();
    Loaded {
        catalog: Catalog::new(resources, kinds, Renames::default(), destination),
        gate_objects,
    }
}

/// The objects of gates, and a resource for each of the others.
fn distinct_resources(
    objects: Vec<Object>,
    kinds: &Kinds,
    settings: &AppSettings,
) -> (Vec<Object>, ByItem<Resource>) {
    let (gate_objects, objects): (Vec<_>, Vec<_>) = objects
        .into_iter()
        .partition(|object| Generated::of(object) == Some(Generated::Gate));
    let resources = objects
        .into_par_iter()
        .map(|object| Resource::new(object, kinds, settings));
    (gate_objects, identity::distinct(resources.collect()))
}

fn read_profiles(
    resources: &mut ByItem<Resource>,
    kinds: &Kinds,
    settings: &OrderSettings,
    rules: &RuleSet,
    findings: &mut Vec<Finding>,
) {
    let budget = RowBudget::default();
    let mut by_kind: HashMap<KindId, (KindRules, bool)> = HashMap::new();
    for resource in resources.iter() {
        by_kind.entry(resource.kind_id).or_insert_with(|| {
            let kind = &kinds[resource.kind_id];
            let is_checked = health::is_checked(&kind.group, &kind.kind, &settings.health_checked);
            (rules.for_kind(kind, &budget), is_checked)
        });
    }
    resources.raw.par_iter_mut().for_each(|resource| {
        let (rules, has_health_check) = &by_kind[&resource.kind_id];
        resource.has_health_check = *has_health_check;
        resource.pod = PodSpec::read(&resource.object);
        resource.volumes = Volumes::read(&resource.object, resource.pod.as_ref());
        resource.profile = rules.read(resource.facts(kinds));
    });
    findings.extend(budget.finding());
}

/// Reads the declarations of each object, and returns how many items they have. Past the limit,
/// nothing more is read.
fn read_declarations(
    resources: &mut ByItem<Resource>,
    settings: &OrderSettings,
    findings: &mut Vec<Finding>,
) -> usize {
    let mut item_count = 0;
    for resource in resources {
        if item_count > limits::DECLARED_ITEMS {
            break;
        }
        let object = &resource.object;
        let mut faults = Vec::new();
        resource.declared =
            dialect::read(object, &resource.label, &settings.ignore_keys, &mut faults);
        // Without the plugin, a bad declaration fails nothing.
        if !settings.is_native {
            findings.append(&mut faults);
        }
        item_count += resource.declared.item_count();
        // Argo CD can create such an object, but never finds it again to see it healthy.
        if object.name().is_none()
            && !resource.is_hook
            && argocd::has_sync_option(object, SyncOption::Replace)
        {
            resource.implied.last = Some(object.span());
        }
        lint::check(resource, findings);
        template::check_set_template(resource, settings, findings);
    }
    item_count
}

fn forget_declarations(resources: &mut ByItem<Resource>) {
    for resource in resources {
        resource.declared = Declarations::default();
        resource.implied = Implied::default();
    }
}

/// Keeps the declarations that only describe an object.
fn forget_order(resources: &mut ByItem<Resource>) {
    for resource in resources {
        let declared = std::mem::take(&mut resource.declared);
        resource.declared.takes = declared.takes;
        resource.declared.allow = declared.allow;
        resource.implied = Implied::default();
    }
}

/// Puts each hook in the phase that it declares.
fn move_hooks(resources: &mut ByItem<Resource>, findings: &mut Vec<Finding>) {
    for resource in resources {
        let Some(phase) = &resource.declared.phase else {
            continue;
        };
        if resource.is_hook {
            resource.phases = phase.value.into();
            continue;
        }
        let message = format!(
            "{} has `phase`, which only moves an existing hook",
            resource.label
        );
        let help = if is_lasting_kind(resource) {
            "remove `phase`; each sync deletes a hook, so this kind shouldn't be one".to_owned()
        } else {
            format!(
                "to make it a hook, write `{}: {}`",
                argocd::HOOK,
                phase.value.name()
            )
        };
        findings.push(
            Finding::error(Code::BadAnnotation, message)
                .at(phase.span.clone())
                .help(help),
        );
    }
}
