//! What the views say of gates: the hook Jobs that this tool adds to wait for something.

use crate::app::gates::Gate;

/// What a gate waits for, as an object's annotation has it. A gate for the whole app has no such
/// object.
pub fn awaited_item(gate: &Gate) -> Option<&str> {
    Some(&gate.waiters().last()?.origin.text)
}

/// Why a gate is in its wave, where no edge forces it there.
pub fn why_placed(gate: &Gate) -> String {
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
