//! Finds the shortest loop in each knot of declarations that can't all hold.

use std::collections::{BTreeMap, HashMap, VecDeque};

use petgraph::graph::EdgeIndex;

use super::earliest::Components;
use super::{Graph, Link, Node, Order, Role};
use crate::app::App;
use crate::finding::{Code, Finding};

/// Edges that may be followed in search of a shorter loop than the first one found in each knot.
const EFFORT: usize = 5_000_000;
const STEPS_SHOWN: usize = 20;

pub fn find(graph: &Graph) -> Vec<Vec<EdgeIndex>> {
    let components = Components::of(graph);
    let mut knots: BTreeMap<usize, Vec<Link>> = BTreeMap::new();
    for link in graph
        .links()
        .filter(|link| link.edge.order == Order::After && components.holds(link))
    {
        knots
            .entry(components.of[link.later])
            .or_default()
            .push(link);
    }
    let mut effort = 0;
    let length = |edges: &Vec<EdgeIndex>| {
        edges
            .iter()
            .filter(|&&edge| graph.role(graph.link(edge).later) == Role::Resource)
            .count()
    };
    let shortest = |strict: Vec<Link>| {
        let tried = strict.into_iter().enumerate().map_while(|(number, link)| {
            (number == 0 || effort < EFFORT)
                .then(|| loop_through(graph, &components, link, &mut effort))
        });
        tried.min_by_key(length)
    };
    knots.into_values().filter_map(shortest).collect()
}

/// The shortest loop through an edge, from each object to the one that it needs. Hubs add nothing to its length.
fn loop_through(
    graph: &Graph,
    components: &Components,
    start: Link,
    effort: &mut usize,
) -> Vec<EdgeIndex> {
    let mut reached: HashMap<Node, Link> = HashMap::from([(start.later, start)]);
    let mut queue = VecDeque::from([start.later]);
    while let Some(node) = queue
        .pop_front()
        .filter(|_| !reached.contains_key(&start.earlier))
    {
        for link in graph
            .after(node)
            .inspect(|_| *effort += 1)
            .filter(|link| components.holds(link))
        {
            reached.entry(link.later).or_insert_with(|| {
                if graph.role(link.later) == Role::Resource {
                    queue.push_back(link.later)
                } else {
                    queue.push_front(link.later)
                }
                link
            });
        }
    }
    let back = |link: &Link| {
        reached
            .get(&link.earlier)
            .copied()
            .filter(|next| next.index != start.index)
    };
    std::iter::successors(Some(start), back)
        .map(|link| link.index)
        .collect()
}

pub fn report(graph: &Graph, app: &App, edges: &[EdgeIndex]) -> Finding {
    let steps: Vec<Link> = edges
        .iter()
        .map(|&edge| graph.link(edge))
        .filter(|link| graph.role(link.later) == Role::Resource)
        .collect();
    let label = |at: usize| app[steps[at % steps.len()].later].label.as_str();
    let mut names: Vec<String> = (0..steps.len().min(STEPS_SHOWN))
        .map(|at| label(at).to_owned())
        .collect();
    if steps.len() > STEPS_SHOWN {
        names.push(format!("({} more)", steps.len() - STEPS_SHOWN));
    }
    let mut finding = Finding::error(
        Code::Cycle,
        format!("dependency cycle: {} -> {}", names.join(" -> "), label(0)),
    );
    for (at, link) in steps.iter().enumerate() {
        finding = finding.about(link.later, label(at + 1).to_owned());
        if let Some(said) = link.edge.reason.said().filter(|_| at < STEPS_SHOWN) {
            let words = format!(
                "{} is {} {}",
                label(at),
                link.edge.order.words(),
                label(at + 1)
            );
            finding = finding.label(
                said.span.clone(),
                Some(&said.text),
                format!("{words} (line {})", said.span.line()),
            );
        }
    }
    finding.help("remove one of these; objects that need each other can share a wave with `argocd-dag/same-wave-as`")
}
