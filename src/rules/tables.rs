//! The built-in rows. A table is parsed only once an app has a kind that it may be about.

use std::sync::{Arc, OnceLock};

use super::row::Row;
use super::row_parser::{self, Author};
use super::rule::Rule;
use crate::k8s::kind::Kind;
use crate::yaml;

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
pub struct Tables([OnceLock<Vec<Row>>; FILES.len()]);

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
