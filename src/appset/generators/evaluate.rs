//! Evaluates a generator with its children and its selector. A matrix and a merge combine the
//! parameters of their children.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use gotmpl::Value;
use serde_json::{Map, Value as Json};
use strum::IntoEnumIterator;

use super::repository::Checkouts;
use super::{parameters, selector};
use crate::appset::cluster::Cluster;
use crate::gotemplate::Renderer;
use crate::gotemplate::budget::{self, APPS, CANDIDATES, Fault, ITEM_BYTES, Outcome};
use crate::gotemplate::values::{self, Dict, Entries};
use crate::k8s::json;

pub struct Generators<'a> {
    clusters: &'a [Cluster],
    checkouts: &'a Checkouts<'a>,
    pub uses_clusters: bool,
    pub unmatched_selectors: BTreeSet<String>,
    pub touched: BTreeSet<PathBuf>,
}

impl<'a> Generators<'a> {
    pub fn new(clusters: &'a [Cluster], checkouts: &'a Checkouts<'a>) -> Self {
        Self {
            clusters,
            checkouts,
            uses_clusters: false,
            unmatched_selectors: BTreeSet::new(),
            touched: BTreeSet::new(),
        }
    }

    /// An item of the set's own `generators`.
    pub fn top(&mut self, kind: Kind, item: &Json, renderer: &mut Renderer) -> Outcome<Vec<Dict>> {
        let has_selector = item.get("selector").is_some();
        let most = if has_selector { CANDIDATES } else { APPS };
        let candidates = self.generate(kind, &item[kind.key()], most, renderer)?;
        selector::select(candidates, &item["selector"], renderer)
    }

    /// An item of a matrix or merge. `given` are the parameters from a matrix's first child.
    fn child(&mut self, item: &Json, given: &Dict, renderer: &mut Renderer) -> Outcome<Vec<Dict>> {
        let [kind] = kinds(item)[..] else {
            return Err(Fault::refused(
                "each child of a matrix or merge must be one generator, and they nest only once",
            ));
        };
        let generator = &item[kind.key()];
        let candidates = if given.is_empty() {
            self.generate(kind, generator, CANDIDATES, renderer)?
        } else {
            let generator = interpolate(kind, generator, given, renderer)?;
            self.generate(kind, &generator, CANDIDATES, renderer)?
        };
        // The selector is taken as it is written, without the parameters.
        selector::select(candidates, &item["selector"], renderer)
    }

    fn generate(
        &mut self,
        kind: Kind,
        generator: &Json,
        most: usize,
        renderer: &mut Renderer,
    ) -> Outcome<Vec<Dict>> {
        let generated = match kind {
            Kind::List => parameters::of_list(generator, renderer)?,
            Kind::Clusters => {
                self.uses_clusters = true;
                let unmatched = &mut self.unmatched_selectors;
                parameters::of_clusters(generator, self.clusters, unmatched, renderer)?
            }
            Kind::Git => {
                let repository = self.checkouts.open(generator)?;
                parameters::of_git(generator, &repository, &mut self.touched, renderer)?
            }
            Kind::Matrix => self.matrix(generator, most, renderer)?,
            Kind::Merge => self.merge(generator, renderer)?,
            Kind::ScmProvider
            | Kind::ClusterDecisionResource
            | Kind::PullRequest
            | Kind::Plugin => {
                let message = format!(
                    "the `{}` generator needs a server, so it can't be evaluated here",
                    kind.key()
                );
                return Err(Fault::unevaluated(message));
            }
        };
        budget::check_count(generated.len(), most)?;
        Ok(generated)
    }

    fn matrix(
        &mut self,
        matrix: &Json,
        most: usize,
        renderer: &mut Renderer,
    ) -> Outcome<Vec<Dict>> {
        let [first, second] = json::items(&matrix["generators"]) else {
            return Err(Fault::refused("a matrix must have two generators"));
        };
        let rows = self.child(first, &Dict::default(), renderer)?;
        let is_same_for_all = !second.to_string().contains("{{");
        let mut product = Vec::new();
        for row in &rows {
            let columns = self.child(second, row, renderer)?;
            if is_same_for_all {
                budget::check_count(rows.len().saturating_mul(columns.len()), most)?;
            }
            budget::check_count(product.len() + columns.len(), most)?;
            for column in &columns {
                product.push(pair(row, column, renderer)?);
            }
        }
        Ok(product)
    }

    fn merge(&mut self, merge: &Json, renderer: &mut Renderer) -> Outcome<Vec<Dict>> {
        let children = json::items(&merge["generators"]);
        let keys: Vec<&str> = json::items(&merge["mergeKeys"])
            .iter()
            .map(json::text)
            .collect();
        if children.len() < 2 || keys.is_empty() {
            return Err(Fault::refused(
                "a merge must have `mergeKeys` and at least two generators",
            ));
        }
        let mut layers = Vec::new();
        for child in children {
            layers.push(self.child(child, &Dict::default(), renderer)?);
        }
        merge_layers(&keys, layers, renderer)
    }
}

/// Fills the parameters of a matrix's first child into its second.
fn interpolate(
    kind: Kind,
    generator: &Json,
    given: &Dict,
    renderer: &mut Renderer,
) -> Outcome<Json> {
    let mut filled = Map::new();
    for (field, value) in generator.as_object().into_iter().flatten() {
        let value = match (kind, field.as_str()) {
            // These may also name the generator's own parameters, and are then left for it.
            (Kind::Git | Kind::Clusters, "values") => json::pairs(value)
                .map(|(key, text)| Ok((key, renderer.render_or_keep(text, given)?)))
                .collect::<Outcome<Json>>()?,
            (Kind::Matrix | Kind::Merge, "generators") => json::items(value)
                .iter()
                .map(|child| interpolate_child(child, given, renderer))
                .collect::<Outcome<Json>>()?,
            _ => renderer.render_all(value, given)?,
        };
        filled.insert(field.clone(), value);
    }
    Ok(filled.into())
}

fn interpolate_child(child: &Json, given: &Dict, renderer: &mut Renderer) -> Outcome<Json> {
    let mut filled = Map::new();
    for kind in kinds(child) {
        let generator = interpolate(kind, &child[kind.key()], given, renderer)?;
        filled.insert(kind.key().into(), generator);
    }
    filled.insert(
        "selector".into(),
        renderer.render_all(&child["selector"], given)?,
    );
    Ok(filled.into())
}

#[derive(Clone, Copy, PartialEq, strum::EnumIter, strum::IntoStaticStr)]
#[strum(serialize_all = "camelCase")]
pub enum Kind {
    List,
    Clusters,
    Git,
    ScmProvider,
    ClusterDecisionResource,
    PullRequest,
    Matrix,
    Merge,
    Plugin,
}

impl Kind {
    pub fn key(self) -> &'static str {
        self.into()
    }
}

/// The generators that an item of `generators` holds. At the top there may be several, or none.
pub fn kinds(generator: &Json) -> Vec<Kind> {
    Kind::iter()
        .filter(|kind| generator.get(kind.key()).is_some())
        .collect()
}

/// One cell of a matrix. With Go templates the first wins; without, the two must agree.
pub fn pair(first: &Dict, second: &Dict, renderer: &mut Renderer) -> Outcome<Dict> {
    if renderer.is_go {
        return renderer.merge(second, first, false);
    }
    renderer.spend((first.len() + second.len()) * 2 * ITEM_BYTES)?;
    let mut both = Entries::new();
    for (key, value) in first.iter().chain(second.iter()) {
        let text = match value {
            Value::String(_) => value.clone(),
            other => {
                renderer.spend(values::size(std::slice::from_ref(other))?)?;
                values::show(other).into()
            }
        };
        if both
            .insert(key.clone(), text.clone())
            .is_some_and(|old| old != text)
        {
            return Err(Fault::refused(format!(
                "the two generators of a matrix give different values for `{key}`"
            )));
        }
    }
    Ok(both.into())
}

/// The first layer says which apps there are. Each later one overrides those with its keys.
fn merge_layers(
    keys: &[&str],
    layers: Vec<Vec<Dict>>,
    renderer: &mut Renderer,
) -> Outcome<Vec<Dict>> {
    let mut layers = layers.into_iter();
    let mut merged = by_key(keys, layers.next().unwrap_or_default())?;
    for layer in layers {
        for (key, overrides) in by_key(keys, layer)? {
            let Some(base) = merged.get_mut(&key) else {
                continue;
            };
            if renderer.is_go {
                // In place, as in Argo CD: all matrix cells that share a mapping get the change.
                *base = renderer.merge(base, &overrides, true)?;
            } else {
                Arc::make_mut(base).extend(Entries::clone(&overrides));
            }
        }
    }
    Ok(merged.into_values().collect())
}

/// A key is looked up as it is written, so `a.b` finds nothing in the nested parameters of a Go
/// template.
fn by_key(keys: &[&str], layer: Vec<Dict>) -> Outcome<BTreeMap<String, Dict>> {
    let mut keyed = BTreeMap::new();
    for parameters in layer {
        let key: Json = keys
            .iter()
            .map(|&key| (key, parameters.get(key).map_or(Json::Null, values::to_json)))
            .collect();
        if keyed.insert(key.to_string(), parameters).is_some() {
            return Err(Fault::refused(format!(
                "a generator of a merge gives the keys {key} twice"
            )));
        }
    }
    Ok(keyed)
}
