//! Builds the graph of a group of apps, and answers questions about it.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet, VecDeque};
use std::sync::Arc;

use super::declared::{DeclaredEdges, Remarks};
use super::file::AppsFile;
use super::member::Member;
use super::node::{self, AppNode, Target};
use super::{entries, inferred};
use crate::argocd::application::{AppKey, Application};
use crate::argocd::phase::Phase;
use crate::declare::key::Key;
use crate::finding::{Code, Finding, has_errors};
use crate::graph::cycle::{self, Components};
use crate::graph::{ByItem, Graph, Item, ItemId, Origin, Reason};
use crate::waves::catalog::Catalog;
use crate::waves::edges::messages;

/// Apps that may refer to each other, with the edges between them. Its only cycles are declared ones.
pub struct AppGraph {
    /// The apps in the order of their keys. The ids after the last app belong to sets, which have
    /// no edges.
    members: ByItem<Member>,
    graph: Graph,
    components: Components,
    pub cycle_count: usize,
    /// What is wrong with the entries of a ConfigMap that are for no app.
    pub stray_entries: Vec<Finding>,
}

/// That one app waits for another.
pub struct Edge<'a> {
    pub dependency: &'a Member,
    pub dependent: &'a Member,
    /// The annotation that says so.
    pub origin: &'a Origin,
    /// It comes from `infer-apps`.
    pub is_inferred: bool,
}

/// Where a walk goes on from an app.
pub enum Visit {
    /// On to what that app depends on.
    Through,
    /// Not on to what that app depends on, but the walk goes on elsewhere.
    NoFurther,
    /// Nowhere: the walk ends.
    Stop,
}

/// The name of the graph that an app belongs to. Each namespace has its own graph, unless
/// references may cross namespaces.
pub fn graph_name(namespace: &str, cross_namespace: bool) -> &str {
    if cross_namespace { "" } else { namespace }
}

impl AppGraph {
    /// `files` are the ConfigMaps of the apps' namespaces.
    pub fn new(apps: &[&AppNode], files: &[&AppsFile], cross_namespace: bool) -> Self {
        let mut stray_entries = Vec::new();
        let targets = entries::apply(node::catalog(apps), files, &mut stray_entries);
        let item = Item {
            phases: Phase::Sync.into(),
            tier: Some(0),
        };
        let mut graph = Graph::new(targets.iter().map(|_| item).collect());
        let mut members = ByItem::with_capacity(apps.len());
        let mut inferring = Vec::new();

        let mut declared_edges = DeclaredEdges::new(&targets, cross_namespace);
        for (id, target) in targets.iter() {
            let Some(app) = target.app else { break };
            let mut remarks = Remarks {
                findings: target.faults.clone(),
                ..Remarks::default()
            };
            declared_edges.add(&mut graph, id, &mut remarks);
            if let Some(span) = target.declared.infer_apps.clone() {
                let origin = Origin {
                    key: Key::InferApps,
                    text: "true".to_owned(),
                    span,
                };
                inferring.push((id, Arc::new(origin)));
            }
            members.push(Member::new(id, app, target, remarks));
        }
        let cycle_count = report_cycles(&graph, &targets, &mut members);
        let inferred = inferred::add(&mut graph, &targets, &inferring);
        for user in inferred.lacking_crds {
            members[user].lacks_crd = true;
        }
        for edge in inferred.dropped {
            members[edge.user]
                .findings
                .push(dropped_edge(&targets, &edge));
        }
        report_hydrated_branches(&graph, &targets, &mut members);
        exempt_writers(&graph, &targets, &mut members);
        mark_awaited_changes(&graph, &targets, &mut members);
        Self {
            members,
            components: Components::new(&graph),
            graph,
            cycle_count,
            stray_entries,
        }
    }

    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.members.iter()
    }

    pub fn member(&self, key: &AppKey) -> Option<&Member> {
        let position = self
            .members
            .raw
            .binary_search_by_key(&key, |member| &member.key);
        Some(&self.members.raw[position.ok()?])
    }

    /// Every edge, with a glob or a selector spelt out. There may be millions, so they are made
    /// one at a time.
    pub fn edges(&self) -> impl Iterator<Item = Edge<'_>> {
        self.graph.links().flat_map(move |link| {
            let end = self.graph.item(link.later).zip(link.reason.origin());
            end.into_iter().flat_map(move |(dependent, origin)| {
                let dependencies = self.graph.members(link.earlier).into_iter();
                dependencies.map(move |dependency| Edge {
                    dependency: &self.members[dependency],
                    dependent: &self.members[dependent],
                    origin,
                    is_inferred: !matches!(link.reason, Reason::Declared(_)),
                })
            })
        })
    }

    /// Visits what an app depends on at any distance, the nearest first.
    pub fn walk_dependencies<'a>(
        &'a self,
        app: &Member,
        mut visit: impl FnMut(&'a Member) -> Visit,
    ) {
        let mut seen = self.graph.by_node(false);
        seen[app.id.node()] = true;
        let mut queue = VecDeque::from([app.id.node()]);
        while let Some(node) = queue.pop_front() {
            for link in self.graph.before(node) {
                if std::mem::replace(&mut seen[link.earlier], true) {
                    continue;
                }
                // A node that is no app is the hub of a glob or a selector.
                let member = self.graph.item(link.earlier).map(|id| &self.members[id]);
                match member.map_or(Visit::Through, &mut visit) {
                    Visit::Through => queue.push_back(link.earlier),
                    Visit::NoFurther => {}
                    Visit::Stop => return,
                }
            }
        }
    }

    /// What an app depends on directly, each once.
    pub fn direct_dependencies(&self, app: &Member) -> Vec<&Member> {
        let mut direct = Vec::new();
        self.walk_dependencies(app, |dependency| {
            direct.push(dependency);
            Visit::NoFurther
        });
        direct
    }

    /// An app that still needs one which is being deleted. The apps of a cycle can only go together.
    pub fn remaining_dependent<'a>(
        &self,
        app: &Member,
        application_of: impl Fn(&Member) -> Option<&'a Application>,
    ) -> Option<&Member> {
        self.find_dependent(app, |other| {
            application_of(other)
                .is_some_and(|it| !self.share_cycle(app, other) || !it.is_being_deleted())
        })
    }

    /// The first app that depends on this one directly and passes a test.
    fn find_dependent(&self, app: &Member, fits: impl Fn(&Member) -> bool) -> Option<&Member> {
        let mut nodes = vec![app.id.node()];
        while let Some(node) = nodes.pop() {
            for link in self.graph.after(node) {
                match self.graph.item(link.later) {
                    Some(id) if fits(&self.members[id]) => return Some(&self.members[id]),
                    Some(_) => {}
                    None => nodes.push(link.later),
                }
            }
        }
        None
    }

    /// An app, and all that depend on it at any distance.
    pub fn with_dependents(&self, app: &Member) -> impl Iterator<Item = &Member> + use<'_> {
        let is_later = self.graph.descendants([app.id.node()], |_| true);
        self.members()
            .filter(move |member| is_later[member.id.node()])
    }

    pub fn share_cycle(&self, one: &Member, other: &Member) -> bool {
        self.components.of(one.id.node()) == self.components.of(other.id.node())
    }
}

/// Tells every app of a component about the shortest cycle in it. Returns how many there are.
fn report_cycles(graph: &Graph, targets: &Catalog<Target>, members: &mut ByItem<Member>) -> usize {
    let found = cycle::find(graph);
    let components = Components::new(graph);
    for cycle in &found {
        let message = messages::report_cycles(graph, targets, cycle).message;
        let finding = Finding::error(Code::Cycle, message).help("remove one of these dependencies");
        for id in components.items(graph, components.of(graph.link(cycle[0]).later)) {
            members[id].findings.push(finding.clone());
        }
    }
    found.len()
}

/// The source hydrator writes each branch on its own, so a commit can reach a dependent before the
/// branch of its dependency has it, and no refresh of that dependency shows that.
fn report_hydrated_branches(
    graph: &Graph,
    targets: &Catalog<Target>,
    members: &mut ByItem<Member>,
) {
    let branch_of = |id: ItemId| targets[id].app?.hydrated_branch.as_deref();
    let mut branches: BTreeMap<&str, Vec<ItemId>> = BTreeMap::new();
    for member in members.iter() {
        if let Some(branch) = branch_of(member.id) {
            branches.entry(branch).or_default().push(member.id);
        }
    }
    for (branch, apps) in branches {
        let is_later = graph.descendants(apps.iter().map(|id| id.node()), |_| true);
        for member in members.iter_mut() {
            if is_later[member.id.node()] && branch_of(member.id) != Some(branch) {
                let message = format!(
                    "{} can sync a commit before the source hydrator has written it to `{branch}`, \
                     which one of its dependencies syncs",
                    targets[member.id].label
                );
                let help = "give them one `syncSource.targetBranch`, or commit the dependency's \
                            change first";
                member
                    .findings
                    .push(Finding::warning(Code::Unenforced, message).help(help));
            }
        }
    }
}

/// The app that writes the ConfigMap brings the commit that mends it, or its parents do. So they aren't
/// held while an error holds them, or holds one of their dependencies.
fn exempt_writers(graph: &Graph, targets: &Catalog<Target>, members: &mut ByItem<Member>) {
    let broken = members.iter().filter(|it| has_errors(&it.findings));
    let is_stuck = graph.descendants(broken.map(|it| it.id.node()), |_| true);
    let writers = LazyCell::new(|| writers_and_their_parents(targets));
    for member in members.iter_mut().filter(|it| is_stuck[it.id.node()]) {
        let target = &targets[member.id];
        if writers.contains(&member.key) && !member.is_exempt {
            if member.is_ordered {
                let message = format!(
                    "{} brings {}, so it isn't held while it or a dependency has an error",
                    target.label,
                    AppsFile::TITLE
                );
                member
                    .findings
                    .push(Finding::warning(Code::Unenforced, message));
            }
            (member.is_exempt, member.is_ordered) = (true, false);
        }
    }
}

fn writers_and_their_parents<'a>(targets: &'a Catalog<Target>) -> HashSet<&'a AppKey> {
    let apps = || targets.iter().filter_map(|(_, target)| target.app);
    let mut writers: HashSet<&AppKey> = HashSet::new();
    let mut found: Vec<&AppNode> = apps().filter(|app| app.writes_file).collect();
    while !found.is_empty() {
        writers.extend(found.iter().map(|app| &app.key));
        let is_parent = |app: &&AppNode| app.children.iter().any(|it| writers.contains(it));
        found = apps()
            .filter(|app| !writers.contains(&app.key))
            .filter(is_parent)
            .collect();
    }
    writers
}

/// Finds the dependencies of apps with `hold: changes`, and the apps of sets with `at-once`.
fn mark_awaited_changes(graph: &Graph, targets: &Catalog<Target>, members: &mut ByItem<Member>) {
    let set_of = |member: &Member| {
        let app = targets[member.id].app?;
        Some((app.key.namespace.as_str(), app.set.as_deref()?))
    };
    let limited = members.iter().filter(|it| it.at_once.is_some());
    let limited: HashSet<_> = limited.filter_map(set_of).collect();
    let waiters = members.iter().filter(|it| it.waits_only_for_changes());
    let direct = waiters.flat_map(|it| graph.before(it.id.node()).map(|link| link.earlier));
    let is_awaited = graph.ancestors(direct, |_| true);
    for member in members.iter_mut() {
        member.has_changes_awaited = is_awaited[member.id.node()]
            || set_of(member).is_some_and(|set| limited.contains(&set));
    }
}

fn dropped_edge(targets: &Catalog<Target>, edge: &inferred::Edge) -> Finding {
    let (user, provider) = (&targets[edge.user].label, &targets[edge.provider].label);
    let message = format!(
        "{user} doesn't wait for {provider}, which brings {}, since that would close a loop",
        edge.what
    );
    Finding::warning(Code::Cycle, message).help("move what it brings to an app of its own")
}
