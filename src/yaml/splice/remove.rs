//! Removes keys.

use super::patch::{Patch, Source, written_range};
use super::target::Target;
use crate::yaml::tree::Entry;

/// Removes at most one entry of each target, since the patches for two neighbours could overlap.
/// Later rounds take the rest, and any duplicate or merged key that comes to light.
pub fn remove_keys(source: &Source, targets: &[Target]) -> Vec<Patch> {
    let mut patches = Vec::new();
    for target in targets {
        for change in target.changes {
            if change.value.is_none()
                && let Some(entry) = target.existing_entry(change)
            {
                patches.push(remove_entry(source, entry));
                break;
            }
        }
    }
    patches
}

pub fn remove_entry(source: &Source, entry: Entry) -> Patch {
    let mut siblings = entry.map.written_entries();
    let mut previous = None;
    for sibling in siblings.by_ref() {
        if sibling.key.id == entry.key.id {
            break;
        }
        previous = Some(sibling);
    }
    let next = siblings.next();

    let start = entry_start(source, entry);
    let end = entry.value.node().range().end;
    // In flow style the line may be the whole of a large document, so its start is not looked for.
    let has_own_lines = !entry.map.is_flow_map()
        && source.body[source.line_start(start)..start]
            .trim()
            .is_empty();
    match (previous, next) {
        // With no entry left, a block mapping would read as null.
        (None, None) => source.replace(entry.map, "{}"),
        _ if has_own_lines => Patch::delete(source.line_start(start)..source.line_end(end)),
        // What parts it from a neighbour, such as a comma, goes too.
        (_, Some(next)) => Patch::delete(start..entry_start(source, next)),
        (Some(previous), None) => Patch::delete(written_range(previous.value).end..end),
    }
}

/// Where its key is written, or the `?` before that.
fn entry_start(source: &Source, entry: Entry) -> usize {
    let key_start = written_range(entry.key).start;
    let before = source.body[..key_start].trim_end_matches([' ', '\t']);
    before.strip_suffix('?').map_or(key_start, str::len)
}
