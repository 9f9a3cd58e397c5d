//! The waves of a plan: the earliest, or the fastest, with each gate just ahead of its first
//! waiter.

use super::{steps, time};
use crate::app::model::App;
use crate::graph::Graph;
use crate::graph::earliest::{Layout, earliest};
use crate::graph::fastest::fastest;
use crate::settings::Schedule;

pub fn choose(graph: &Graph, app: &App) -> Layout {
    let earliest = with_late_gates(app, earliest(graph));
    if app.settings.order.schedule == Schedule::Earliest {
        return earliest;
    }
    let durations = time::durations(app);
    let fastest = with_late_gates(app, fastest(graph, &durations));
    let estimate =
        |layout: &Layout| time::estimate(&steps::of(app, &layout.item_waves(graph)), &durations);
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
