//! The rules that no row can express. Each file reads one aspect of an object.

mod basics;
mod commands;
mod conventions;
mod lookup;
mod network;
mod packages;
mod pods;
mod rbac;
mod storage;

pub use lookup::BuiltInRules;

use super::object::{ObjectFacts, Profile};

pub fn read(rules: &BuiltInRules, facts: ObjectFacts, profile: &mut Profile) {
    basics::read_any_object(rules, facts, profile);
    pods::read_pods(rules, facts, profile);
    storage::read_storage(rules, facts, profile);
    network::read_network(rules, facts, profile);
    rbac::read_rbac(facts, profile);
    packages::read_packages(rules, facts, profile);
    // Guesses come last, so that each can give way to a rule that says the same.
    commands::read(rules, facts, profile);
    conventions::read(rules, facts, profile);
}
