//! Whether an app that is being deleted is still needed.

use super::view::View;
use crate::cluster::store::Record;
use crate::graph::ItemId;

/// One of the apps that depend on it directly.
pub fn remaining_dependent<'a>(view: &View<'a>, id: ItemId) -> Option<&'a Record> {
    let (graph, components) = (&view.scope.graph, &view.scope.components);
    let mut nodes = vec![id.node()];
    while let Some(node) = nodes.pop() {
        for link in graph.after(node) {
            let Some(item) = graph.item(link.later) else {
                nodes.push(link.later);
                continue;
            };
            let Some(dependent) = view.records[item] else {
                continue;
            };
            // The apps of a cycle can only go together.
            let shares_cycle = components.of(link.later) == components.of(id.node());
            if !shares_cycle || dependent.app.deletion.is_none() {
                return Some(dependent);
            }
        }
    }
    None
}
