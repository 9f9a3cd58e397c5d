//! Chooses the dependencies of each Application and set, leaving out those that hold already and
//! those that would hang.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use petgraph::algo::kosaraju_scc;

use super::units::{Obstacle, Summary, Unit, Units};
use crate::argocd::application::NotHeld;
use crate::graph::ItemId;
use crate::migrate::order::Relation;
use crate::migrate::summary::{Basis, Item, Refusal};
use crate::repo::{AllApps, AppId, AppNeed, Wait};

/// One item of a `depends-on`.
#[derive(Clone)]
pub struct Dependency {
    /// The position of the unit that declares it.
    pub unit: usize,
    pub item: Item,
    pub pairs: Rc<Pairs>,
}

/// The waits that an item brings about: each pairs an app that is depended on with one of the unit's
/// apps.
type Pairs = BTreeSet<(AppId, AppId)>;

/// The dependencies that are true and safe, including those that others imply.
pub fn candidates(
    all: &AllApps,
    units: &Units,
    summary: &mut Summary,
) -> Result<Vec<Dependency>, Refusal> {
    let enforced = enforced_waits(all);
    let held = closure(&enforced)?;
    let loops = Loops::new(all);
    let mut open: BTreeMap<AppId, Vec<&AppNeed>> = BTreeMap::new();
    let mut needed = enforced;
    for need in &all.needs {
        let is_inferred = need.evidence.iter().any(|it| !it.is_declared());
        if !is_inferred || is_for_parent(all, need) || held.has(item(need.on), item(need.app)) {
            continue;
        }
        match obstacle(all, &loops, need) {
            Some(why) => summary.leave_out(why, all.name(need.app), all.name(need.on).to_owned()),
            None => {
                needed.add(item(need.on), item(need.app));
                open.entry(need.app).or_default().push(need);
            }
        }
    }
    let mut chooser = Chooser {
        all,
        units,
        needed: closure(&needed)?,
        tried: HashMap::new(),
    };
    let mut chosen = Vec::new();
    let mut unmet = Vec::new();
    for (position, unit) in units.all.iter().enumerate() {
        let mut covered = BTreeSet::new();
        for &need in unit.members.iter().filter_map(|it| open.get(it)).flatten() {
            if covered.contains(&(need.on, need.app)) {
                continue;
            }
            match chooser.choose(position, need) {
                Some(dependency) => {
                    covered.extend(dependency.pairs.iter().copied());
                    chosen.push(dependency);
                }
                None => unmet.push((unit, need)),
            }
        }
    }
    let held = closure(&with(enforced_waits(all), &chosen))?;
    unmet.retain(|(_, need)| !held.has(item(need.on), item(need.app)));
    report_unmet(all, &unmet, summary);
    Ok(chosen)
}

fn obstacle(all: &AllApps, loops: &Loops, need: &AppNeed) -> Option<Obstacle> {
    if loops.has(need) {
        return Some(Obstacle::Loop);
    }
    let [Some(app), Some(on)] = [need.app, need.on].map(|id| all.tree.apps[id].spec.as_ref())
    else {
        return Some(Obstacle::Unseen);
    };
    if app.argocd_cluster != on.argocd_cluster || app.key().namespace != on.key().namespace {
        return Some(Obstacle::Unseen);
    }
    match app.application.why_not_held()? {
        NotHeld::OptedOut => Some(Obstacle::OptedOut),
        NotHeld::RollingSync => Some(Obstacle::RollingSync),
        // The dependency is listed, for when the app gets an automated sync.
        NotHeld::Manual => None,
    }
}

fn report_unmet(all: &AllApps, unmet: &[(&Unit, &AppNeed)], summary: &mut Summary) {
    let mut counts = BTreeMap::new();
    for (unit, need) in unmet {
        let key = (unit.title(), unit.is_whole, unit.members.len(), need.on);
        *counts.entry(key).or_insert(0) += 1;
    }
    for ((title, is_whole, members, on), count) in counts {
        let why = if is_whole {
            Obstacle::SomeMembers
        } else {
            Obstacle::UnknownMembers
        };
        summary.leave_out(
            why,
            &title,
            format!("{} ({count} of {members})", all.name(on)),
        );
    }
}

struct Chooser<'a> {
    all: &'a AllApps,
    units: &'a Units<'a>,
    /// What each app needs, also by way of others, with no loop in it.
    needed: Relation,
    /// For the position of a unit and an item, its pairs if they are all true. The apps of a set
    /// mostly ask for the same ones.
    tried: HashMap<(usize, Target), Option<Rc<Pairs>>>,
}

/// What an item names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Target {
    App(AppId),
    /// A set, by its first app.
    SetOf(AppId),
}

impl Chooser<'_> {
    /// An item that meets the need, and is true for every app of the unit.
    fn choose(&mut self, position: usize, need: &AppNeed) -> Option<Dependency> {
        let unit = self.units.all.get(position).filter(|it| it.is_whole)?;
        let provider = self.units.of(need.on)?;
        let name = &self.all.tree.apps[need.on].spec.as_ref()?.key().name;
        let by_name = self.true_pairs(position, Target::App(need.on));
        let by_set = (provider.is_set() && provider.is_whole)
            .then(|| self.true_pairs(position, Target::SetOf(provider.members[0])))
            .flatten()
            .filter(|pairs| pairs.contains(&(need.on, need.app)));
        // A set's name also means the apps that it will have, so it must stand for more than one.
        let by_set = by_set.filter(|pairs| by_name.as_ref() != Some(pairs));
        let (text, pairs) = match by_set {
            Some(pairs) => (provider.title(), pairs),
            None => (format!("Application/{name}"), by_name?),
        };
        let evidence = need.evidence.iter().find(|it| !it.is_declared())?;
        let mut words = evidence.sentence();
        if unit.is_set() {
            words = format!("in {}, {words}", self.all.name(need.app));
        }
        let basis = Basis::Evidence(words);
        Some(Dependency {
            unit: position,
            item: Item { text, basis },
            pairs,
        })
    }

    fn true_pairs(&mut self, position: usize, target: Target) -> Option<Rc<Pairs>> {
        let (units, needed) = (self.units, &self.needed);
        let work_out = || {
            let mut pairs = Pairs::new();
            for &member in &units.all[position].members {
                let providers = match &target {
                    Target::App(app) => std::slice::from_ref(app),
                    Target::SetOf(app) => units.meant_by(units.of(*app)?, member),
                };
                for &on in providers {
                    if !needed.has(item(on), item(member)) {
                        return None;
                    }
                    pairs.insert((on, member));
                }
            }
            Some(Rc::new(pairs))
        };
        self.tried
            .entry((position, target))
            .or_insert_with(work_out)
            .clone()
    }
}

/// Drops the dependencies that follow from the others, from those that are declared already, or
/// from `given`.
pub fn fewest(
    all: &AllApps,
    given: &[Dependency],
    mut dependencies: Vec<Dependency>,
) -> Result<Vec<Dependency>, Refusal> {
    let known = with(enforced_waits(all), given);
    let implied = implied(&with(known.clone(), &dependencies))?.union(&known);
    dependencies.retain(|it| {
        !it.pairs
            .iter()
            .all(|&(on, app)| implied.has(item(on), item(app)))
    });
    // A set's name may have come after one of its own apps.
    let mut kept = Vec::new();
    for of_unit in dependencies.chunk_by(|one, other| one.unit == other.unit) {
        let is_covered = |one: &Dependency| {
            let mut wider = of_unit.iter().filter(|it| it.pairs.len() > one.pairs.len());
            wider.any(|other| one.pairs.is_subset(&other.pairs))
        };
        kept.extend(of_unit.iter().filter(|one| !is_covered(one)).cloned());
    }
    Ok(kept)
}

fn with(mut relation: Relation, dependencies: &[Dependency]) -> Relation {
    for &(on, app) in dependencies.iter().flat_map(|it| &*it.pairs) {
        relation.add(item(on), item(app));
    }
    relation
}

fn implied(relation: &Relation) -> Result<Relation, Refusal> {
    relation.implied().map_err(|_| {
        let help = "`check --all-apps` shows it; remove one of them";
        Refusal::new("the dependencies of the Applications have a cycle", help)
    })
}

pub fn closure(relation: &Relation) -> Result<Relation, Refusal> {
    Ok(implied(relation)?.union(relation))
}

/// An app as an item of a [`Relation`].
pub fn item(app: AppId) -> ItemId {
    ItemId::new(app.index())
}

/// The waits that the controller enforces already.
pub fn enforced_waits(all: &AllApps) -> Relation {
    let mut enforced = Relation::new(all.tree.apps.len());
    for &(on, app) in all.controller_edges.iter().filter(|(on, app)| on != app) {
        enforced.add(item(on), item(app));
    }
    enforced
}

/// Whether a child needs its own parent. The parent has applied that by the time that it creates
/// the child, or else its waves are at fault. Waiting for the parent would hang the child.
fn is_for_parent(all: &AllApps, need: &AppNeed) -> bool {
    all.tree.is_ancestor(need.on, need.app)
}

/// Tells the needs that lie on a loop, of needs and of all that makes apps wait.
///
/// No need of a loop can be declared, not even one. Apps that need each other get ready side by
/// side, and if either is held until the other is ready, neither ever is.
struct Loops<'a> {
    all: &'a AllApps,
    /// The strongly connected component of each milestone of the sync.
    components: Vec<usize>,
}

impl<'a> Loops<'a> {
    pub fn new(all: &'a AllApps) -> Self {
        let mut timeline = all.schedule.timeline().clone();
        let is_wait = |wait: Wait| !matches!(wait, Wait::Need { .. });
        timeline
            .graph
            .retain_edges(|graph, edge| is_wait(graph[edge]));
        for need in all.needs.iter().filter(|need| !is_for_parent(all, need)) {
            let (on, app) = (need.on, need.app);
            // One that is never declared, or is declared in its own way, only keeps the app from
            // being ready.
            if all.tree.is_ancestor(app, on) || need.evidence.iter().all(|it| it.is_declared()) {
                timeline.add(timeline.ready(on), timeline.ready(app), Wait::Controller);
            } else {
                timeline.add(timeline.settled(on), timeline.start(app), Wait::Controller);
            }
        }
        let mut components = vec![0; timeline.graph.node_count()];
        for (position, milestones) in kosaraju_scc(&timeline.graph).into_iter().enumerate() {
            for milestone in milestones {
                components[milestone.index()] = position;
            }
        }
        Self { all, components }
    }

    pub fn has(&self, need: &AppNeed) -> bool {
        let timeline = self.all.schedule.timeline();
        let (settled, start) = (timeline.settled(need.on), timeline.start(need.app));
        self.all.tree.is_ancestor(need.app, need.on)
            || self.components[settled.index()] == self.components[start.index()]
    }
}
