//! Views of an outcome. Nothing here decides anything about the order.

pub mod changes;
pub mod explain;
pub mod findings;
mod markdown;
pub mod picture;
pub mod plan;
mod reach;
mod terminal;
mod view;

pub use view::View;

use crate::app::Resource;

/// The `version` of every JSON output. It rises only when a field goes or changes its meaning.
const JSON_VERSION: u32 = 1;

/// Users' text for a terminal or a log, where a control character could forge a line or move the cursor.
pub fn plain(text: &str) -> String {
    let is_odd =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .flat_map(|c| {
            if is_odd(c) {
                c.escape_default().collect()
            } else {
                vec![c]
            }
        })
        .collect()
}

/// An object's label, with the name that it has in the cluster.
pub fn title(resource: &Resource) -> String {
    let kind = resource.label.strip_suffix(&resource.first_name);
    kind.map_or_else(
        || resource.label.clone(),
        |kind| format!("{kind}{}", resource.name),
    )
}

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).expect("the outputs have only text as keys") + "\n"
}
