//! Finds objects by label without looking at all of them.

use std::collections::HashMap;

use super::Id;
use super::selector::Selector;
use crate::yaml::Value;

#[derive(Default)]
pub struct Labels<'a> {
    /// Each object's `labels`, where it has any.
    objects: Vec<(Id, Option<Value<'a>>)>,
    /// Positions in `objects` by key and value, and by key alone.
    postings: HashMap<(&'a str, Option<&'a str>), Vec<usize>>,
}

impl<'a> Labels<'a> {
    pub fn add(&mut self, id: Id, labels: Option<Value<'a>>) {
        for entry in labels.map(Value::entries).unwrap_or_default() {
            let (key, value) = (
                entry.key.text().unwrap_or_default(),
                entry.value.text().unwrap_or_default(),
            );
            for value in [None, Some(value)] {
                self.postings
                    .entry((key, value))
                    .or_default()
                    .push(self.objects.len());
            }
        }
        self.objects.push((id, labels));
    }

    /// The objects that match, in order, and how many were looked at.
    pub fn select(&self, selector: &Selector) -> (Vec<Id>, usize) {
        let postings: &HashMap<(&str, Option<&str>), Vec<usize>> = &self.postings;
        let positive = selector
            .0
            .iter()
            .filter(|requirement| !requirement.negated)
            .map(|requirement| {
                let values = requirement.values.as_ref().map_or(vec![None], |all| {
                    all.iter().map(|one| Some(&**one)).collect()
                });
                values
                    .into_iter()
                    .filter_map(|value| postings.get(&(&requirement.key, value)))
                    .collect::<Vec<_>>()
            });
        let mut candidates: Vec<usize> =
            match positive.min_by_key(|lists| lists.iter().map(|list| list.len()).sum::<usize>()) {
                Some(lists) => lists.into_iter().flatten().copied().collect(),
                None => (0..self.objects.len()).collect(),
            };
        candidates.sort_unstable();
        candidates.dedup();
        let objects = candidates.iter().map(|&at| self.objects[at]);
        let found =
            objects.filter(|(_, labels)| selector.matches(|key| (*labels)?.get(key)?.text()));
        (found.map(|(id, _)| id).collect(), candidates.len())
    }
}
