//! What all JSON outputs share.

use serde::Serialize;

/// The `version` of every JSON output. It rises only when a field goes or changes its meaning.
pub const JSON_VERSION: u32 = 1;

/// Give this structs, whose fields come out in the order written. The order of the keys in a
/// `serde_json::Value` depends on a Cargo feature, which any dependency can switch on.
pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("the outputs have only text as keys") + "\n"
}
