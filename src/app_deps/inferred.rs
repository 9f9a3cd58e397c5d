//! The edges of `infer-apps`: an app follows those that bring its CRDs and Namespaces.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::node::{AppNode, Target};
use crate::argocd::application::AppKey;
use crate::graph::cycle::Components;
use crate::graph::{Graph, ItemId, Order, Origin, Reason};
use crate::waves::catalog::Catalog;

pub struct Edge {
    pub provider: ItemId,
    pub user: ItemId,
    /// Such as "the CRD widgets.example.com".
    pub what: String,
    origin: Arc<Origin>,
}

#[derive(PartialEq, Eq, Hash)]
enum Prerequisite<'a> {
    Crd(&'a str),
    Group(&'a str),
    Namespace(&'a str),
}

/// The apps that provide each prerequisite, by destination cluster.
type Providers<'a> = HashMap<(&'a str, Prerequisite<'a>), Vec<ItemId>>;

#[derive(Default)]
pub struct Inferred {
    pub dropped: Vec<Edge>,
    /// The users of a CRD that no app brings.
    pub lacking_crds: Vec<ItemId>,
}

/// Adds the inferred edges of `users`.
///
/// Every inferred edge of a loop is dropped, not just one. Apps that each bring what the other
/// needs converge by retrying side by side, and would hang if either had to go first.
pub fn add(graph: &mut Graph, apps: &Catalog<Target>, users: &[(ItemId, Arc<Origin>)]) -> Inferred {
    if users.is_empty() {
        return Inferred::default();
    }
    let providers = providers(apps);
    let (mut edges, mut lacking_crds) = (Vec::new(), Vec::new());
    for (user, origin) in users {
        let Some(app) = apps[*user].app else { continue };
        let is_brought = |crd: &String| {
            providers.contains_key(&(app.cluster.as_str(), Prerequisite::Group(group_of(crd))))
        };
        if !app.uses.crds.iter().all(is_brought) {
            lacking_crds.push(*user);
        }
        for (provider, what) in suppliers(app, *user, &providers) {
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
    Inferred {
        dropped,
        lacking_crds,
    }
}

fn add_edges(graph: &mut Graph, edges: &[Edge]) {
    for edge in edges {
        let reason = Reason::Implied(Arc::clone(&edge.origin));
        graph.add(edge.provider.node(), edge.user.node(), Order::After, reason);
    }
}

/// A parent may be healthy only once its children are, so a child that waited for it would hang.
fn add_children(graph: &mut Graph, apps: &Catalog<Target>) {
    let mut by_name: HashMap<&AppKey, ItemId> = HashMap::new();
    for (id, target) in apps.iter() {
        by_name.extend(target.app.map(|app| (&app.key, id)));
    }
    for (parent, target) in apps.iter() {
        let Some(app) = target.app else { continue };
        for child in app.children.iter().filter_map(|key| by_name.get(key)) {
            graph.add(
                child.node(),
                parent.node(),
                Order::NotBefore,
                Reason::Member,
            );
        }
    }
}

fn providers<'a>(apps: &Catalog<Target<'a>>) -> Providers<'a> {
    let mut providers = Providers::new();
    for (id, target) in apps.iter() {
        let Some(app) = target.app else {
            continue;
        };
        let crds = app.provides.crds.iter();
        let crds =
            crds.flat_map(|crd| [Prerequisite::Crd(crd), Prerequisite::Group(group_of(crd))]);
        let namespaces = app
            .provides
            .namespaces
            .iter()
            .map(|name| Prerequisite::Namespace(name));
        for prerequisite in crds.chain(namespaces) {
            let ids = providers.entry((&app.cluster, prerequisite)).or_default();
            if ids.last() != Some(&id) {
                ids.push(id);
            }
        }
    }
    providers
}

/// The other apps that bring what this one uses, each with one such thing.
fn suppliers<'a>(
    app: &'a AppNode,
    user: ItemId,
    providers: &Providers<'a>,
) -> BTreeMap<ItemId, String> {
    let find = |prerequisite| providers.get(&(app.cluster.as_str(), prerequisite));
    let mut suppliers = BTreeMap::new();
    let mut add = |ids: Option<&Vec<ItemId>>, what: String| {
        let Some(ids) = ids.filter(|ids| ids.binary_search(&user).is_err()) else {
            return;
        };
        for &id in ids {
            suppliers.entry(id).or_insert_with(|| what.clone());
        }
    };
    for crd in &app.uses.crds {
        // The status has a CRD's name but not its kind, so an irregular plural goes by its group.
        match find(Prerequisite::Crd(crd)) {
            Some(ids) => add(Some(ids), format!("the CRD {crd}")),
            None => add(
                find(Prerequisite::Group(group_of(crd))),
                format!("CRDs of {}", group_of(crd)),
            ),
        }
    }
    for namespace in &app.uses.namespaces {
        add(
            find(Prerequisite::Namespace(namespace)),
            format!("the Namespace {namespace}"),
        );
    }
    suppliers
}

fn group_of(crd: &str) -> &str {
    crd.split_once('.').map_or("", |(_plural, group)| group)
}
