//! The diagnosis as a whole. It joins equal problems into causes, and finds the apps that are
//! behind each.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::advice::advise;
use super::assess::{Assessment, assess, at_other_revision};
use super::dependencies::Dependencies;
use super::diagnosis::{
    AppStatus, Cause, ChainLink, Diagnosis, Problem, Reason, State, Unseen, Wait,
};
use crate::argocd::application::AppKey;
use crate::cluster::collection::APPLICATIONS;
use crate::finding::{ObjectKey, words};
use crate::status::lookup::{Gap, Lookup, Obstacle, cluster_of_objects};
use crate::status::selection::{Selection, SelectionError};
use crate::status::snapshot::{Snapshot, Wanted};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// The chosen apps, and what they wait for.
    Chosen,
    /// Every app in the snapshot.
    All,
}

pub fn diagnose(
    snapshot: &Snapshot,
    selection: &Selection,
    extent: Extent,
) -> Result<(Diagnosis, Wanted), SelectionError> {
    let chosen = selection.resolve(snapshot)?;
    let mut lookup = Lookup::new(snapshot, cluster_of_objects(snapshot, &chosen));
    let mut dependencies = Dependencies::new(snapshot);
    // The other apps are assessed too, since they may be queued behind a chosen one. Nothing is
    // read for them.
    let mut assessments = BTreeMap::new();
    for app in snapshot.apps.values().filter(|app| !app.is_settled()) {
        assessments.insert(app.key(), assess(&mut lookup, &mut dependencies, app));
    }

    if let Some(commit) = &selection.commit {
        for key in commit.late(&chosen, !selection.names.is_empty()) {
            let assessment = || at_other_revision(&snapshot.apps[key], &commit.id);
            assessments.entry(key).or_insert_with(assessment);
        }
    }

    let chosen: HashSet<&AppKey> = chosen.iter().map(|app| app.key()).collect();
    let shown = match extent {
        Extent::Chosen => chosen.clone(),
        Extent::All => snapshot.apps.keys().collect(),
    };
    let involved = involved(&shown, &assessments);
    let causes = Tracer::new(snapshot, &assessments, &chosen).causes(&involved);

    let mut apps = BTreeMap::new();
    let (mut wanted, mut gaps) = (BTreeSet::new(), Vec::new());
    // The namespaces whose graphs bear on what is shown.
    let mut graphs = BTreeSet::new();
    for key in shown
        .iter()
        .chain(&involved)
        .copied()
        .collect::<BTreeSet<_>>()
    {
        let app = &snapshot.apps[key];
        let mut status = AppStatus {
            is_chosen: chosen.contains(key),
            state: State::Settled,
            sync: app.status.sync.status.clone(),
            health: app.status.health.status.clone(),
            waits: Vec::new(),
            queued: Vec::new(),
        };
        if let Some(assessment) = assessments.remove(key) {
            status.state = assessment.state;
            status.waits = assessment.waits;
            status.queued = assessment.queued;
            wanted.extend(assessment.requests.wanted);
            gaps.extend(assessment.requests.gaps.into_iter().map(|gap| (key, gap)));
        }
        if extent == Extent::All || app.is_held() || app.is_being_deleted() {
            graphs.insert(&key.namespace);
        }
        apps.insert(key.clone(), status);
    }
    wanted.extend(
        graphs
            .into_iter()
            .filter_map(|it| snapshot.place_of_apps_file(it)),
    );
    let unseen = unseen(gaps);
    let diagnosis = Diagnosis {
        apps,
        causes,
        unseen,
    };
    Ok((diagnosis, wanted))
}

/// The chosen apps that are unsettled and all that they wait for, sorted.
fn involved<'a>(
    chosen: &HashSet<&'a AppKey>,
    assessments: &BTreeMap<&'a AppKey, Assessment>,
) -> Vec<&'a AppKey> {
    let mut involved = BTreeSet::new();
    let mut open: Vec<&AppKey> = chosen.iter().copied().collect();
    while let Some(key) = open.pop() {
        if let Some((&key, assessment)) = assessments.get_key_value(key)
            && involved.insert(key)
        {
            open.extend(assessment.waits.iter().filter_map(|wait| wait.app()));
        }
    }
    involved.into_iter().collect()
}

fn unseen(gaps: Vec<(&AppKey, Gap)>) -> Vec<Unseen> {
    type Hidden<'a> = (BTreeSet<String>, BTreeSet<String>, BTreeSet<&'a AppKey>);
    let mut by_obstacle: BTreeMap<(Obstacle, bool), Hidden> = BTreeMap::new();
    for (app, gap) in gaps {
        // Applications may be in another cluster than their objects, so they are listed apart.
        let key = (gap.obstacle, gap.resource != APPLICATIONS);
        let (resources, namespaces, apps) = by_obstacle.entry(key).or_default();
        resources.insert(gap.resource);
        namespaces.extend(Some(gap.namespace).filter(|it| !it.is_empty()));
        apps.insert(app);
    }
    let mut unseen = Vec::new();
    for ((obstacle, _), (resources, namespaces, apps)) in by_obstacle {
        unseen.push(Unseen {
            obstacle,
            resources: resources.into_iter().collect(),
            namespaces: namespaces.into_iter().collect(),
            apps: apps.into_iter().cloned().collect(),
        });
    }
    unseen
}

/// Problems with one of these reasons and the same message have one remedy, whichever objects show
/// them.
const SHARED: [&str; 2] = ["ImagePullBackOff", "Unschedulable"];

/// An app, with one of its waits.
type Link<'a> = (&'a AppKey, &'a Wait);

/// What makes two problems one.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    /// An object, with the cluster that it is in.
    Object(&'a str, &'a ObjectKey),
    /// A webhook, with the cluster that calls it.
    Webhook(&'a str, Option<&'a str>),
    Message(&'a Reason, &'a str),
    App(&'a AppKey, &'a Reason),
}

struct Tracer<'a> {
    snapshot: &'a Snapshot,
    assessments: &'a BTreeMap<&'a AppKey, Assessment>,
    chosen: &'a HashSet<&'a AppKey>,
    /// Who waits for each app.
    waiters: HashMap<&'a AppKey, Vec<Link<'a>>>,
}

impl<'a> Tracer<'a> {
    pub fn new(
        snapshot: &'a Snapshot,
        assessments: &'a BTreeMap<&'a AppKey, Assessment>,
        chosen: &'a HashSet<&'a AppKey>,
    ) -> Self {
        let mut waiters: HashMap<_, Vec<_>> = HashMap::new();
        for (&key, assessment) in assessments {
            for wait in &assessment.waits {
                if let Some(other) = wait.app() {
                    waiters.entry(other).or_default().push((key, wait));
                }
            }
        }
        Self {
            snapshot,
            assessments,
            chosen,
            waiters,
        }
    }

    /// `involved` has every unsettled app that a chosen one waits for, at any distance.
    pub fn causes(&self, involved: &[&'a AppKey]) -> Vec<Cause> {
        let mut groups: Vec<(Problem, Vec<Link>)> = Vec::new();
        let mut positions = HashMap::new();
        let mut links: Vec<Link> = Vec::new();
        for &key in involved {
            links.extend(self.assessments[key].waits.iter().map(|wait| (key, wait)));
        }
        // The app that owns an object comes before those whose gates wait for it.
        links.sort_by_key(|(_, wait)| wait.gate.is_some());
        for &(key, wait) in &links {
            let Some(problem) = wait.problem() else {
                continue;
            };
            let position = *positions
                .entry(self.identity((key, wait), problem))
                .or_insert(groups.len());
            if position == groups.len() {
                groups.push((problem.clone(), Vec::new()));
            }
            let (first, sites) = &mut groups[position];
            first.since = first.since.into_iter().chain(problem.since).min();
            if sites.first().is_some_and(|(site, _)| *site == key) {
                let other = problem
                    .object
                    .iter()
                    .filter(|&it| Some(it) != first.object.as_ref());
                first.others.extend(other.cloned());
            } else if sites.last().is_none_or(|(site, _)| *site != key) {
                sites.push((key, wait));
            }
        }
        groups.extend(self.deadlocks(involved, &links));

        let causes = groups.into_iter();
        let mut causes: Vec<_> = causes.map(|(it, sites)| self.trace(it, &sites)).collect();
        causes.sort_by_key(|cause| {
            let problem = &cause.problem;
            // Manual sync is often intended, and then for many apps at once.
            let is_routine = problem.reason == Reason::AutoSyncOff && cause.behind.is_empty();
            let size = cause.apps.len() + cause.behind.len();
            (!problem.is_fault, is_routine, Reverse(size), problem.since)
        });
        causes
    }

    fn identity(&self, (key, wait): Link<'a>, problem: &'a Problem) -> Identity<'a> {
        let destination = self.snapshot.apps[key].spec.destination.cluster();
        match (&problem.reason, &problem.object) {
            (Reason::Reported(word), _) if SHARED.contains(&word.as_str()) => {
                Identity::Message(&problem.reason, &problem.message)
            }
            (Reason::WebhookFailed, _) => Identity::Webhook(destination, wait.webhook.as_deref()),
            (_, Some(object)) => Identity::Object(destination, object),
            (Reason::Reported(_) | Reason::Syncing, None) => Identity::App(key, &problem.reason),
            (reason, None) => Identity::Message(reason, &problem.message),
        }
    }

    /// Apps that wait for each other, each with one of its waits within the loop.
    fn deadlocks(&self, apps: &[&'a AppKey], links: &[Link<'a>]) -> Vec<(Problem, Vec<Link<'a>>)> {
        let mut graph = DiGraph::<&AppKey, ()>::new();
        let nodes: HashMap<&AppKey, NodeIndex> =
            apps.iter().map(|&key| (key, graph.add_node(key))).collect();
        for (key, wait) in links {
            if let Some(other) = wait.app() {
                graph.add_edge(nodes[key], nodes[other], ());
            }
        }
        let mut deadlocks = Vec::new();
        for mut component in kosaraju_scc(&graph) {
            component.sort_unstable();
            let members: HashSet<&AppKey> = component.iter().map(|&node| graph[node]).collect();
            let mut sites = Vec::new();
            for key in component.iter().map(|&node| graph[node]) {
                let mut waits = self.assessments[key].waits.iter();
                let inner = waits.find(|wait| wait.app().is_some_and(|it| members.contains(it)));
                sites.extend(inner.map(|wait| (key, wait)));
            }
            let names = words::some_of(sites.iter().map(|(key, _)| &key.name), 5);
            let message = match sites.len() {
                0 => continue,
                1 => format!("{names} waits for itself"),
                _ => format!("{names} wait for each other"),
            };
            let apps = sites.iter().map(|(key, _)| &self.snapshot.apps[*key]);
            let since = apps
                .filter_map(|app| app.status.running_operation()?.started_at.time())
                .max();
            deadlocks.push((
                Problem::fault(Reason::Deadlock, message).since(since),
                sites,
            ));
        }
        deadlocks
    }

    fn trace(&self, problem: Problem, sites: &[Link<'a>]) -> Cause {
        // Each app that is reached, with the wait that leads from it towards the problem.
        let mut next: HashMap<&AppKey, &Wait> = sites.iter().copied().collect();
        let mut queue: VecDeque<&AppKey> = sites.iter().map(|(key, _)| *key).collect();
        let mut behind = Vec::new();
        while let Some(key) = queue.pop_front() {
            for &(waiter, wait) in self.waiters.get(key).into_iter().flatten() {
                if !next.contains_key(waiter) {
                    next.insert(waiter, wait);
                    behind.push(waiter);
                    queue.push_back(waiter);
                }
            }
        }

        let candidates = behind.iter().rev().chain(sites.iter().map(|(key, _)| key));
        let farthest = candidates.copied().find(|key| self.chosen.contains(key));
        let chain = follow(farthest.unwrap_or(sites[0].0), &next);
        let index_of_wait = |key: &AppKey| {
            let mut waits = self.assessments[key].waits.iter();
            let index = waits.position(|wait| std::ptr::eq(wait, next[key]));
            index.expect("the waits are those of the assessments")
        };
        let reached = sites.iter().map(|(key, _)| key).chain(&behind);
        Cause {
            advice: advise(self.snapshot, &problem, sites[0], &chain),
            wait_indices: reached.map(|key| index_of_wait(key)).collect(),
            problem,
            apps: sites.iter().map(|(key, _)| (*key).clone()).collect(),
            behind: behind.into_iter().cloned().collect(),
            chain,
        }
    }
}

/// The waits that lead from an app to a problem. `next` has the one to follow from each app.
pub(super) fn follow(start: &AppKey, next: &HashMap<&AppKey, &Wait>) -> Vec<ChainLink> {
    let (mut chain, mut at) = (Vec::new(), Some(start));
    // The walk round a deadlock must end.
    let mut seen = HashSet::new();
    while let Some(app) = at.filter(|&key| seen.insert(key))
        && let Some(&wait) = next.get(app)
    {
        at = wait.app();
        chain.push(ChainLink {
            app: app.clone(),
            wait: wait.clone(),
        });
    }
    chain
}
