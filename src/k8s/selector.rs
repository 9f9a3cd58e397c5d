//! Label selectors, as `kubectl -l` and as Kubernetes objects write them.

use crate::yaml::Value;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Requirement {
    pub key: String,
    /// `None` asks only whether the label is there.
    pub values: Option<Vec<String>>,
    pub negated: bool,
}

/// All requirements must hold, so one with none matches everything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Selector {
    pub requirements: Vec<Requirement>,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "write a selector as for `kubectl -l`, such as `app=db`, `tier in (base, net)` or `!canary`"
)]
pub struct SelectorError;

impl Selector {
    pub fn parse(text: &str) -> Result<Self, SelectorError> {
        // A comma separates requirements, except within the parentheses of a set.
        let mut in_set = false;
        let terms = text.split(|c| {
            match c {
                '(' => in_set = true,
                ')' => in_set = false,
                _ => {}
            }
            c == ',' && !in_set
        });
        let mut requirements = Vec::new();
        for term in terms {
            requirements.push(Requirement::parse(term.trim()).ok_or(SelectorError)?);
        }
        Ok(Self { requirements })
    }

    /// A mapping of labels that must all be equal, as in a Service.
    pub fn of_labels(labels: Value) -> Self {
        let mut requirements = Vec::new();
        for entry in labels.entries() {
            requirements.push(Requirement {
                key: entry.key.text().unwrap_or_default().to_owned(),
                values: Some(vec![entry.value.text().unwrap_or_default().to_owned()]),
                negated: false,
            });
        }
        Self { requirements }
    }

    /// `matchLabels` and `matchExpressions`.
    pub fn of_object(value: Value) -> Self {
        let mut selector = value
            .get("matchLabels")
            .map(Self::of_labels)
            .unwrap_or_default();
        for expression in value.all("matchExpressions") {
            // In, NotIn, Exists or DoesNotExist.
            let operator = expression.text_at("operator").unwrap_or_default();
            let values = expression.all("values").into_iter().filter_map(Value::text);
            selector.requirements.push(Requirement {
                key: expression.text_at("key").unwrap_or_default().to_owned(),
                values: operator
                    .ends_with("In")
                    .then(|| values.map(str::to_owned).collect()),
                negated: operator.contains("Not"),
            });
        }
        selector
    }

    pub fn is_empty(&self) -> bool {
        self.requirements.is_empty()
    }

    /// `label` gives the value of a key.
    pub fn matches<'a>(&self, label: impl Fn(&str) -> Option<&'a str>) -> bool {
        self.requirements
            .iter()
            .all(|requirement| requirement.holds(label(&requirement.key)))
    }
}

impl Requirement {
    fn holds(&self, value: Option<&str>) -> bool {
        let is_listed = match (value, &self.values) {
            (None, _) => false,
            (Some(_), None) => true,
            (Some(value), Some(values)) => values.iter().any(|listed| listed == value),
        };
        is_listed != self.negated
    }

    fn parse(term: &str) -> Option<Self> {
        let is_word = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        let (must_be_absent, term) = match term.strip_prefix('!') {
            Some(rest) => (true, rest.trim_start()),
            None => (false, term),
        };
        let key_length = term.find(|c| !is_word(c) && c != '/').unwrap_or(term.len());
        let (key, comparison) = (
            term[..key_length].to_owned(),
            term[key_length..].trim_start(),
        );
        if key.is_empty() {
            return None;
        }
        if comparison.is_empty() {
            return Some(Self {
                key,
                values: None,
                negated: must_be_absent,
            });
        }
        if must_be_absent {
            return None;
        }
        let (list, negated) = split_comparison(comparison)?;
        let values: Vec<String> = list
            .split(',')
            .map(|value| value.trim().to_owned())
            .collect();
        if !values.iter().all(|value| value.chars().all(is_word)) {
            return None;
        }
        Some(Self {
            key,
            values: Some(values),
            negated,
        })
    }
}

/// The comma list in `= a` or `notin (a, b)`, and whether the operator negates.
fn split_comparison(text: &str) -> Option<(&str, bool)> {
    for (operator, negated) in [("!=", true), ("==", false), ("=", false)] {
        if let Some(value) = text.strip_prefix(operator) {
            return Some((value, negated));
        }
    }
    for (operator, negated) in [("in", false), ("notin", true)] {
        if let Some(set) = text.strip_prefix(operator) {
            return Some((
                set.trim_start().strip_prefix('(')?.strip_suffix(')')?,
                negated,
            ));
        }
    }
    None
}
