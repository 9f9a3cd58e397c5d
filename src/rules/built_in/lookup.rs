//! From the name that the code has for a rule to its entry in the table.

use std::sync::Arc;

use strum::EnumCount;

use crate::rules::rule::{BuiltIn, Rule};

/// The rules that the code refers to, in the order of [`BuiltIn`].
#[derive(Clone)]
pub struct BuiltInRules(Vec<Arc<Rule>>);

impl BuiltInRules {
    pub fn among(table: &[Arc<Rule>]) -> Self {
        let mut rules: Vec<_> = table
            .iter()
            .filter(|rule| rule.built_in.is_some())
            .cloned()
            .collect();
        rules.sort_by_key(|rule| rule.built_in.map(|built_in| built_in as usize));
        assert_eq!(
            rules.len(),
            BuiltIn::COUNT,
            "each has one entry in rules.yaml"
        );
        Self(rules)
    }
}

impl std::ops::Index<BuiltIn> for BuiltInRules {
    type Output = Arc<Rule>;

    fn index(&self, rule: BuiltIn) -> &Arc<Rule> {
        &self.0[rule as usize]
    }
}
