//! The rules in force for one render.

use std::sync::Arc;

use serde::Deserialize;

use super::built_in::{self, BuiltInRules};
use super::object::{ObjectFacts, Profile};
use super::row::Row;
use super::rule::{BuiltIn, Rule};
use crate::finding::Finding;
use crate::k8s::kind::Kind;
use crate::settings::RuleList;

#[derive(Clone)]
pub struct RuleSet {
    built_in: BuiltInRules,
    rows: Vec<(Arc<Rule>, Row)>,
}

/// An entry of `rules.yaml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    because: String,
    #[serde(default)]
    strict: bool,
    #[serde(default)]
    silent: bool,
    #[serde(default)]
    guess: bool,
}

fn table() -> Vec<Entry> {
    serde_yaml::from_str(include_str!("rules.yaml")).expect("rules.yaml is part of the program")
}

impl RuleSet {
    /// The rules that ship with the tool, and the rows that users wrote.
    pub fn new(_lists: &[RuleList], _findings: &mut Vec<Finding>) -> Self {
        Self::standard()
    }

    /// The rules that ship with the tool.
    pub fn standard() -> Self {
        let (mut rules, mut rows) = (Vec::new(), Vec::new());
        for (rank, entry) in table().into_iter().enumerate() {
            let rule = Arc::new(Rule {
                built_in: entry.name.parse().ok(),
                name: entry.name,
                because: entry.because,
                strict: entry.strict,
                silent: entry.silent,
                guess: entry.guess,
                rank,
            });

            rules.push(rule);
        }
        let table: Vec<Row> = serde_yaml::from_str(include_str!("rows.yaml"))
            .expect("rows.yaml is part of the program");
        for row in table {
            let rule = rules
                .iter()
                .find(|rule| rule.name == row.rule)
                .expect("each row names a rule");
            rows.push((Arc::clone(rule), row));
        }
        Self {
            built_in: BuiltInRules::among(&rules),
            rows,
        }
    }

    pub fn for_kind(&self, kind: &Kind) -> KindRules<'_> {
        let rows = self
            .rows
            .iter()
            .filter(|(_, row)| row.is_for(kind))
            .collect();
        KindRules {
            built_in: &self.built_in,
            rows,
        }
    }
}

#[cfg(test)]
impl RuleSet {
    pub fn rule_names() -> Vec<String> {
        table().into_iter().map(|entry| entry.name).collect()
    }

    /// The rows that find nothing in any of these objects.
    pub fn idle_rows(&self, objects: &[ObjectFacts]) -> Vec<&Row> {
        let mut idle = Vec::new();
        for (rule, row) in &self.rows {
            let mut profile = Profile::default();
            for &facts in objects.iter().filter(|facts| row.is_for(facts.kind)) {
                row.read(rule, facts, &mut profile);
            }
            if profile.needs.is_empty() && profile.provides.is_empty() {
                idle.push(row);
            }
        }
        idle
    }
}

impl std::ops::Index<BuiltIn> for RuleSet {
    type Output = Arc<Rule>;

    fn index(&self, rule: BuiltIn) -> &Arc<Rule> {
        &self.built_in[rule]
    }
}

/// The part of a [`RuleSet`] that applies to one kind.
pub struct KindRules<'a> {
    built_in: &'a BuiltInRules,
    rows: Vec<&'a (Arc<Rule>, Row)>,
}

impl KindRules<'_> {
    pub fn read(&self, facts: ObjectFacts) -> Profile {
        let mut profile = Profile {
            is_load_balancer: facts.is_load_balancer(),
            is_suspended: facts.is_suspended(),
            ..Profile::default()
        };
        for (rule, row) in &self.rows {
            row.read(rule, facts, &mut profile);
        }
        built_in::read(self.built_in, facts, &mut profile);
        profile.needs.shrink_to_fit();
        profile.provides.shrink_to_fit();
        profile
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_lists_the_rules_in_their_order() {
        let page = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/rules.md");
        let page = std::fs::read_to_string(page).unwrap();
        let listed: Vec<_> = page
            .lines()
            .filter_map(|line| line.strip_prefix("| ")?.split(" |").next())
            .filter(|cell| cell.starts_with("**"))
            .collect();
        let rules: Vec<_> = super::table()
            .iter()
            .map(|rule| format!("**{}**{}", rule.name, if rule.strict { " †" } else { "" }))
            .collect();
        assert_eq!(listed, rules);
    }
}
