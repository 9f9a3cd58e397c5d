//! The ways to write a declaration: this tool's own keys, and those of other tools.

mod annotation;
mod colons;
mod native;
mod spec;

use super::declarations::Declarations;
use super::key::{self, Key};
use crate::finding::Finding;
use crate::k8s::manifest::Object;
use crate::settings::ForeignKey;
use crate::yaml::Entry;

/// `owner` is how messages name the object, and `ignored` is the setting `ignore-keys`.
pub fn read(
    object: &Object,
    owner: &str,
    ignored: &[ForeignKey],
    findings: &mut Vec<Finding>,
) -> Declarations {
    let mut declarations = read_annotations(object.annotations(), owner, ignored, findings);
    if !ignored.contains(&ForeignKey::SpecDependsOn) {
        spec::read(object, owner, &mut declarations, findings);
    }
    declarations
}

pub fn read_annotations(
    annotations: Vec<Entry>,
    owner: &str,
    ignored: &[ForeignKey],
    findings: &mut Vec<Finding>,
) -> Declarations {
    let mut declarations = Declarations::default();
    for entry in annotations {
        let name = entry.key.text().unwrap_or_default();
        if name.starts_with(key::PREFIX) {
            native::read(entry, owner, &mut declarations, findings);
            continue;
        }
        let Some(foreign) = ForeignKey::named(name).filter(|key| !ignored.contains(key)) else {
            continue;
        };
        match foreign {
            // These differ from `depends-on` only in their key.
            ForeignKey::ConfigKubernetes
            | ForeignKey::ArgoCdDashed
            | ForeignKey::ArgoCdCamelCase => {
                if let Some(raw) = annotation::value(entry, owner, findings) {
                    declarations.add(Key::DependsOn, &raw, findings);
                }
            }
            ForeignKey::DependencyCmp => colons::read(entry, owner, &mut declarations, findings),
            // It is a field, and no annotation.
            ForeignKey::SpecDependsOn => {}
        }
    }
    declarations
}
