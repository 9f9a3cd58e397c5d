//! Builds the graph of a group of apps, and answers questions about it.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::declared::{DeclaredEdges, Remarks};
use super::inferred;
use super::node::{self, AppNode, Target};
use crate::argocd::application::AppKey;
use crate::argocd::phase::Phase;
use crate::declare::key::Key;
use crate::finding::{Code, Finding, Severity};
use crate::graph::cycle::{self, Components};
use crate::graph::{ByItem, Graph, Item, ItemId, Origin, Reason};
use crate::waves::catalog::Catalog;
use crate::waves::edges::messages;

/// How many findings one condition shows.
const FINDINGS_SHOWN: usize = 3;
/// How many characters of one finding it shows. A finding may quote an annotation of any length.
const FINDING_LENGTH: usize = 600;

/// Apps that may refer to each other, with the edges between them. Its only cycles are declared ones.
pub struct AppGraph {
    /// The apps in the order of their keys. The ids after the last app belong to sets, which have
    /// no edges.
    members: ByItem<Member>,
    graph: Graph,
    components: Components,
    pub cycle_count: usize,
}

/// An app in the graph.
pub struct Member {
    pub id: ItemId,
    pub key: AppKey,
    /// It declares or infers dependencies, so the policy is meant to refuse its syncs.
    pub is_ordered: bool,
    /// It is never held, since a broken controller would hold the commit that mends it.
    pub installs_controller: bool,
    /// It has `infer-apps`.
    pub infers: bool,
    /// It infers, and uses a CRD that no app is known to bring.
    pub lacks_crd: bool,
    /// The sets that it names and that have no app for its destination. It waits for all their apps.
    pub distant_sets: Vec<AppKey>,
    /// It requires an object that is no Application, for which only its parent's waves can wait.
    pub relies_on_parent: bool,
    /// It has `delete-in-order`, and the sync option without which that does nothing.
    pub deletes_in_order: bool,
    /// What is wrong with its declarations. An error holds the app.
    pub findings: Vec<Finding>,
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
    pub fn new(apps: &[&AppNode], cross_namespace: bool) -> Self {
        let targets = node::catalog(apps);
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
            let declared = &target.declared;
            let mut remarks = Remarks {
                findings: target.faults.clone(),
                ..Remarks::default()
            };
            declared_edges.add(&mut graph, id, &mut remarks);
            let mut findings = remarks.findings;
            let declares = !declared.depends_on.is_empty()
                || !declared.selectors.is_empty()
                || declared.infer_apps.is_some();
            if declares && app.installs_controller && !declared.never_held {
                findings.push(own_app(&target.label));
            }
            if let Some(span) = declared.infer_apps.clone() {
                let origin = Origin {
                    key: Key::InferApps,
                    text: "true".to_owned(),
                    span,
                };
                inferring.push((id, Arc::new(origin)));
            }
            if declared.deletes_in_order && !app.confirms_deletion {
                findings.push(unconfirmed_deletion(&target.label));
            }
            members.push(Member {
                id,
                key: app.key.clone(),
                is_ordered: declares && !app.installs_controller,
                installs_controller: app.installs_controller,
                infers: declared.infer_apps.is_some(),
                lacks_crd: false,
                distant_sets: remarks.distant_sets,
                relies_on_parent: remarks.relies_on_parent,
                deletes_in_order: declared.deletes_in_order && app.confirms_deletion,
                findings,
            });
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
        Self {
            members,
            components: Components::new(&graph),
            graph,
            cycle_count,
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

    /// The first app that depends on this one directly and passes a test.
    pub fn find_dependent(&self, app: &Member, fits: impl Fn(&Member) -> bool) -> Option<&Member> {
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

impl Member {
    /// The findings of one severity as one line, for a condition on the Application.
    pub fn summary(&self, severity: Severity) -> Option<String> {
        let findings: Vec<_> = self
            .findings
            .iter()
            .filter(|it| it.severity == severity)
            .collect();
        let mut parts = Vec::new();
        for finding in findings.iter().take(FINDINGS_SHOWN) {
            let mut part = finding.message.clone();
            for help in &finding.help {
                part += if part.ends_with('?') { " " } else { "; " };
                part += help;
            }
            if let Some((end, _)) = part.char_indices().nth(FINDING_LENGTH) {
                part.replace_range(end.., "…");
            }
            parts.push(part);
        }
        if findings.len() > FINDINGS_SHOWN {
            parts.push(format!("And {} more", findings.len() - FINDINGS_SHOWN));
        }
        (!parts.is_empty()).then(|| parts.join(". "))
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

fn own_app(label: &str) -> Finding {
    let message = format!("{label} installs the controller, so its syncs are never held");
    Finding::warning(Code::Unenforced, message)
        .help("give the controller an app of its own, or set `argocd-dag/hold: \"false\"`")
}

fn unconfirmed_deletion(label: &str) -> Finding {
    Finding::warning(
        Code::NoEffect,
        format!("`delete-in-order` of {label} has no effect"),
    )
    .help("add `Delete=confirm` to `spec.syncPolicy.syncOptions`")
}

fn dropped_edge(targets: &Catalog<Target>, edge: &inferred::Edge) -> Finding {
    let (user, provider) = (&targets[edge.user].label, &targets[edge.provider].label);
    let message = format!(
        "{user} doesn't wait for {provider}, which brings {}, since that would close a loop",
        edge.what
    );
    Finding::warning(Code::Cycle, message).help("move what it brings to an app of its own")
}
