//! What a chart or an OLM package brings, where no manifest shows it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

/// API groups and `Kind/name`, by the name of a chart or a package.
type Table = BTreeMap<String, Vec<String>>;

static BUILT_IN: LazyLock<Table> = LazyLock::new(|| {
    serde_yaml::from_str(include_str!("packages.yaml")).expect("it is part of the program")
});

pub struct Packages {
    /// From the setting `brings`.
    users: Table,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Brought<'a> {
    /// It may start with `*.`.
    Group(&'a str),
    /// A cluster-scoped object, such as a class.
    Object { kind: &'a str, name: &'a str },
}

impl Packages {
    pub fn new(brings: &[(String, String)]) -> Self {
        let mut users = Table::new();
        for (name, list) in brings {
            let items = list.split(|c: char| c == ',' || c.is_whitespace());
            let items = items.filter(|item| !item.is_empty()).map(str::to_owned);
            users.entry(name.clone()).or_default().extend(items);
        }
        Self { users }
    }

    /// A user's entry replaces ours, so that a wrong one can be mended. `None` if neither has one.
    pub fn brought_by(&self, name: &str) -> Option<Vec<Brought<'_>>> {
        let items = self.users.get(name).or_else(|| BUILT_IN.get(name))?;
        Some(items.iter().map(|item| Brought::parse(item)).collect())
    }
}

impl<'a> Brought<'a> {
    fn parse(item: &'a str) -> Self {
        match item.split_once('/') {
            Some((kind, name)) => Self::Object { kind, name },
            None => Self::Group(item),
        }
    }
}

/// The items of the table that stand for a group, the most exact first: `a.b.io`, `*.b.io`, `*.io`.
pub fn patterns_for(group: &str) -> Vec<String> {
    let mut patterns = vec![group.to_owned()];
    for (dot, _) in group.match_indices('.') {
        patterns.push(format!("*{}", &group[dot..]));
    }
    patterns
}
