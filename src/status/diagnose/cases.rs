//! Each cause as it concerns one app. A `Cause` tells of its first app and its longest chain alone.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::advice::advise;
use super::causes::follow;
use super::diagnosis::{Advice, ChainLink, Diagnosis, Problem, Wait};
use crate::argocd::application::AppKey;
use crate::status::snapshot::Snapshot;

/// For how many causes one app gets a case.
const MOST_CASES: usize = 5;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Cases {
    /// In the order of the causes.
    pub told: Vec<Case>,
    /// How many more causes hold the app up.
    pub untold: usize,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Case {
    /// The app that has the problem: this one, or the one that its chain leads to. A deadlock has several.
    pub sites: Vec<AppKey>,
    /// The problem as that app has it.
    pub problem: Problem,
    /// The waits that lead from this app to the problem.
    pub chain: Vec<ChainLink>,
    pub advice: Vec<Advice>,
}

pub fn cases(snapshot: &Snapshot, diagnosis: &Diagnosis) -> BTreeMap<AppKey, Cases> {
    let mut all: BTreeMap<AppKey, Cases> = BTreeMap::new();
    for cause in &diagnosis.causes {
        let reached = || cause.apps.iter().chain(&cause.behind);
        let next: HashMap<&AppKey, &Wait> = reached()
            .zip(&cause.wait_indices)
            .map(|(key, &index)| (key, &diagnosis.apps[key].waits[index]))
            .collect();
        let sites: HashSet<&AppKey> = cause.apps.iter().collect();
        for key in reached() {
            let cases = all.entry(key.clone()).or_default();
            if cases.told.len() == MOST_CASES {
                cases.untold += 1;
                continue;
            }
            let chain = follow(key, &next);
            let site = chain.iter().find(|link| sites.contains(&link.app));
            let ChainLink { app: site, wait } = site.expect("a chain leads to its cause");
            // The cause's own has the first app's other objects too. A deadlock is no app's own.
            let own = wait.problem().filter(|_| *site != cause.apps[0]);
            let problem = own.unwrap_or(&cause.problem);
            cases.told.push(Case {
                sites: match wait.problem() {
                    Some(_) => vec![site.clone()],
                    None => cause.apps.clone(),
                },
                problem: problem.clone(),
                advice: advise(snapshot, problem, (site, wait), &chain),
                chain,
            });
        }
    }
    all
}
