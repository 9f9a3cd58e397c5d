//! `argocd-dependency-cmp/depends-on`: `Kind:name` or `apiVersion:Kind:name`, also between spaces.

use crate::declare::declarations::{Declarations, Mention};
use crate::declare::reference::{self, Reference, ReferenceError};
use crate::declare::written::RawValue;
use crate::finding::Finding;
use crate::k8s::kind::is_version;

pub fn read_colons(raw: &RawValue, declarations: &mut Declarations, findings: &mut Vec<Finding>) {
    if let Some(finding) = raw.oversize() {
        findings.push(finding);
        return;
    }
    let items = reference::items(raw.text).flat_map(str::split_whitespace);
    declarations
        .depends_on
        .extend(Mention::list(raw, items, parse));
}

fn parse(text: &str) -> Result<Reference, ReferenceError> {
    let Some((first, rest)) = text.split_once(':') else {
        return Reference::parse(text);
    };
    // A name may hold colons of its own, so the first part must look like an API version.
    let (group, version) = first.split_once('/').unwrap_or(("", first));
    match rest.split_once(':') {
        Some((kind, name)) if is_version(version) => {
            Reference::parse(&format!("{group}/{kind}//{name}"))
        }
        _ => Reference::parse(&format!("{first}/{rest}")),
    }
}
