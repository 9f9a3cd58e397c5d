//! Gives each object one resource, one place in a fixed order, and a label that fits it alone.

use std::collections::HashMap;

use crate::app::hash;
use crate::app::resource::Resource;
use crate::graph::{ByItem, ItemId};

pub fn distinct(resources: Vec<Resource>) -> ByItem<Resource> {
    let mut resources = without_duplicates(resources);
    // Nothing but their content tells apart nameless objects with one prefix.
    for twins in resources.chunk_by_mut(|left, right| sort_key(left) == sort_key(right)) {
        if twins.len() > 1 {
            twins.sort_by_cached_key(|twin| hash::canonical(twin.object.root().to_hash_input()));
        }
    }
    for namesakes in resources.chunk_by_mut(|left, right| written_key(left) == written_key(right)) {
        for (occurrence, resource) in namesakes.iter_mut().enumerate() {
            resource.occurrence = occurrence;
        }
    }
    let mut resources = ByItem::from(resources);
    qualify_labels(&mut resources);
    resources
}

type WrittenKey<'a> = (&'a str, &'a str, Option<&'a str>, &'a str);

fn written_key(resource: &Resource) -> WrittenKey<'_> {
    (
        &resource.kind,
        &resource.group,
        resource.namespace.as_deref(),
        &resource.written_name,
    )
}

fn sort_key(resource: &Resource) -> (WrittenKey<'_>, Option<&str>) {
    (written_key(resource), resource.object.name())
}

/// Sorts the resources. Of several copies of an object the last counts, as in Argo CD.
fn without_duplicates(mut resources: Vec<Resource>) -> Vec<Resource> {
    // The sort is stable, so this puts the last copy first.
    resources.reverse();
    resources.sort_by(|left, right| {
        let by_name = || left.object.name().cmp(&right.object.name());
        written_key(left)
            .cmp(&written_key(right))
            .then_with(by_name)
    });
    resources.dedup_by(|earlier, last| {
        let is_copy = sort_key(earlier) == sort_key(last) && last.object.name().is_some();
        if is_copy {
            last.duplicates.push(earlier.object.clone());
        }
        is_copy
    });
    resources
}

/// Adds the group or the namespace to each label that would otherwise fit several objects.
fn qualify_labels(resources: &mut ByItem<Resource>) {
    let mut by_label: HashMap<&str, Vec<ItemId>> = HashMap::new();
    for (id, resource) in resources.iter_enumerated() {
        by_label.entry(&resource.label).or_default().push(id);
    }
    let ambiguous: Vec<Vec<ItemId>> = by_label.into_values().filter(|ids| ids.len() > 1).collect();
    for ids in ambiguous {
        let first = &resources[ids[0]];
        let groups_differ = ids.iter().any(|&id| resources[id].group != first.group);
        let namespaces_differ = ids
            .iter()
            .any(|&id| resources[id].namespace != first.namespace);
        for id in ids {
            let resource = &mut resources[id];
            let mut label = resource.kind.clone();
            if groups_differ && !resource.group.is_empty() {
                label += &format!(".{}", resource.group);
            }
            if namespaces_differ && !resource.scope().is_empty() {
                label += &format!("/{}", resource.scope());
            }
            resource.label = format!("{label}/{}", resource.written_name);
        }
    }
}
