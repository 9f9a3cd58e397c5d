//! What the tool adds to an app before it is ordered: names for nameless objects, and gates.

mod gate;
mod installers;
mod item;
mod names;
mod template;

use crate::app::App;
use crate::finding::Finding;
use crate::k8s::manifest::Manifests;

pub fn run(app: &mut App, manifests: &mut Manifests, findings: &mut Vec<Finding>) {
    names::assign(app, findings);
    installers::apply(app);
    gate::add(app, manifests, findings);
}

/// Lower-case hexadecimal, which is valid in any Kubernetes name.
///
/// Names in users' clusters rest on this and on what is hashed: a change reruns every renamed Job.
fn short_hash(text: &str, length: usize) -> String {
    use sha2::Digest;
    sha2::Sha256::digest(text)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect::<String>()[..length]
        .to_owned()
}
