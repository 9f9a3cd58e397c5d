//! The order in which Argo CD applies objects that have given waves.

use std::collections::HashMap;
use std::hash::Hash;

use index_vec::IndexVec;

use crate::app::model::App;
use crate::app::resource::Resource;
use crate::argocd::kinds::apply_rank;
use crate::argocd::phase::Phase;
use crate::graph::{ByItem, ItemId};
use crate::k8s::kind::Kind;
use crate::k8s::kinds::KindId;
use crate::k8s::well_known::NAMESPACE;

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
    pub id: ItemId,
    /// For a Namespace or CRD that Argo CD applies early, the object that causes that: its first
    /// user.
    pub pulled_by: Option<ItemId>,
}

impl Step {
    pub fn ids(&self) -> impl Iterator<Item = ItemId> {
        self.tasks.iter().map(|task| task.id)
    }
}

#[derive(Clone, Copy)]
struct Placed {
    phase: Phase,
    wave: i64,
    task: Task,
}

pub fn of(app: &App, waves: &ByItem<i64>) -> Vec<Step> {
    let kinds = &app.catalog.kinds;
    let mut placed = Vec::new();
    for (id, resource) in app.items() {
        for phase in resource.phases.iter() {
            placed.push(Placed {
                phase,
                wave: waves[id],
                task: Task {
                    id,
                    pulled_by: None,
                },
            });
        }
    }
    let ranks: IndexVec<KindId, usize> = kinds
        .iter()
        .map(|(_, kind)| apply_rank(&kind.kind))
        .collect();
    placed.sort_by_key(|placed| {
        let resource = &app[placed.task.id];
        (
            placed.phase,
            placed.wave,
            ranks[resource.kind_id],
            &resource.name,
        )
    });

    let placed = pull_forward(
        app,
        placed,
        |resource| resource.is(&NAMESPACE).then_some(resource.name.as_str()),
        // Argo CD gives the destination to every object that names none, cluster-scoped ones too.
        |resource| {
            resource
                .object
                .metadata()
                .text_at("namespace")
                .unwrap_or(&app.catalog.destination)
        },
    );
    let placed = pull_forward(
        app,
        placed,
        |resource| {
            Kind::defined_by(&resource.object).and_then(|kind| kinds.find(&kind.group, &kind.kind))
        },
        |resource| resource.kind_id,
    );

    let runs = placed.chunk_by(|left, right| (left.phase, left.wave) == (right.phase, right.wave));
    runs.map(|run| Step {
        phase: run[0].phase,
        wave: run[0].wave,
        tasks: run.iter().map(|placed| placed.task).collect(),
    })
    .collect()
}

/// Moves each object that provides something to just before the first object that uses it, if that
/// is earlier.
fn pull_forward<'a, Key: Eq + Hash>(
    app: &'a App,
    placed: Vec<Placed>,
    provides: impl Fn(&'a Resource) -> Option<Key>,
    uses: impl Fn(&'a Resource) -> Key,
) -> Vec<Placed> {
    let mut first_users: HashMap<Key, usize> = HashMap::new();
    // Each moved task, with its new position and whether it was there already.
    let mut moved: Vec<(usize, bool, Placed)> = Vec::with_capacity(placed.len());
    for (position, &own) in placed.iter().enumerate() {
        let resource = &app[own.task.id];
        let Some(key) = provides(resource) else {
            first_users.entry(uses(resource)).or_insert(position);
            moved.push((position, true, own));
            continue;
        };
        match first_users.get(&key) {
            Some(&user) => {
                let task = Task {
                    id: own.task.id,
                    pulled_by: Some(placed[user].task.id),
                };
                moved.push((
                    user,
                    false,
                    Placed {
                        task,
                        ..placed[user]
                    },
                ));
            }
            None => moved.push((position, true, own)),
        }
    }
    moved.sort_by_key(|&(position, stays, _)| (position, stays));
    moved.into_iter().map(|(_, _, placed)| placed).collect()
}

/// Whether Argo CD waits for a step to be healthy. A sync that prunes may also wait for the last.
pub fn is_awaited(app: &App, steps: &[Step], position: usize) -> bool {
    position + 1 < steps.len() || steps[position].ids().any(|id| app[id].is_hook)
}

/// For each item, whether Argo CD waits for it.
pub fn awaited_items(app: &App, steps: &[Step]) -> ByItem<bool> {
    let mut awaited = app.by_item(|_| false);
    for (position, step) in steps.iter().enumerate() {
        if is_awaited(app, steps, position) {
            for id in step.ids() {
                awaited[id] = true;
            }
        }
    }
    awaited
}
