//! Chooses the dependencies of each Application and set.

use std::collections::{BTreeMap, BTreeSet};

use super::summary::{Obstacle, Summary};
use super::units::{Unit, Units};
use super::waits::{self, Loops, item};
use crate::apps::{AllApps, AppId, AppNeed};
use crate::argocd::application::NotHeld;
use crate::migrate::declaration::{Basis, Item};
use crate::migrate::order::Relation;
use crate::migrate::refusal::Refusal;

/// One item of a `depends-on`.
#[derive(Clone)]
pub struct Dependency {
    /// The position of the unit that declares it.
    pub unit: usize,
    pub item: Item,
    /// The waits that it brings about: each pairs an app that is depended on with one of the unit's
    /// apps.
    pub pairs: Vec<(AppId, AppId)>,
}

/// The dependencies that are true and safe, including those that others imply.
pub fn candidates(
    all: &AllApps,
    units: &Units,
    summary: &mut Summary,
) -> Result<Vec<Dependency>, Refusal> {
    let enforced = waits::enforced(all);
    let held = closure(&enforced)?;
    let loops = Loops::new(all);
    let mut open: BTreeMap<AppId, Vec<&AppNeed>> = BTreeMap::new();
    let mut needed = enforced;
    for need in &all.needs {
        let is_inferred = need.evidence.iter().any(|it| !it.is_declared());
        if !is_inferred
            || waits::is_for_parent(all, need)
            || held.has(item(need.on), item(need.app))
        {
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
    let chooser = Chooser {
        all,
        units,
        needed: closure(&needed)?,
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
    let held = closure(&with(waits::enforced(all), &chosen))?;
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
}

impl Chooser<'_> {
    /// An item that meets the need, and is true for every app of the unit.
    fn choose(&self, position: usize, need: &AppNeed) -> Option<Dependency> {
        let unit = self.units.all.get(position).filter(|it| it.is_whole)?;
        let provider = self.units.of(need.on)?;
        let pairs_of = |apps_for: &dyn Fn(AppId) -> Vec<AppId>| {
            let mut pairs = Vec::new();
            for &member in &unit.members {
                pairs.extend(apps_for(member).into_iter().map(|on| (on, member)));
            }
            let is_true = |&(on, app): &(AppId, AppId)| self.needed.has(item(on), item(app));
            (pairs.contains(&(need.on, need.app)) && pairs.iter().all(is_true)).then_some(pairs)
        };
        let name = &self.all.tree.apps[need.on].spec.as_ref()?.key().name;
        let by_name = pairs_of(&|_| vec![need.on]);
        let by_set = (provider.is_set() && provider.is_whole)
            .then(|| pairs_of(&|member| self.units.meant_by(provider, member)))
            .flatten();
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
}

/// Drops the dependencies that follow from the others, from those that are declared already, or
/// from `given`.
pub fn fewest(
    all: &AllApps,
    given: &[Dependency],
    mut dependencies: Vec<Dependency>,
) -> Result<Vec<Dependency>, Refusal> {
    let known = with(waits::enforced(all), given);
    let implied = implied(&with(known.clone(), &dependencies))?.union(&known);
    dependencies.retain(|it| {
        !it.pairs
            .iter()
            .all(|&(on, app)| implied.has(item(on), item(app)))
    });
    // A set's name may have come after one of its own apps.
    let wider = dependencies.clone();
    dependencies.retain(|one| {
        !wider.iter().any(|other| {
            other.unit == one.unit
                && other.pairs.len() > one.pairs.len()
                && one.pairs.iter().all(|pair| other.pairs.contains(pair))
        })
    });
    Ok(dependencies)
}

fn with(mut relation: Relation, dependencies: &[Dependency]) -> Relation {
    for &(on, app) in dependencies.iter().flat_map(|it| &it.pairs) {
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
