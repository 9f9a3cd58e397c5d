//! From a reference to the objects that it means.

use std::collections::HashMap;
use std::rc::Rc;

use wildmatch::WildMatch;

use super::index::{Name, Naming};
use super::labels::Labels;
use super::missing::{self, Asked};
use super::reference::{Malformed, Reference};
use super::selector::Selector;
use super::{App, Id};
use crate::argocd::kinds::KindId;
use crate::finding::Finding;

/// Objects in order. Equal references share one list.
pub type Found = Rc<[Id]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Scope {
    /// A namespace and the cluster-scoped objects.
    Near(String),
    Within(String),
    Anywhere,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Query {
    scope: Scope,
    /// `None` stands for any.
    kinds: Option<Vec<KindId>>,
    name: String,
    naming: Naming,
}

pub struct Resolver<'a> {
    pub app: &'a App,
    /// How many objects were looked at.
    pub comparisons: usize,
    pub(super) misses: usize,
    answers: HashMap<Query, Found>,
    selected: HashMap<Selector, Found>,
    labels: Option<Labels<'a>>,
}

impl<'a> Resolver<'a> {
    pub fn new(app: &'a App) -> Self {
        Self {
            app,
            comparisons: 0,
            misses: 0,
            answers: HashMap::new(),
            selected: HashMap::new(),
            labels: None,
        }
    }

    /// The objects that a reference means. Where it means none, or is ambiguous, that is reported.
    ///
    /// A glob's or an id's matches may include the object that asks. If they are that object alone, it names itself.
    pub fn require(
        &mut self,
        reference: &Result<Reference, Malformed>,
        asked: &Asked,
        findings: &mut Vec<Finding>,
    ) -> Found {
        let fault = match reference
            .as_ref()
            .map(|reference| (reference, self.resolve(reference, asked.from)))
        {
            Err(malformed) => Some(missing::malformed(self.app, asked, malformed)),
            Ok((reference, None)) => {
                (!reference.optional).then(|| missing::nothing(self, asked, reference))
            }
            Ok((reference, Some((found, naming)))) => {
                let others = found.len()
                    - usize::from(
                        asked
                            .from
                            .is_some_and(|from| found.binary_search(&from).is_ok()),
                    );
                if others <= 1 || reference.is_glob() || naming == Naming::Id {
                    return found;
                }
                Some(missing::ambiguous(self.app, asked, &found))
            }
        };
        findings.extend(fault);
        Found::default()
    }

    pub fn resolve(&mut self, reference: &Reference, from: Option<Id>) -> Option<(Found, Naming)> {
        let mut itself = None;
        for query in self.queries(reference, from) {
            // An object's own name may also be another kind's, but not another namespace's.
            if itself.is_some() && (query.scope == Scope::Anywhere || query.kinds.is_some()) {
                continue;
            }
            let (naming, found) = (query.naming, self.answer(query, reference.is_glob()));
            match *found {
                [] => {}
                [only] if Some(only) == from => {
                    itself = (!reference.is_glob()).then_some((found, naming))
                }
                _ => return Some((found, naming)),
            }
        }
        itself
    }

    /// Where to look, best first.
    fn queries(&self, reference: &Reference, from: Option<Id>) -> Vec<Query> {
        let app = self.app;
        let owner = from.map(|from| &app[from]);
        let kinds = reference.kind.as_ref().map(|kind| app.kinds.named(kind));
        let secret = kinds
            .iter()
            .flatten()
            .any(|&kind| app.kinds[kind].resource() == "secrets");
        let (names, scopes) = (
            self.names(reference, from, kinds.as_deref()),
            self.scopes(reference, from),
        );
        let mut queries = Vec::new();
        let mut ask = |scope: &Scope, kinds: &Option<Vec<KindId>>, name: &String, naming| {
            queries.push(Query {
                scope: scope.clone(),
                kinds: kinds.clone(),
                name: name.clone(),
                naming,
            });
        };
        let bare = kinds.is_none() && !reference.is_glob();
        scopes
            .iter()
            .filter(|_| bare)
            .for_each(|scope| ask(scope, &None, &reference.name, Naming::Id));
        let same_kind = owner
            .filter(|_| bare)
            .map(|owner| Some(vec![owner.kind_id]));
        for scope in &scopes {
            for name in &names {
                for kinds in same_kind.iter().chain([&kinds]) {
                    ask(scope, kinds, name, Naming::Own);
                    ask(scope, kinds, name, Naming::Stem);
                }
            }
            if !bare && !reference.is_glob() {
                ask(scope, &kinds, &reference.name, Naming::Id);
            }
            names
                .iter()
                .filter(|_| secret)
                .for_each(|name| ask(scope, &None, name, Naming::Product));
        }
        queries
    }

    /// The name as written and as Kustomize may have changed it, first in the way that it changed the asker's own.
    fn names(
        &self,
        reference: &Reference,
        from: Option<Id>,
        kinds: Option<&[KindId]>,
    ) -> Vec<String> {
        let app = self.app;
        let own = from.map_or("", |from| {
            super::index::unhashed(&app[from]).unwrap_or(&app[from].first_name)
        });
        let mut affixes: Vec<(&str, &str)> = app
            .renames
            .affixes
            .iter()
            .map(|(p, s)| (p.as_str(), s.as_str()))
            .collect();
        affixes.push(("", ""));
        affixes.sort_by_key(|&(prefix, suffix)| {
            (
                !(own.starts_with(prefix) && own.ends_with(suffix)),
                std::cmp::Reverse(prefix.len() + suffix.len()),
                prefix,
                suffix,
            )
        });
        affixes.dedup();
        let names = affixes
            .iter()
            .map(|(prefix, suffix)| format!("{prefix}{}{suffix}", reference.name));
        // Kustomize's `namespace` also renames the Namespace object.
        let namespace = kinds
            .into_iter()
            .flatten()
            .any(|&kind| app.kinds[kind].resource() == "namespaces");
        names
            .chain(
                self.set_namespaces(from)
                    .filter(|_| namespace && !reference.is_glob()),
            )
            .collect()
    }

    /// The namespaces that Kustomize set, the asker's own first.
    fn set_namespaces(&self, from: Option<Id>) -> impl Iterator<Item = String> {
        let mut namespaces = self.app.renames.namespaces.clone();
        namespaces
            .sort_by_key(|namespace| from.is_none_or(|from| self.app[from].scope() != namespace));
        namespaces.into_iter()
    }

    fn scopes(&self, reference: &Reference, from: Option<Id>) -> Vec<Scope> {
        let destination = self.app.destination();
        match (&reference.namespace, from) {
            // Without a destination, an object that names no namespace may be in any.
            (Some(namespace), _) => {
                let namespaces = [namespace.clone(), String::new()]
                    .into_iter()
                    .chain(self.set_namespaces(from));
                namespaces.map(Scope::Within).collect()
            }
            (None, None) if reference.is_glob() => vec![Scope::Anywhere],
            (None, _) => {
                let own = from
                    .and_then(|from| self.app[from].namespace.as_deref())
                    .unwrap_or(destination);
                vec![Scope::Near(own.to_owned()), Scope::Anywhere]
            }
        }
    }

    fn answer(&mut self, query: Query, glob: bool) -> Found {
        if let Some(found) = self.answers.get(&query) {
            return Rc::clone(found);
        }
        let index = &self.app.index;
        let start = if glob {
            query.name.split(['*', '?']).next().unwrap_or_default()
        } else {
            &query.name
        };
        let in_range = |name: &&Name| {
            if glob {
                name.name.starts_with(start)
            } else {
                name.name == start
            }
        };
        let within = |namespace| index.within(namespace, start).take_while(in_range);
        let names: Vec<&Name> = match &query.scope {
            Scope::Near(namespace) => within(Some(namespace)).chain(within(None)).collect(),
            Scope::Within(namespace) => within(Some(namespace)).collect(),
            Scope::Anywhere => index.anywhere(start).take_while(in_range).collect(),
        };
        let pattern = glob.then(|| WildMatch::new(&query.name));
        let fits = |name: &&&Name| {
            name.naming == query.naming
                && query
                    .kinds
                    .as_ref()
                    .is_none_or(|kinds| kinds.contains(&self.app[name.id].kind_id))
                && pattern
                    .as_ref()
                    .is_none_or(|pattern| pattern.matches(&name.name))
        };
        let mut ids: Vec<Id> = names.iter().filter(fits).map(|name| name.id).collect();
        ids.sort_unstable();
        ids.dedup();
        let (found, looked_at) = (Found::from(ids), names.len());
        self.comparisons += looked_at;
        if looked_at > 8 {
            self.answers.insert(query, Rc::clone(&found));
        }
        found
    }

    /// The objects, in any namespace, whose labels match.
    pub fn select(&mut self, selector: &Selector) -> Found {
        let labels = self.labels.get_or_insert_with(|| {
            let mut labels = Labels::default();
            for (id, resource) in self.app.iter().filter(|(_, resource)| !resource.is_gate) {
                labels.add(id, resource.object.metadata().get("labels"));
            }
            labels
        });
        let found = self.selected.entry(selector.clone()).or_insert_with(|| {
            let (ids, looked_at) = labels.select(selector);
            self.comparisons += looked_at;
            ids.into()
        });
        Rc::clone(found)
    }
}
