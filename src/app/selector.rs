//! Label selectors, as `kubectl -l` and as Kubernetes objects write them.

use crate::yaml::Value;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Requirement {
    pub key: String,
    /// `None` asks only whether the label is there.
    pub values: Option<Vec<String>>,
    pub negated: bool,
}

/// All requirements must hold.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Selector(pub Vec<Requirement>);

impl Selector {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut in_set = false;
        let terms = text.split(|c| {
            in_set = (in_set || c == '(') && c != ')';
            c == ',' && !in_set
        });
        let requirements: Option<Vec<_>> = terms.map(|term| requirement(term.trim())).collect();
        let help = "write a selector as for `kubectl -l`, such as `app=db`, `tier in (base, net)` or `!canary`";
        requirements.map(Self).ok_or_else(|| help.to_owned())
    }

    /// A mapping of labels that must all be equal, as in a Service.
    pub fn of_labels(labels: Value) -> Self {
        let equal = |entry: &crate::yaml::Entry| {
            let values = Some(vec![entry.value.text().unwrap_or_default().to_owned()]);
            Requirement {
                key: entry.key.text().unwrap_or_default().to_owned(),
                values,
                negated: false,
            }
        };
        Self(labels.entries().iter().map(equal).collect())
    }

    /// `matchLabels` and `matchExpressions`.
    pub fn of_object(selector: Value) -> Self {
        let expression = |term: Value| {
            let operator = term.text_at("operator").unwrap_or_default();
            let values = term
                .all("values")
                .into_iter()
                .filter_map(Value::text)
                .map(str::to_owned);
            Requirement {
                key: term.text_at("key").unwrap_or_default().to_owned(),
                values: operator.ends_with("In").then(|| values.collect()),
                negated: operator.contains("Not"),
            }
        };
        let equal = selector
            .get("matchLabels")
            .map(Self::of_labels)
            .into_iter()
            .flat_map(|labels| labels.0);
        Self(
            equal
                .chain(selector.all("matchExpressions").into_iter().map(expression))
                .collect(),
        )
    }

    pub fn matches<'a>(&self, label: impl Fn(&str) -> Option<&'a str>) -> bool {
        self.0.iter().all(
            |Requirement {
                 key,
                 values,
                 negated,
             }| {
                let fits = |value: &str| {
                    values
                        .as_ref()
                        .is_none_or(|values| values.iter().any(|one| one == value))
                };
                label(key).is_some_and(fits) != *negated
            },
        )
    }
}

fn requirement(term: &str) -> Option<Requirement> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    let (absent, term) = term
        .strip_prefix('!')
        .map_or((false, term), |rest| (true, rest.trim_start()));
    let (key, rest) = term.split_at(term.find(|c| !is_word(c) && c != '/').unwrap_or(term.len()));
    let rest = rest.trim_start();
    let set = |operator| {
        rest.strip_prefix(operator)?
            .trim_start()
            .strip_prefix('(')?
            .strip_suffix(')')
    };
    let (values, negated) = match (
        ["!=", "==", "="]
            .iter()
            .find_map(|sign| rest.strip_prefix(sign)),
        rest,
    ) {
        (_, "") => (None, absent),
        _ if absent => return None,
        (Some(value), _) => (Some(value), rest.starts_with('!')),
        _ => (
            Some(set("in").or_else(|| set("notin"))?),
            rest.starts_with("not"),
        ),
    };
    let values: Option<Vec<String>> = values.map(|list| {
        list.split(',')
            .map(|value| value.trim().to_owned())
            .collect()
    });
    let valid = !key.is_empty()
        && values
            .iter()
            .flatten()
            .all(|value| value.chars().all(is_word));
    valid.then(|| Requirement {
        key: key.to_owned(),
        values,
        negated,
    })
}
