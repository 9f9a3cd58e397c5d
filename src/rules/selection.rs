//! The values of some fields of an object, where a list stands for each of its items.

use super::budget::RowBudget;
use super::path::Path;
use crate::yaml::Value;

/// One value for each field that is set. Fields beneath the same list come from the same item, so
/// that `refs.name` and `refs.namespace` belong together.
#[derive(Clone, Default)]
pub struct Selection<'a>(Vec<(&'a Path, Value<'a>)>);

impl<'a> Selection<'a> {
    pub fn is_set(&self, path: &Path) -> bool {
        self.get(path).is_some()
    }

    pub fn text(&self, path: &Path) -> Option<&'a str> {
        self.get(path)?.text()
    }

    fn get(&self, path: &Path) -> Option<Value<'a>> {
        let (_, value) = self.0.iter().find(|(own, _)| *own == path)?;
        Some(*value)
    }
}

/// Every way to pick the fields. Nothing, once the budget has run out.
pub fn select<'a>(root: Value<'a>, paths: &[&'a Path], budget: &RowBudget) -> Vec<Selection<'a>> {
    beneath(root, paths, 0, budget).unwrap_or_default()
}

/// The paths all lead to `value` by their first `depth` keys. Each value is visited once.
fn beneath<'a>(
    value: Value<'a>,
    paths: &[&'a Path],
    depth: usize,
    budget: &RowBudget,
) -> Option<Vec<Selection<'a>>> {
    if value.is_list() {
        return of_items(value, paths, depth, budget);
    }
    let mut own = Selection::default();
    let mut by_key: Vec<(&str, Vec<&Path>)> = Vec::new();
    for &path in paths {
        let Some(key) = path.keys().get(depth) else {
            if !value.is_null() && value.text() != Some("") {
                own.0.push((path, value));
            }
            continue;
        };
        match by_key.iter_mut().find(|(other, _)| other == key) {
            Some((_, paths)) => paths.push(path),
            None => by_key.push((key, vec![path])),
        }
    }
    let mut selections = vec![own];
    for (key, paths) in by_key {
        if let Some(child) = value.get(key) {
            let deeper = beneath(child, &paths, depth + 1, budget)?;
            selections = combine(&selections, &deeper, budget)?;
        }
    }
    Some(selections)
}

fn of_items<'a>(
    list: Value<'a>,
    paths: &[&'a Path],
    depth: usize,
    budget: &RowBudget,
) -> Option<Vec<Selection<'a>>> {
    let mut selections = Vec::new();
    for item in list.items() {
        if !budget.take_values(1) {
            return None;
        }
        selections.extend(beneath(item, paths, depth, budget)?);
    }
    // An empty list is a field that is not set, and the other fields still count.
    if selections.is_empty() {
        selections.push(Selection::default());
    }
    Some(selections)
}

fn combine<'a>(
    left: &[Selection<'a>],
    right: &[Selection<'a>],
    budget: &RowBudget,
) -> Option<Vec<Selection<'a>>> {
    let count = left.len().saturating_mul(right.len());
    if left.len() > 1 && right.len() > 1 && !budget.take_values(count) {
        return None;
    }
    let mut pairs = Vec::with_capacity(count);
    for first in left {
        for second in right {
            pairs.push(Selection([&first.0[..], &second.0[..]].concat()));
        }
    }
    Some(pairs)
}
