//! The rules that no row can express.

mod commands;
mod conventions;
mod kubernetes;

use super::profile::{ObjectFacts, Profile};
use super::rule::BuiltInRules;

pub fn read(rules: &BuiltInRules, facts: ObjectFacts, profile: &mut Profile) {
    kubernetes::read_any_object(rules, facts, profile);
    kubernetes::read_pods(rules, facts, profile);
    kubernetes::read_storage(rules, facts, profile);
    kubernetes::read_network(rules, facts, profile);
    kubernetes::read_rbac(facts, profile);
    kubernetes::read_packages(rules, facts, profile);
    // Guesses come last, so that each can give way to a rule that says the same.
    commands::read(rules, facts, profile);
    conventions::read(rules, facts, profile);
}
