//! The objects that a field names by convention.

use crate::app::catalog::{Catalog, Entry, Naming};
use crate::graph::ItemId;
use crate::rules::{FieldReference, KindHint};

/// Objects of one name that are looked at. A name that more bear tells nothing.
const MOST_NAMESAKES: usize = 64;

/// An object that a reference means, or the producer of one.
pub struct Referent<'a> {
    pub id: ItemId,
    /// The kind of what is named.
    pub kind: &'a str,
}

pub fn find<'a>(
    catalog: &'a Catalog,
    id: ItemId,
    reference: &'a FieldReference,
) -> Vec<Referent<'a>> {
    let namespace = reference.namespace.as_deref();
    let found = best_fits(catalog, id, reference, namespace);
    // With no CRD here, an object that names no namespace may be cluster-scoped, and then what it
    // refers to is in its operator's.
    let resource = &catalog[id];
    let may_be_cluster_scoped = namespace == Some(resource.scope())
        && !catalog.kinds[resource.kind_id].is_certain
        && resource.object.metadata().get("namespace").is_none();
    if found.is_empty() && may_be_cluster_scoped && reference.hint.is_explicit() {
        return best_fits(catalog, id, reference, None);
    }
    found
}

fn best_fits<'a>(
    catalog: &'a Catalog,
    id: ItemId,
    reference: &'a FieldReference,
    namespace: Option<&'a str>,
) -> Vec<Referent<'a>> {
    let own_kind = &catalog.kinds[catalog[id].kind_id];
    let mut fitting = Vec::new();
    for entry in namesakes(catalog, namespace, &reference.name) {
        let kind = &catalog.kinds[entry.kind];
        if entry.id != id
            && matches!(entry.naming, Naming::Own | Naming::Product)
            && !is_fellow_member(catalog, entry, reference)
            && let Some(fit) = reference.hint.fit(own_kind, kind)
        {
            fitting.push((
                fit,
                Referent {
                    id: entry.id,
                    kind: &kind.kind,
                },
            ));
        }
    }
    let best = fitting.iter().map(|(fit, _)| *fit).max();
    fitting
        .into_iter()
        .filter(|(fit, _)| Some(*fit) == best)
        .map(|(_, found)| found)
        .collect()
}

/// Without a namespace, those in any.
fn namesakes<'a>(
    catalog: &'a Catalog,
    namespace: Option<&'a str>,
    name: &'a str,
) -> Vec<&'a Entry> {
    let with_name = |entries: &mut dyn Iterator<Item = &'a Entry>| -> Vec<&'a Entry> {
        entries
            .take_while(|entry| entry.name == name)
            .take(MOST_NAMESAKES)
            .collect()
    };
    let Some(namespace) = namespace else {
        return with_name(&mut catalog.index.anywhere(name));
    };
    let mut entries = with_name(&mut catalog.index.within(Some(namespace), name));
    entries.extend(with_name(&mut catalog.index.within(None, name)));
    // An object that names no namespace is filed under the destination. It may be in any if that
    // is not known, or in none if the scope of its kind is only a guess.
    let destination = catalog.destination.as_str();
    if namespace != destination {
        for entry in with_name(&mut catalog.index.within(Some(destination), name)) {
            let is_written = catalog[entry.id]
                .object
                .metadata()
                .text_at("namespace")
                .is_some();
            if destination.is_empty() || (!is_written && !catalog.kinds[entry.kind].is_certain) {
                entries.push(entry);
            }
        }
    }
    entries
}

/// A topic may bear the name of the cluster that its label names. It is not that cluster.
fn is_fellow_member(catalog: &Catalog, entry: &Entry, reference: &FieldReference) -> bool {
    if !matches!(reference.hint, KindHint::Domain { stem: None, .. }) {
        return false;
    }
    let label = reference.field.trim_start_matches("metadata.labels.");
    let labels = catalog[entry.id].object.metadata().get("labels");
    let has_label = labels.is_some_and(|labels| labels.get(label).is_some());
    has_label && !catalog.kinds[entry.kind].kind.ends_with("Cluster")
}
