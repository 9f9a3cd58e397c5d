//! Spells out each alias through which an edit would leak into another place, or behind which it
//! would be lost.

use std::collections::BTreeSet;

use super::flow::flow_text;
use super::patch::Patch;
use super::target::Target;
use crate::yaml::node::{Node, NodeId, NodeKind};
use crate::yaml::tree::Document;

pub fn unshare_aliases(document: &Document, targets: &[Target]) -> Vec<Patch> {
    let is_alias = |node: &Node| matches!(node.kind, NodeKind::Alias { .. });
    if !document.nodes.iter().any(is_alias) {
        return Vec::new();
    }
    // The aliases on the way to a changed key.
    let mut followed = BTreeSet::new();
    // The nodes whose text changes.
    let mut touched = BTreeSet::new();
    // The nodes of the entries that are replaced or removed, whose anchors go with them.
    let mut replaced = BTreeSet::new();
    for target in targets {
        for change in target.changes {
            let value = target.deepest_value(change);
            if let Some(alias) = value.via {
                followed.insert(alias);
            }
            touched.insert(value.via.unwrap_or(value.id));

            // An entry behind an alias is left for a later round, when that alias is spelt out.
            if let Some(entry) = target.existing_entry(change)
                && entry.map.via.is_none()
            {
                if let Some(alias) = entry.key.via {
                    followed.insert(alias);
                }
                let entry_nodes = entry.key.id.index()..document.after(value.id).index();
                replaced.extend(entry_nodes.map(NodeId::new));
            }
        }
    }

    let mut patches = Vec::new();
    for (id, node) in document.nodes.iter_enumerated() {
        let NodeKind::Alias { target: anchored } = node.kind else {
            continue;
        };
        let shared_nodes = anchored..document.after(anchored);
        let would_leak = touched.range(shared_nodes).next().is_some();
        if would_leak || replaced.contains(&anchored) || followed.contains(&id) {
            patches.push(Patch {
                range: node.range(),
                text: flow_text(document.value(id)),
            });
        }
    }
    patches
}
