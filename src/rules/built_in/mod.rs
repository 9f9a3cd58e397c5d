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
    basics::read(rules, facts, profile);
    pods::read(rules, facts, profile);
    storage::read(rules, facts, profile);
    network::read(rules, facts, profile);
    rbac::read(facts, profile);
    packages::read(rules, facts, profile);
    // Guesses come last, so that each can give way to a rule that says the same.
    commands::read(rules, facts, profile);
    conventions::read(rules, facts, profile);
}
