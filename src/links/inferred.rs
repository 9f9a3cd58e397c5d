//! The edges of `infer-apps`: an app follows those that bring its CRDs and Namespaces.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::key::AppKey;
use super::profile::{Linkable, Profile};
use crate::graph::components::Components;
use crate::graph::{ByItem, Graph, ItemId, Order, Origin, Reason};

pub struct Edge {
    pub provider: ItemId,
    pub user: ItemId,
    /// Such as "the CRD widgets.example.com".
    pub what: String,
    origin: Arc<Origin>,
}

#[derive(PartialEq, Eq, Hash)]
enum Basic<'a> {
    Crd(&'a str),
    Group(&'a str),
    Namespace(&'a str),
}

/// By destination.
type Providers<'a> = HashMap<(&'a str, Basic<'a>), Vec<ItemId>>;
type Apps<'a> = ByItem<Option<Linkable<'a>>>;

/// Adds the edges of `users`, and returns those that it dropped.
///
/// Every inferred edge of a loop goes, not just one. Apps that each bring what the other needs get
/// there by retrying side by side, and would hang if either went first.
pub fn add(graph: &mut Graph, apps: &Apps, users: &[(ItemId, Arc<Origin>)]) -> Vec<Edge> {
    if users.is_empty() {
        return Vec::new();
    }
    let providers = providers(apps);
    let mut edges = Vec::new();
    for (user, origin) in users {
        let Some(app) = apps[*user] else { continue };
        for (provider, what) in suppliers(app.profile, *user, &providers) {
            edges.push(Edge {
                provider,
                user: *user,
                what,
                origin: Arc::clone(origin),
            });
        }
    }

    let checkpoint = graph.checkpoint();
    add_edges(graph, &edges);
    add_children(graph, apps);
    let components = Components::new(graph);
    graph.rewind(checkpoint);

    let (dropped, kept): (Vec<_>, Vec<_>) = edges
        .into_iter()
        .partition(|edge| components.of(edge.provider.node()) == components.of(edge.user.node()));
    add_edges(graph, &kept);
    dropped
}

fn add_edges(graph: &mut Graph, edges: &[Edge]) {
    for edge in edges {
        let reason = Reason::Implied(Arc::clone(&edge.origin));
        graph.add(edge.provider.node(), edge.user.node(), Order::After, reason);
    }
}

/// A parent may be healthy only once its children are, so a child that waited for it would hang.
fn add_children(graph: &mut Graph, apps: &Apps) {
    let mut by_name: HashMap<&AppKey, ItemId> = HashMap::new();
    for (id, app) in apps.iter_enumerated() {
        by_name.extend(app.map(|app| (app.key, id)));
    }
    for (parent, app) in apps.iter_enumerated() {
        let Some(app) = app else { continue };
        for child in app
            .profile
            .children
            .iter()
            .filter_map(|key| by_name.get(key))
        {
            graph.add(
                child.node(),
                parent.node(),
                Order::NotBefore,
                Reason::Member,
            );
        }
    }
}

fn providers<'a>(apps: &Apps<'a>) -> Providers<'a> {
    let mut providers = Providers::new();
    for (id, app) in apps.iter_enumerated() {
        let Some(Linkable { profile, .. }) = *app else {
            continue;
        };
        let crds = profile.brings.crds.iter();
        let crds = crds.flat_map(|crd| [Basic::Crd(crd), Basic::Group(group_of(crd))]);
        let namespaces = profile
            .brings
            .namespaces
            .iter()
            .map(|name| Basic::Namespace(name));
        for basic in crds.chain(namespaces) {
            let ids = providers.entry((&profile.destination, basic)).or_default();
            if ids.last() != Some(&id) {
                ids.push(id);
            }
        }
    }
    providers
}

/// The other apps that bring what this one uses, each with one such thing.
fn suppliers<'a>(
    profile: &'a Profile,
    user: ItemId,
    providers: &Providers<'a>,
) -> BTreeMap<ItemId, String> {
    let find = |basic| providers.get(&(profile.destination.as_str(), basic));
    let mut suppliers = BTreeMap::new();
    let mut add = |ids: Option<&Vec<ItemId>>, what: String| {
        let Some(ids) = ids.filter(|ids| ids.binary_search(&user).is_err()) else {
            return;
        };
        for &id in ids {
            suppliers.entry(id).or_insert_with(|| what.clone());
        }
    };
    for crd in &profile.uses.crds {
        // The status has a CRD's name but not its kind, so an irregular plural goes by its group.
        match find(Basic::Crd(crd)) {
            Some(ids) => add(Some(ids), format!("the CRD {crd}")),
            None => add(
                find(Basic::Group(group_of(crd))),
                format!("CRDs of {}", group_of(crd)),
            ),
        }
    }
    for namespace in &profile.uses.namespaces {
        add(
            find(Basic::Namespace(namespace)),
            format!("the Namespace {namespace}"),
        );
    }
    suppliers
}

fn group_of(crd: &str) -> &str {
    crd.split_once('.').map_or("", |(_plural, group)| group)
}
