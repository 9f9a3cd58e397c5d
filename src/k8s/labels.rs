//! Finds objects by label without looking at all of them.

use std::collections::HashMap;

use super::selector::{Requirement, Selector};
use crate::yaml::Value;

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
