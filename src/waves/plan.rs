//! From the graph to a plan: the wave of each object, the order in which Argo CD applies them, and
//! how long that takes.

use std::collections::HashMap;
use std::hash::Hash;

use index_vec::IndexVec;

use super::app::App;
use super::resource::Resource;
use crate::argocd::WAVE_PAUSE;
use crate::argocd::kinds::{APPLICATION, apply_rank};
use crate::argocd::phase::Phase;
use crate::graph::earliest::{self, Cause, Layout, earliest};
use crate::graph::fastest::fastest;
use crate::graph::{ByItem, Graph, ItemId};
use crate::k8s::kind::{Kind, KindId, NAMESPACE};
use crate::settings::Schedule;

pub struct Plan {
    pub waves: ByItem<i64>,
    pub causes: ByItem<Cause>,
    /// The sync as Argo CD will run it.
    pub steps: Vec<Step>,
    /// The tier and wave of every node, including hubs.
    pub layout: Layout,
}

impl Plan {
    /// The graph must have no cycle.
    #[tracing::instrument(name = "plan", skip_all)]
    pub(super) fn new(graph: &Graph, app: &App) -> Self {
        let layout = choose_waves(graph, app);
        let waves = layout.item_waves(graph);
        Self {
            steps: steps_of(app, &waves),
            waves,
            causes: earliest::causes(graph, &layout),
            layout,
        }
    }

    /// Whether an item gets another wave than it had.
    pub fn moves(&self, app: &App, id: ItemId) -> bool {
        self.waves[id] != app[id].wave
    }
}

fn choose_waves(graph: &Graph, app: &App) -> Layout {
    let earliest = with_late_gates(app, earliest(graph));
    if app.settings.order.schedule == Schedule::Earliest {
        return earliest;
    }
    let durations = durations(app);
    let fastest = with_late_gates(app, fastest(graph, &durations));
    let estimate =
        |layout: &Layout| estimate(&steps_of(app, &layout.item_waves(graph)), &durations);
    if estimate(&fastest) < estimate(&earliest) {
        fastest
    } else {
        earliest
    }
}

/// An early gate would hold back objects that may be the very ones to bring about what it awaits.
fn with_late_gates(app: &App, mut layout: Layout) -> Layout {
    for gate in app.gates.iter().filter(|gate| gate.whole_app().is_none()) {
        let waves = gate
            .waiters()
            .iter()
            .map(|waiter| layout.waves[waiter.id.node()]);
        if let Some(first) = waves.min() {
            layout.waves[gate.id.node()] = first.saturating_sub(1);
        }
    }
    layout
}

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

pub fn steps_of(app: &App, waves: &ByItem<i64>) -> Vec<Step> {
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

const GATE_SECONDS: u64 = 5;

/// How long each item takes to become healthy: its `takes`, or else a default for its kind.
pub fn durations(app: &App) -> ByItem<u64> {
    let resources = app.catalog.iter().map(|(_, resource)| {
        resource
            .declared
            .takes
            .unwrap_or_else(|| default_duration(resource))
    });
    resources
        .chain(app.gates.iter().map(|_| GATE_SECONDS))
        .collect()
}

fn default_duration(resource: &Resource) -> u64 {
    match resource.kind.as_str() {
        "StatefulSet" => 60,
        _ if resource.is(&APPLICATION) => 60,
        "PersistentVolumeClaim" | "Ingress" | "APIService" => 5,
        _ if resource.profile.is_load_balancer => 5,
        _ if resource.starts_pods() => 30,
        _ if resource.is_custom() && resource.has_health_check => 30,
        _ => 0,
    }
}

/// A wave lasts as long as its slowest object.
pub fn of_step(step: &Step, durations: &ByItem<u64>) -> u64 {
    step.ids().map(|id| durations[id]).max().unwrap_or(0)
}

/// Until all is healthy, with Argo CD's pauses.
pub fn estimate(steps: &[Step], durations: &ByItem<u64>) -> u64 {
    let with_pauses: u64 = steps
        .iter()
        .map(|step| of_step(step, durations) + WAVE_PAUSE)
        .sum();
    with_pauses.saturating_sub(WAVE_PAUSE)
}
