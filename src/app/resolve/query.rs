//! Where to look for what a reference means, best first.

use std::cmp::Reverse;

use crate::app::catalog::{Catalog, Naming, Referable};
use crate::declare::reference::Reference;
use crate::k8s::kinds::KindId;
use crate::k8s::well_known::NAMESPACE;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Query {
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
pub fn queries(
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
