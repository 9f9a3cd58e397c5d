//! The words for a wave, for a gate, and for why an object is in its wave.

use super::plan::View;
use crate::argocd::phase::Phase;
use crate::declare::key::Key;
use crate::graph::earliest::Cause;
use crate::graph::{ItemId, Link, Order, Reason, Role};
use crate::settings::ExistingWaves;
use crate::waves::gates::Gate;
use crate::waves::plan::Task;

/// Why a task is in its step. `None` where nothing but the default puts it there.
pub fn why_in_step(view: &View, task: Task) -> Option<String> {
    match task.pulled_by {
        Some(first_user) => Some(why_pulled_forward(view, first_user)),
        None => why_in_wave(view, task.id),
    }
}

/// Why a Namespace or a CRD is applied sooner than its wave says.
pub fn why_pulled_forward(view: &View, first_user: ItemId) -> String {
    let user = view.title(first_user);
    format!("Argo CD applies it ahead of {user}, its first user")
}

/// Why an object has its wave. `None` where nothing but the default puts it there.
pub fn why_in_wave(view: &View, id: ItemId) -> Option<String> {
    let cause = view.plan.causes[id];
    if let Some(gate) = view.app.gate(id)
        && matches!(cause, Cause::Start | Cause::Delayed)
    {
        return Some(why_placed(gate));
    }
    let why = match cause {
        Cause::Edge { edge, other } => relation(view, view.graph.link(edge), other),
        Cause::Start if keeps_written_wave(view, id) => "its hand-written wave".to_owned(),
        Cause::Start => return None,
        Cause::Pushed => "after the hand-written waves before its own".to_owned(),
        Cause::Delayed => "later than it could be, to save time".to_owned(),
    };
    Some(why)
}

/// A hook keeps its wave even under `existing-waves: replace`.
fn keeps_written_wave(view: &View, id: ItemId) -> bool {
    let keeps_all = view.app.settings.order.existing_waves == ExistingWaves::Keep;
    (keeps_all || view.app[id].is_hook) && view.written_wave(id).is_some()
}

/// `after StatefulSet/db`, with the reason unless that is a plain `depends-on`.
pub fn relation(view: &View, link: Link, earlier: ItemId) -> String {
    let order = link.order;
    let place = if view.graph.role(link.earlier) == Role::Barrier && order == Order::NotBefore {
        "at the end".to_owned()
    } else {
        format!("{} {}", order.words(), view.title(earlier))
    };
    match link.reason {
        Reason::Declared(origin) if origin.key == Key::DependsOn => place,
        reason => format!("{place}, because {}", reason.because()),
    }
}

/// `Sync wave 2`, or for a hook of several phases `PreSync, PostSync wave 2`.
pub fn place(view: &View, id: ItemId) -> String {
    let phases: Vec<&str> = view.app[id].phases.iter().map(Phase::name).collect();
    if phases.is_empty() {
        return "no wave".to_owned();
    }
    format!("{} wave {}", phases.join(", "), view.plan.waves[id])
}

/// What a gate waits for, as an object's annotation has it. A gate for the whole app has no such
/// object.
pub fn awaited_item(gate: &Gate) -> Option<&str> {
    Some(&gate.waiters().last()?.origin.text)
}

/// Why a gate is in its wave, where no edge forces it there.
fn why_placed(gate: &Gate) -> String {
    if let Some(item) = gate.whole_app() {
        return format!("it holds the whole app for `{item}`");
    }
    match gate.waiters().first() {
        Some(waiter) => format!(
            "ahead of the first object that waits for `{}`",
            waiter.origin.text
        ),
        None => "nothing waits for it any more".to_owned(),
    }
}

/// `Sync wave 2`
pub fn wave_title(phase: Phase, wave: i64) -> String {
    format!("{} wave {wave}", phase.name())
}
