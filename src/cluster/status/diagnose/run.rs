//! The diagnosis as a whole.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::assess::{Assessment, assess};
use super::causes::Tracer;
use super::dependencies::Dependencies;
use super::model::{AppStatus, Diagnosis, State, Unseen};
use crate::argocd::application::AppKey;
use crate::cluster::status::lookup::{Gap, Lookup, Obstacle};
use crate::cluster::status::selection::{Selection, SelectionError, cluster_of_objects};
use crate::cluster::status::snapshot::{APPLICATIONS, Snapshot, Wanted};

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

    let chosen: HashSet<&AppKey> = chosen.iter().map(|app| app.key()).collect();
    let shown = match extent {
        Extent::Chosen => chosen.clone(),
        Extent::All => snapshot.apps.keys().collect(),
    };
    let involved = involved(&shown, &assessments);
    let causes = Tracer::new(snapshot, &assessments, &chosen).causes(&involved);

    let mut apps = BTreeMap::new();
    let (mut wanted, mut gaps) = (BTreeSet::new(), Vec::new());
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
        apps.insert(key.clone(), status);
    }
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
