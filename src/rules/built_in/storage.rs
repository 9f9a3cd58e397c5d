//! Claims and their StorageClasses.

use super::lookup::BuiltInRules;
use crate::k8s::well_known::STORAGE_CLASS;
use crate::rules::need::{IfBroken, Need, Target};
use crate::rules::object::{ObjectFacts, Profile};
use crate::rules::provision::Provision;
use crate::rules::rule::BuiltIn;

const IS_DEFAULT: &str = "storageclass.kubernetes.io/is-default-class";

pub fn read_storage(rules: &BuiltInRules, facts: ObjectFacts, profile: &mut Profile) {
    for class in &facts.volumes.classes {
        let target = Target::StorageClass(class.clone());
        profile.needs.push(Need::new(
            &rules[BuiltIn::ClaimStorage],
            target,
            IfBroken::Warn,
        ));
    }
    if facts.is(&STORAGE_CLASS) {
        let binding_mode = facts.object.root().text_at("volumeBindingMode");
        profile.provides.push(Provision::StorageClass {
            is_default: facts.object.annotation(IS_DEFAULT) == Some("true"),
            binds_at_once: binding_mode != Some("WaitForFirstConsumer"),
        });
    }
}
