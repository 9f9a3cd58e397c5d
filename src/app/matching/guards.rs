//! The webhooks that guard one sort of object, and the objects that each of them selects.

use std::collections::HashMap;

use super::matches::SetId;
use crate::app::catalog::Catalog;
use crate::graph::ItemId;
use crate::k8s::labels::LabelIndex;
use crate::k8s::selector::Selector;
use crate::k8s::webhook::Webhook;
use crate::k8s::well_known::NAMESPACE;

/// How many objects selectors may be compared with, over the whole app.
pub const EFFORT: usize = 500_000;

/// The webhooks for one sort of object, in the order in which they were found.
#[derive(Default)]
pub struct Guards<'a> {
    list: Vec<(&'a Webhook, Guard)>,
    by_selectors: HashMap<(&'a Selector, &'a Selector), usize>,
}

/// Webhooks that have the same selectors.
#[derive(Default)]
pub struct Guard {
    pub configurations: Vec<ItemId>,
    pub backends: Vec<SetId>,
}

pub struct Guarded {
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
