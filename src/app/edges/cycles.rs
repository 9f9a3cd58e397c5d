//! The message about a cycle.

use std::ops::Index;

use crate::app::catalog::Referable;
use crate::finding::{Code, Finding};
use crate::graph::cycle::Cycle;
use crate::graph::{Graph, ItemId, Link};

const STEPS_SHOWN: usize = 20;

pub fn report<R: Referable>(
    graph: &Graph,
    objects: &impl Index<ItemId, Output = R>,
    cycle: &Cycle,
) -> Finding {
    // Each object, with the edge by which it needs the next. Hubs are left out.
    let mut steps: Vec<(&R, Link)> = Vec::new();
    for link in cycle.iter().map(|&edge| graph.link(edge)) {
        if let Some(id) = graph.item(link.later) {
            steps.push((&objects[id], link));
        }
    }
    let mut names: Vec<String> = steps
        .iter()
        .take(STEPS_SHOWN)
        .map(|(resource, _)| resource.label().to_owned())
        .collect();
    if steps.len() > STEPS_SHOWN {
        names.push(format!("({} more)", steps.len() - STEPS_SHOWN));
    }
    let message = format!("dependency cycle: {} -> {}", names.join(" -> "), names[0]);

    let mut finding = Finding::error(Code::Cycle, message);
    for (position, (resource, link)) in steps.iter().enumerate() {
        let (next, _) = steps[(position + 1) % steps.len()];
        finding = finding.about(resource.key(), next.label().to_owned());
        if position < STEPS_SHOWN
            && let Some(origin) = link.reason.origin()
        {
            let order = link.order.words();
            let text = format!("{} is {order} {}", resource.label(), next.label());
            finding = finding.label(origin.span.clone(), Some(&origin.text), text);
        }
    }
    finding.help(
        "remove one of these; objects that need each other can share a wave with \
         `argocd-dag/same-wave-as`",
    )
}
