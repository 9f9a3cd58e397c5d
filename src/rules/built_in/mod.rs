//! The rules that no row can express. Each file reads one aspect of an object.

mod basics;
mod lookup;
mod network;
mod pods;
mod rbac;
mod storage;

pub use lookup::BuiltInRules;

use super::object::{ObjectFacts, Profile};

pub fn read(rules: &BuiltInRules, facts: ObjectFacts, profile: &mut Profile) {
    basics::read(rules, facts, profile);
    pods::read(rules, facts, profile);
    storage::read(rules, facts, profile);
    network::read(rules, facts, profile);
    rbac::read(facts, profile);
}
