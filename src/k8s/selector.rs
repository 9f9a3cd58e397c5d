//! Label selectors, as `kubectl -l` and as Kubernetes objects write them, and an index to match
//! them against many objects.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use serde::Deserialize;

use crate::yaml::{Data, Value, read_leniently};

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
            let (key, value) = (entry.key.text(), entry.value.text());
            requirements.push(Requirement::equal(
                key.unwrap_or_default(),
                value.unwrap_or_default(),
            ));
        }
        Self { requirements }
    }

    /// Reads `matchLabels` and `matchExpressions`, and takes them to be valid.
    pub fn of_object<'a>(value: impl Data<'a>) -> Self {
        read_leniently::<LabelSelector>(value).to_selector()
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

/// As `kubectl -l` takes it.
impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut terms = Vec::new();
        for Requirement {
            key,
            values,
            negated,
        } in &self.requirements
        {
            terms.push(match (values.as_deref(), negated) {
                (None, false) => key.clone(),
                (None, true) => format!("!{key}"),
                (Some([value]), false) => format!("{key}={value}"),
                (Some([value]), true) => format!("{key}!={value}"),
                (Some(values), false) => format!("{key} in ({})", values.join(", ")),
                (Some(values), true) => format!("{key} notin ({})", values.join(", ")),
            });
        }
        f.write_str(&terms.join(", "))
    }
}

/// A selector as Kubernetes objects write it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LabelSelector {
    pub match_labels: BTreeMap<String, String>,
    pub match_expressions: Vec<Expression>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Expression {
    pub key: String,
    /// `In`, `NotIn`, `Exists` or `DoesNotExist`.
    pub operator: String,
    pub values: Vec<String>,
}

impl LabelSelector {
    pub fn to_selector(&self) -> Selector {
        let mut requirements = Vec::new();
        for (key, value) in &self.match_labels {
            requirements.push(Requirement::equal(key, value));
        }
        for Expression {
            key,
            operator,
            values,
        } in &self.match_expressions
        {
            requirements.push(Requirement {
                key: key.clone(),
                values: operator.ends_with("In").then(|| values.clone()),
                negated: operator.contains("Not"),
            });
        }
        Selector { requirements }
    }
}

impl Expression {
    pub fn is_valid(&self) -> bool {
        match self.operator.as_str() {
            "In" | "NotIn" => !self.values.is_empty(),
            "Exists" | "DoesNotExist" => self.values.is_empty(),
            _ => false,
        }
    }
}

impl Requirement {
    fn equal(key: &str, value: &str) -> Self {
        Self {
            key: key.to_owned(),
            values: Some(vec![value.to_owned()]),
            negated: false,
        }
    }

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

/// The keys and values of a `labels` mapping.
pub fn pairs(labels: Option<Value<'_>>) -> Vec<(&str, &str)> {
    let entries = labels.map(Value::entries).unwrap_or_default();
    entries
        .iter()
        .filter_map(|entry| entry.key.text().zip(entry.value.text()))
        .collect()
}

pub struct LabelIndex<'a, Id> {
    objects: Vec<(Id, Vec<(&'a str, &'a str)>)>,
    /// Positions in `objects`, by key and value, and by key alone.
    postings: HashMap<(&'a str, Option<&'a str>), Vec<usize>>,
}

pub struct Selection<Id> {
    /// The objects that match, in the order in which they were added.
    pub ids: Vec<Id>,
    /// How many objects were looked at.
    pub comparisons: usize,
}

impl<Id> Default for LabelIndex<'_, Id> {
    fn default() -> Self {
        Self {
            objects: Vec::new(),
            postings: HashMap::new(),
        }
    }
}

impl<'a, Id: Copy> LabelIndex<'a, Id> {
    pub fn add(&mut self, id: Id, labels: Vec<(&'a str, &'a str)>) {
        let position = self.objects.len();
        for &(key, value) in &labels {
            self.postings.entry((key, None)).or_default().push(position);
            self.postings
                .entry((key, Some(value)))
                .or_default()
                .push(position);
        }
        self.objects.push((id, labels));
    }

    pub fn select(&self, selector: &Selector) -> Selection<Id> {
        let candidates = self.candidates(selector);
        let mut ids = Vec::new();
        for &position in &candidates {
            let (id, labels) = &self.objects[position];
            let label = |key: &str| labels.iter().find(|pair| pair.0 == key).map(|pair| pair.1);
            if selector.matches(label) {
                ids.push(*id);
            }
        }
        Selection {
            ids,
            comparisons: candidates.len(),
        }
    }

    /// The objects that meet the most selective requirement. A negated one narrows nothing down.
    fn candidates(&self, selector: &Selector) -> Vec<usize> {
        let positive = selector
            .requirements
            .iter()
            .filter(|requirement| !requirement.negated);
        let narrowest = positive
            .map(|requirement| self.postings_of(requirement))
            .min_by_key(|lists| lists.iter().map(|list| list.len()).sum::<usize>());
        let Some(lists) = narrowest else {
            return (0..self.objects.len()).collect();
        };
        let mut candidates = lists.concat();
        candidates.sort_unstable();
        candidates.dedup();
        candidates
    }

    fn postings_of<'s>(&'s self, requirement: &'s Requirement) -> Vec<&'s [usize]> {
        // This shortens the lifetime of the keys, so that the requirement's text can be one.
        let postings: &HashMap<(&str, Option<&str>), Vec<usize>> = &self.postings;
        let list = |value| postings.get(&(&requirement.key, value)).map(Vec::as_slice);
        match &requirement.values {
            None => list(None).into_iter().collect(),
            Some(values) => values
                .iter()
                .filter_map(|value| list(Some(value)))
                .collect(),
        }
    }
}
