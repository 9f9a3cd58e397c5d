//! Looks references and selectors up in a catalog, and remembers the costly answers.

use std::collections::HashMap;

use wildmatch::WildMatch;

use super::found::Found;
use super::query::{self, Query, Scope};
use crate::app::catalog::{Catalog, Entry, Naming, Referable};
use crate::declare::reference::Reference;
use crate::graph::ItemId;
use crate::k8s::labels::LabelIndex;
use crate::k8s::selector::Selector;

/// An answer that took more comparisons than this is remembered.
const CHEAP: usize = 8;

pub struct Lookup<'a, R> {
    pub catalog: &'a Catalog<R>,
    /// How many objects were looked at.
    pub comparisons: usize,
    answers: HashMap<Query, Found>,
    selections: HashMap<Selector, Found>,
    /// Made when the first selector needs it.
    labels: Option<LabelIndex<'a, ItemId>>,
}

pub struct Answer {
    pub found: Found,
    /// How the objects come by the name.
    pub naming: Naming,
}

impl<'a, R: Referable> Lookup<'a, R> {
    pub fn new(catalog: &'a Catalog<R>) -> Self {
        Self {
            catalog,
            comparisons: 0,
            answers: HashMap::new(),
            selections: HashMap::new(),
            labels: None,
        }
    }

    /// The best match. It is the asker itself only if nothing else fits.
    pub fn resolve(&mut self, reference: &Reference, asker: Option<ItemId>) -> Option<Answer> {
        let catalog = self.catalog;
        let mut itself = None;
        for query in query::queries(catalog, reference, asker.map(|id| &catalog[id])) {
            // An object that finds itself may mean a namesake of another kind, but not one in
            // another namespace.
            let keeps_looking = query.scope != Scope::Anywhere
                && (query.kinds.is_none() || query.naming == Naming::Product);
            if itself.is_some() && !keeps_looking {
                continue;
            }
            let answer = Answer {
                naming: query.naming,
                found: self.run(query, reference.is_glob()),
            };
            match *answer.found {
                [] => {}
                [only] if Some(only) == asker => {
                    if !reference.is_glob() {
                        itself = Some(answer);
                    }
                }
                _ => return Some(answer),
            }
        }
        itself
    }

    fn run(&mut self, query: Query, is_glob: bool) -> Found {
        if let Some(found) = self.answers.get(&query) {
            return found.clone();
        }
        let candidates = self.candidates(&query, is_glob);
        let pattern = is_glob.then(|| WildMatch::new(&query.name));
        let mut ids = Vec::new();
        for entry in &candidates {
            if entry.naming == query.naming
                && query
                    .kinds
                    .as_ref()
                    .is_none_or(|kinds| kinds.contains(&entry.kind))
                && pattern
                    .as_ref()
                    .is_none_or(|pattern| pattern.matches(&entry.name))
                && query
                    .moved_from
                    .as_ref()
                    .is_none_or(|former| self.may_have_been_in(entry.id, former))
            {
                ids.push(entry.id);
            }
        }
        ids.sort_unstable();
        ids.dedup();
        let comparisons = candidates.len();
        self.comparisons += comparisons;
        let found = Found::new(ids);
        if comparisons > CHEAP {
            self.answers.insert(query, found.clone());
        }
        found
    }

    /// Whether Kustomize may have moved an object out of a namespace, or renamed a Namespace.
    fn may_have_been_in(&self, id: ItemId, namespace: &str) -> bool {
        let catalog = self.catalog;
        let resource = &catalog[id];
        let former_namespaces = |name| {
            catalog.renames.former_namespaces(
                &catalog.kinds[resource.kind_id()].kind,
                resource.namespace().unwrap_or_default(),
                name,
            )
        };
        let known = former_namespaces(resource.written_name())
            .or_else(|| former_namespaces(resource.unhashed_name()?));
        let Some(known) = known else {
            return true;
        };
        // An object that named no namespace would have been in the destination.
        known.iter().any(|former| {
            former == namespace || former.is_empty() && catalog.destination == namespace
        })
    }

    /// The entries in the query's scope that have its name, or start as its glob does.
    fn candidates<'q>(&self, query: &'q Query, is_glob: bool) -> Vec<&'q Entry>
    where
        'a: 'q,
    {
        let index = &self.catalog.index;
        let fixed = match query.name.find(['*', '?']) {
            Some(wildcard) if is_glob => &query.name[..wildcard],
            _ => &query.name,
        };
        let in_range = |entry: &&Entry| {
            if is_glob {
                entry.name.starts_with(fixed)
            } else {
                entry.name == fixed
            }
        };
        let within = |namespace| index.within(namespace, fixed).take_while(in_range);
        match &query.scope {
            Scope::Near(namespace) => within(Some(namespace)).chain(within(None)).collect(),
            Scope::Within(namespace) => within(Some(namespace)).collect(),
            Scope::Anywhere => index.anywhere(fixed).take_while(in_range).collect(),
        }
    }

    /// The objects, in any namespace, whose labels match.
    pub fn select(&mut self, selector: &Selector) -> Found {
        if let Some(found) = self.selections.get(selector) {
            return found.clone();
        }
        let index = self.labels.get_or_insert_with(|| {
            let mut index = LabelIndex::default();
            for (id, resource) in self.catalog.iter() {
                index.add(id, resource.labels());
            }
            index
        });
        let selection = index.select(selector);
        self.comparisons += selection.comparisons;
        let found = Found::new(selection.ids);
        self.selections.insert(selector.clone(), found.clone());
        found
    }
}
