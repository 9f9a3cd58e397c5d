//! The table of rules. `rules.yaml` explains its fields.

use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub name: String,
    /// Ends the sentence "X is not before Y, because …".
    pub because: String,
    #[serde(default)]
    pub(super) strict: bool,
    #[serde(default)]
    pub(super) silent: bool,
    #[serde(default)]
    pub(super) fields: Vec<Field>,
    /// Its place in the table.
    #[serde(skip)]
    pub(super) rank: usize,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Field {
    pub of: Vec<String>,
    pub at: String,
    pub name: Option<String>,
    pub namespace: Option<String>,
    pub kind: Option<String>,
    pub to: Vec<String>,
    pub behind: Option<super::IfBroken>,
}

pub static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let rules: Vec<Rule> = serde_yaml::from_str(include_str!("rules.yaml"))
        .expect("rules.yaml is part of the program");
    rules
        .into_iter()
        .enumerate()
        .map(|(rank, rule)| Rule { rank, ..rule })
        .collect()
});

pub fn rule(name: &str) -> &'static Rule {
    RULES
        .iter()
        .find(|rule| rule.name == name)
        .expect("each rule with logic has a row in rules.yaml")
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_lists_the_rules_in_their_order() {
        let page =
            std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/rules.md")).unwrap();
        let listed: Vec<_> = page
            .lines()
            .filter_map(|line| line.strip_prefix("| ")?.split(" |").next())
            .collect();
        let rules = super::RULES
            .iter()
            .map(|rule| format!("**{}**{}", rule.name, if rule.strict { " †" } else { "" }));
        assert_eq!(
            listed
                .into_iter()
                .filter(|cell| cell.starts_with("**"))
                .collect::<Vec<_>>(),
            rules.collect::<Vec<_>>()
        );
    }
}
