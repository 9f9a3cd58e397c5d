//! Looks references and selectors up in a catalog, trying the likeliest meaning first, and
//! remembers the costly answers.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use wildmatch::WildMatch;

use crate::declare::reference::Reference;
use crate::graph::ItemId;
use crate::k8s::kind::{KindId, NAMESPACE};
use crate::k8s::selector::{LabelIndex, Selector};
use crate::waves::catalog::{Catalog, Entry, Naming, Referable};

/// The objects that a reference matches, sorted by id. Equal references share one list, so that
/// work on it is done once.
#[derive(Clone, Default)]
pub struct Found(Arc<[ItemId]>);

/// The address of a shared list of matches. It is valid only while that list is alive.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FoundKey(usize);

impl Found {
    pub fn new(sorted: Vec<ItemId>) -> Self {
        Self(sorted.into())
    }

    pub fn key(&self) -> FoundKey {
        FoundKey(Arc::as_ptr(&self.0).addr())
    }

    pub fn has(&self, id: ItemId) -> bool {
        self.0.binary_search(&id).is_ok()
    }
}

impl std::ops::Deref for Found {
    type Target = [ItemId];

    fn deref(&self) -> &[ItemId] {
        &self.0
    }
}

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
        if let Some(answer) = self.resolve_as_written(reference, asker) {
            return Some(answer);
        }
        let application = reference.as_application()?;
        let answer = self.resolve_as_written(&application, asker)?;
        let namespace = application.namespace.as_deref();
        let is_there = |&id: &ItemId| self.catalog[id].namespace() == namespace;
        answer.found.iter().all(is_there).then_some(answer)
    }

    fn resolve_as_written(
        &mut self,
        reference: &Reference,
        asker: Option<ItemId>,
    ) -> Option<Answer> {
        let catalog = self.catalog;
        let mut itself = None;
        for query in queries(catalog, reference, asker.map(|id| &catalog[id])) {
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

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Query {
    pub scope: Scope,
    /// The kinds to look among. `None` stands for any kind.
    pub kinds: Option<Vec<KindId>>,
    pub name: String,
    pub naming: Naming,
    /// The namespace that the reference names, where Kustomize's stands in for it. Only an object
    /// that was moved from there fits.
    pub moved_from: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    /// A namespace and the cluster-scoped objects.
    Near(String),
    Within(String),
    Anywhere,
}

/// A name that the referenced object may have in the rendered output.
struct Name {
    text: String,
    is_kustomize_namespace: bool,
}

/// `asker` is the object that holds the reference, if one does.
fn queries(
    catalog: &Catalog<impl Referable>,
    reference: &Reference,
    asker: Option<&impl Referable>,
) -> Vec<Query> {
    let kinds = reference
        .kind
        .as_ref()
        .map(|kind| catalog.kinds.named(kind));
    let names = names(catalog, reference, asker, kinds.as_deref());
    let scopes = scopes(catalog, reference, asker);
    let is_bare_name = kinds.is_none() && !reference.is_glob();
    // A bare name means an object of the asker's own kind sooner than any other.
    let mut kind_choices = vec![kinds.clone()];
    if is_bare_name && let Some(asker) = asker {
        kind_choices.insert(0, Some(vec![asker.kind_id()]));
    }

    let mut queries = Vec::new();
    let mut ask = |scope: &Scope, kinds: &Option<Vec<KindId>>, name: &Name, naming| {
        let moved_from = match (scope, &reference.namespace) {
            (Scope::Within(namespace), Some(written))
                if !namespace.is_empty() && namespace != written =>
            {
                Some(written.clone())
            }
            _ if name.is_kustomize_namespace => Some(reference.name.clone()),
            _ => None,
        };
        queries.push(Query {
            scope: scope.clone(),
            kinds: kinds.clone(),
            name: name.text.clone(),
            naming,
            moved_from,
        });
    };
    let written = Name {
        text: reference.name.clone(),
        is_kustomize_namespace: false,
    };
    if is_bare_name {
        for scope in &scopes {
            ask(scope, &None, &written, Naming::Id);
        }
    }
    for scope in &scopes {
        for name in &names {
            for kinds in &kind_choices {
                ask(scope, kinds, name, Naming::Own);
                ask(scope, kinds, name, Naming::Stem);
            }
        }
        if kinds.is_none() {
            continue;
        }
        if !reference.is_glob() {
            ask(scope, &kinds, &written, Naming::Id);
        }
        for name in &names {
            ask(scope, &kinds, name, Naming::Product);
        }
    }
    queries
}

/// The name as written and as Kustomize may have changed it, first in the way that it changed the
/// asker's own.
fn names(
    catalog: &Catalog<impl Referable>,
    reference: &Reference,
    asker: Option<&impl Referable>,
    kinds: Option<&[KindId]>,
) -> Vec<Name> {
    let own_name = asker.map_or("", |asker| {
        asker.unhashed_name().unwrap_or(asker.written_name())
    });
    let mut affixes = vec![("", "")];
    for (prefix, suffix) in &catalog.renames.affixes {
        affixes.push((prefix, suffix));
    }
    affixes.sort_by_key(|&(prefix, suffix)| {
        let fits_asker = own_name.starts_with(prefix) && own_name.ends_with(suffix);
        (
            !fits_asker,
            Reverse(prefix.len() + suffix.len()),
            prefix,
            suffix,
        )
    });
    affixes.dedup();
    let mut names = Vec::new();
    for (prefix, suffix) in affixes {
        names.push(Name {
            text: format!("{prefix}{}{suffix}", reference.name),
            is_kustomize_namespace: false,
        });
    }

    // Kustomize's `namespace` also renames the Namespace object.
    let is_namespace =
        |&kind: &KindId| NAMESPACE.matches(&catalog.kinds[kind].group, &catalog.kinds[kind].kind);
    if kinds.unwrap_or_default().iter().any(is_namespace) && !reference.is_glob() {
        for text in kustomize_namespaces(catalog, asker) {
            names.push(Name {
                text,
                is_kustomize_namespace: true,
            });
        }
    }
    names
}

fn scopes(
    catalog: &Catalog<impl Referable>,
    reference: &Reference,
    asker: Option<&impl Referable>,
) -> Vec<Scope> {
    if let Some(namespace) = &reference.namespace {
        // Without a destination, an object that names no namespace may be in any.
        let mut namespaces = vec![namespace.clone(), String::new()];
        namespaces.extend(kustomize_namespaces(catalog, asker));
        return namespaces.into_iter().map(Scope::Within).collect();
    }
    if asker.is_none() && reference.is_glob() {
        return vec![Scope::Anywhere];
    }
    let own = asker
        .and_then(|asker| asker.namespace())
        .unwrap_or(&catalog.destination);
    vec![Scope::Near(own.to_owned()), Scope::Anywhere]
}

/// The namespaces that Kustomize set, the asker's own first.
fn kustomize_namespaces(
    catalog: &Catalog<impl Referable>,
    asker: Option<&impl Referable>,
) -> Vec<String> {
    let mut namespaces = catalog.renames.namespaces.clone();
    namespaces.sort_by_key(|namespace| {
        asker.is_none_or(|asker| asker.namespace().unwrap_or_default() != namespace)
    });
    namespaces
}
