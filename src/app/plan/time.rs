//! How long a sync takes, in seconds.

use super::steps::Step;
use crate::app::model::App;
use crate::app::resource::Resource;
use crate::argocd::WAVE_PAUSE;
use crate::argocd::kinds::APPLICATION;
use crate::graph::ByItem;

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
