//! Finds the shortest cycle in each component whose edges can't all hold.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, VecDeque};

use super::components::{ComponentId, Components};
use super::edge::Link;
use super::ids::{EdgeId, NodeId};
use super::store::{Graph, Role};

/// How many edges may be followed in search of a shorter cycle than the first found in each
/// component.
const EFFORT: usize = 5_000_000;

/// The edges of a cycle, from each node to the one that it needs.
pub type Cycle = Vec<EdgeId>;

/// The shortest cycle of each component that has one. If there is none, the graph has an order.
pub fn find(graph: &Graph) -> Vec<Cycle> {
    let components = Components::new(graph);
    let mut contradictions: BTreeMap<ComponentId, Vec<Link>> = BTreeMap::new();
    for link in components.contradictions(graph) {
        contradictions
            .entry(components.of(link.later))
            .or_default()
            .push(link);
    }
    let mut effort = 0;
    let mut cycles = Vec::new();
    for links in contradictions.into_values() {
        let mut shortest = cycle_through(graph, &components, links[0], &mut effort);
        for &link in &links[1..] {
            if effort >= EFFORT {
                break;
            }
            let cycle = cycle_through(graph, &components, link, &mut effort);
            if length(graph, &cycle) < length(graph, &shortest) {
                shortest = cycle;
            }
        }
        cycles.push(shortest);
    }
    cycles
}

/// The number of items in a cycle. Hubs don't count.
fn length(graph: &Graph, cycle: &Cycle) -> usize {
    cycle
        .iter()
        .filter(|&&edge| graph.role(graph.link(edge).later) == Role::Item)
        .count()
}

/// The shortest cycle through an edge, by a breadth-first search in which hubs cost nothing.
fn cycle_through(graph: &Graph, components: &Components, start: Link, effort: &mut usize) -> Cycle {
    let mut reached_by: HashMap<NodeId, Link> = HashMap::from([(start.later, start)]);
    let mut queue = VecDeque::from([start.later]);
    while !reached_by.contains_key(&start.earlier)
        && let Some(node) = queue.pop_front()
    {
        for link in graph.after(node) {
            *effort += 1;
            if components.contains(&link)
                && let Entry::Vacant(entry) = reached_by.entry(link.later)
            {
                entry.insert(link);
                match graph.role(link.later) {
                    Role::Item => queue.push_back(link.later),
                    Role::Group | Role::Barrier => queue.push_front(link.later),
                }
            }
        }
    }
    let mut cycle = vec![start.id];
    let mut node = start.earlier;
    while let Some(link) = reached_by.get(&node)
        && link.id != start.id
    {
        cycle.push(link.id);
        node = link.earlier;
    }
    cycle
}
