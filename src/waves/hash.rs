//! The hashes in generated names.
//!
//! Names in users' clusters rest on this and on what is hashed: a change reruns every renamed Job.

use serde_json::Value as Json;
use sha2::{Digest, Sha256};

/// Lower-case hexadecimal, which is valid in any Kubernetes name.
pub fn short_hash(text: &str, length: usize) -> String {
    let hex: String = Sha256::digest(text)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    hex[..length].to_owned()
}

/// Compact JSON with sorted keys. Any dependency can make serde_json keep their order instead.
pub fn canonical(mut value: Json) -> String {
    value.sort_all_objects();
    value.to_string()
}
