//! The rules in force for one render. A table of built-in rows is parsed only once an app has a
//! kind that it may be about.

use std::sync::{Arc, LazyLock, OnceLock};

use serde::Deserialize;

use super::built_in;
use super::path::RowBudget;
use super::profile::{ObjectFacts, Profile};
use super::row::Row;
use super::row_parser::{self, Author};
use super::rule::{BuiltIn, BuiltInRules, Rule};
use crate::finding::Finding;
use crate::k8s::kind::Kind;
use crate::settings::RuleList;
use crate::yaml;

pub struct RuleSet {
    rules: Vec<Arc<Rule>>,
    built_in: BuiltInRules,
    tables: Tables,
    user_rows: Vec<Row>,
}

/// An entry of `rules.yaml`.
#[derive(Clone, Deserialize)]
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

/// The table is parsed once, since `--all-apps` makes a set of rules for every app.
static TABLE: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    serde_yaml::from_str(include_str!("rules.yaml")).expect("rules.yaml is part of the program")
});

impl RuleSet {
    /// The rules that ship with the tool, and the rows that users wrote.
    pub fn new(lists: &[RuleList], findings: &mut Vec<Finding>) -> Self {
        let mut set = Self::standard();
        for list in lists.iter().filter_map(RuleList::value) {
            let rows = row_parser::parse(list, Author::User, &set.rules, findings);
            set.user_rows.extend(rows);
        }
        set
    }

    /// The rules that ship with the tool.
    pub fn standard() -> Self {
        let mut rules = Vec::new();
        for (rank, entry) in TABLE.iter().cloned().enumerate() {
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
        Self {
            built_in: BuiltInRules::among(&rules),
            rules,
            tables: Tables::default(),
            user_rows: Vec::new(),
        }
    }

    pub fn for_kind<'a>(&'a self, kind: &Kind, budget: &'a RowBudget) -> KindRules<'a> {
        let mut rows = self.tables.near(kind, &self.rules);
        rows.extend(&self.user_rows);
        rows.retain(|row| row.is_for(kind));
        KindRules {
            built_in: &self.built_in,
            rows,
            budget,
        }
    }
}

#[cfg(test)]
impl RuleSet {
    pub fn rule_names() -> Vec<String> {
        TABLE.iter().cloned().map(|entry| entry.name).collect()
    }

    /// The places of the built-in entries that find nothing in any of these objects.
    pub fn idle_rows(&self, objects: &[ObjectFacts]) -> Vec<String> {
        let budget = RowBudget::default();
        let mut idle = Vec::new();
        for row in self.tables.all(&self.rules) {
            for entry in &row.entries {
                let mut profile = Profile::default();
                for &facts in objects.iter().filter(|facts| row.is_for(facts.kind)) {
                    entry.read(facts, &budget, &mut profile);
                }
                if profile.needs.is_empty() && profile.provides.is_empty() {
                    idle.push(format!("{} {}", entry.span, entry.span.quote()));
                }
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
    rows: Vec<&'a Row>,
    budget: &'a RowBudget,
}

impl KindRules<'_> {
    pub fn read(&self, facts: ObjectFacts) -> Profile {
        let mut profile = Profile {
            is_load_balancer: facts.is_load_balancer(),
            is_suspended: facts.is_suspended(),
            ..Profile::default()
        };
        for entry in self.rows.iter().flat_map(|row| &row.entries) {
            entry.read(facts, self.budget, &mut profile);
        }
        built_in::read(self.built_in, facts, &mut profile);
        profile.needs.shrink_to_fit();
        profile.provides.shrink_to_fit();
        profile
    }
}

macro_rules! tables {
    ($($name:literal),* $(,)?) => {
        [$(($name, include_str!(concat!("rows/", $name)))),*]
    };
}

/// The name and text of each table. The first applies to any app.
const FILES: [(&str, &str); 13] = tables![
    "kubernetes.yaml",
    "argo.yaml",
    "certificates.yaml",
    "clusters.yaml",
    "databases.yaml",
    "flux.yaml",
    "messaging.yaml",
    "network.yaml",
    "observability.yaml",
    "operators.yaml",
    "secrets.yaml",
    "storage.yaml",
    "workloads.yaml",
];

#[derive(Default)]
struct Tables([OnceLock<Vec<Row>>; FILES.len()]);

impl Tables {
    /// The rows of the tables that may be about this kind, which include all that are.
    pub fn near(&self, kind: &Kind, rules: &[Arc<Rule>]) -> Vec<&Row> {
        let mut rows = Vec::from_iter(self.rows(0, rules));
        if !kind.is_custom() {
            return rows;
        }
        let spellings = spellings(&kind.group);
        for (position, (_, text)) in FILES.iter().enumerate().skip(1) {
            if spellings.iter().any(|group| text.contains(group)) {
                rows.extend(self.rows(position, rules));
            }
        }
        rows
    }

    fn rows(&self, position: usize, rules: &[Arc<Rule>]) -> &[Row] {
        self.0[position].get_or_init(|| {
            let (name, text) = FILES[position];
            let documents = yaml::read_whole(name.to_owned(), text.into())
                .expect("the tables are part of the program");
            let mut faults = Vec::new();
            let rows = row_parser::parse(documents[0].root(), Author::BuiltIn, rules, &mut faults);
            assert!(faults.is_empty(), "{name}: {}", faults[0].message);
            rows
        })
    }

    #[cfg(test)]
    pub fn all(&self, rules: &[Arc<Rule>]) -> Vec<&Row> {
        let positions = 0..FILES.len();
        positions.flat_map(|at| self.rows(at, rules)).collect()
    }

    #[cfg(test)]
    pub fn parsed(&self) -> Vec<&str> {
        let tables = FILES.iter().zip(&self.0);
        let parsed = tables.filter(|(_, rows)| rows.get().is_some());
        parsed.map(|((name, _), _)| *name).collect()
    }
}

/// The ways in which `of` may start for a group: with the group, or a wildcard for its start.
fn spellings(group: &str) -> Vec<String> {
    /// No wildcard is followed by more labels than this.
    const LABELS: usize = 3;
    let mut spellings = vec![format!("{group}/")];
    for (dot, _) in group.rmatch_indices('.').take(LABELS) {
        spellings.push(format!("*{}/", &group[dot..]));
    }
    spellings
}

#[cfg(test)]
mod tests {
    use super::{Kind, RowBudget, RuleSet};

    #[test]
    fn only_the_tables_of_the_apps_groups_are_parsed() {
        let (rules, budget) = (RuleSet::standard(), RowBudget::default());
        rules.for_kind(&Kind::guessed("apps", "Deployment"), &budget);
        rules.for_kind(&Kind::guessed("example.com", "Vault"), &budget);
        assert_eq!(rules.tables.parsed(), ["kubernetes.yaml"]);
        rules.for_kind(&Kind::guessed("s3.aws.upbound.io", "Bucket"), &budget);
        assert_eq!(rules.tables.parsed(), ["kubernetes.yaml", "clusters.yaml"]);
    }

    #[test]
    fn the_manual_lists_the_rules_in_their_order() {
        let page = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/reference/rules.md");
        let page = std::fs::read_to_string(page).unwrap();
        let listed: Vec<_> = page
            .lines()
            .filter_map(|line| line.strip_prefix("- ")?.split(':').next())
            .filter(|cell| cell.starts_with("**"))
            .collect();
        let rules: Vec<_> = super::TABLE
            .iter()
            .map(|rule| format!("**{}**{}", rule.name, if rule.strict { " †" } else { "" }))
            .collect();
        assert_eq!(listed, rules);
    }
}
