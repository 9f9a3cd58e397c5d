//! The order in which Argo CD applies objects that have given waves.

use std::collections::HashMap;

use crate::app::{App, Id, Resource};
use crate::argocd::kinds::{Kind, apply_rank};
use crate::argocd::phase::Phase;

/// One wave of one phase.
#[derive(Clone, Debug)]
pub struct Step {
    pub phase: Phase,
    pub wave: i64,
    /// In the order in which they are applied. A hook of several phases is in a step of each.
    pub tasks: Vec<Task>,
}

#[derive(Clone, Copy, Debug)]
pub struct Task {
    pub id: Id,
    /// For a Namespace or CRD that Argo CD applies sooner than its wave and kind say: its first user.
    pub pulled_by: Option<Id>,
}

type Placed = (Phase, i64, Task);

pub fn steps(app: &App, waves: &[i64]) -> Vec<Step> {
    let each = app.iter().flat_map(|(id, one)| {
        one.phases.iter().map(move |phase| {
            (
                phase,
                waves[id],
                Task {
                    id,
                    pulled_by: None,
                },
            )
        })
    });
    let mut tasks: Vec<Placed> = each.collect();
    let ranks: Vec<usize> = app
        .kinds
        .iter()
        .map(|kind| apply_rank(&kind.kind))
        .collect();
    tasks.sort_by_key(|&(phase, wave, Task { id, .. })| {
        (phase, wave, ranks[app[id].kind_id], &app[id].name)
    });

    // Argo CD gives the destination namespace to every object that names none, cluster-scoped ones too.
    let namespace = |one: &'_ Resource| {
        one.object
            .metadata()
            .text_at("namespace")
            .unwrap_or(app.destination())
            .to_owned()
    };
    pull_forward(
        app,
        &mut tasks,
        |one| one.is("", "Namespace").then(|| one.name.clone()),
        namespace,
    );
    let defined = |crd: &Resource| {
        Kind::defined_by(&crd.object).and_then(|kind| app.kinds.find(&kind.group, &kind.kind))
    };
    pull_forward(app, &mut tasks, defined, |one| one.kind_id);

    let step = |run: &[Placed]| Step {
        phase: run[0].0,
        wave: run[0].1,
        tasks: run.iter().map(|placed| placed.2).collect(),
    };
    tasks
        .chunk_by(|one, other| (one.0, one.1) == (other.0, other.1))
        .map(step)
        .collect()
}

/// Moves each object that provides something to just before the first object that uses it, if that is earlier.
fn pull_forward<K: Eq + std::hash::Hash>(
    app: &App,
    tasks: &mut Vec<Placed>,
    provides: impl Fn(&Resource) -> Option<K>,
    uses: impl Fn(&Resource) -> K,
) {
    let mut first_users: HashMap<K, usize> = HashMap::new();
    let mut moved: Vec<((usize, bool), Placed)> = Vec::with_capacity(tasks.len());
    for (at, &(phase, wave, task)) in tasks.iter().enumerate() {
        let user = match provides(&app[task.id]) {
            Some(key) => first_users.get(&key).copied(),
            None => {
                first_users.entry(uses(&app[task.id])).or_insert(at);
                None
            }
        };
        moved.push(match user.map(|user| (user, tasks[user])) {
            Some((at, (phase, wave, user))) => (
                (at, false),
                (
                    phase,
                    wave,
                    Task {
                        pulled_by: Some(user.id),
                        ..task
                    },
                ),
            ),
            None => ((at, true), (phase, wave, task)),
        });
    }
    moved.sort_by_key(|(place, _)| *place);
    *tasks = moved.into_iter().map(|(_, placed)| placed).collect();
}

/// Whether Argo CD waits for a step to be healthy. A sync that prunes may also wait for the last one.
pub fn is_awaited(app: &App, steps: &[Step], at: usize) -> bool {
    at + 1 < steps.len() || steps[at].tasks.iter().any(|task| app[task.id].is_hook)
}
