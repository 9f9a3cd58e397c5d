//! Finds the packages in a catalog that bring an API group or an object.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::app::catalog::{Catalog, Indexed};
use crate::graph::ItemId;
use crate::rules::{Brought, Package, Provision, words_of_group};

/// How many packages are looked at for one word. A word that more of them have tells nothing.
const MOST_PACKAGES: usize = 64;

#[derive(Default)]
pub struct PackageIndex<'a> {
    /// The packages that the table lists for a group, or for a pattern such as `*.example.com`.
    by_group: HashMap<&'a str, Vec<ItemId>>,
    /// The packages that the table lists for a cluster-scoped object, by its kind and name.
    by_object: HashMap<(&'a str, &'a str), Vec<ItemId>>,
    by_word: HashMap<&'a str, Vec<(ItemId, &'a Package)>>,
}

impl<'a> PackageIndex<'a> {
    /// With `guesses_beyond_table`, a package that the table lists is also indexed by its name.
    pub fn new<R: Indexed>(
        catalog: &'a Catalog<R>,
        counts: impl Fn(&R) -> bool,
        brings: &'a [(String, String)],
        guesses_beyond_table: bool,
    ) -> Self {
        let mut index = Self::default();
        for (id, object) in catalog.iter().filter(|(_, object)| counts(object)) {
            for provision in object.provides() {
                let Provision::Package(package) = provision else {
                    continue;
                };
                let brought = package.brings(brings);
                let is_users_entry = brings.iter().any(|(name, _)| *name == package.name);
                if brought.is_none() || (guesses_beyond_table && !is_users_entry) {
                    for word in &package.words {
                        index.by_word.entry(word).or_default().push((id, package));
                    }
                }
                for item in brought.unwrap_or_default() {
                    match item {
                        Brought::Group(group) => index.by_group.entry(group).or_default().push(id),
                        Brought::Object { kind, name } => {
                            index.by_object.entry((kind, name)).or_default().push(id)
                        }
                    }
                }
            }
        }
        index
    }

    /// The packages that the table lists for a group. Of `a.b.io`, `*.b.io` and `*.io`, the first
    /// to have any counts.
    pub fn listed_for_group(&self, group: &str) -> &[ItemId] {
        let wildcards = group
            .match_indices('.')
            .map(|(dot, _)| format!("*{}", &group[dot..]));
        let mut patterns = [group.to_owned()].into_iter().chain(wildcards);
        let listed = patterns.find_map(|pattern| self.by_group.get(pattern.as_str()));
        listed.map_or(&[], Vec::as_slice)
    }

    pub fn lists_objects(&self) -> bool {
        !self.by_object.is_empty()
    }

    /// The packages that the table lists for a cluster-scoped object.
    pub fn listed_for_object(&self, kind: &str, name: &str) -> Vec<ItemId> {
        self.by_object
            .get(&(kind, name))
            .cloned()
            .unwrap_or_default()
    }

    /// The packages whose names share the most words with the group, and have the fewest other
    /// words.
    pub fn named_like(&self, group: &str) -> Vec<ItemId> {
        // This spares an app without packages the parsing of the table.
        if self.by_word.is_empty() {
            return Vec::new();
        }
        let wanted = words_of_group(group);
        let mut ranked = Vec::new();
        for word in &wanted {
            let with_word = self.by_word.get(word.as_str()).into_iter().flatten();
            for &(id, package) in with_word.take(MOST_PACKAGES) {
                let shared = package.words.intersection(&wanted).count();
                let others = package.words.len() - shared;
                // A package that may be no operator comes second, and all of its name must fit.
                let is_doubtful = !package.is_likely_operator();
                if package.may_bring(group) && !(is_doubtful && others > 0) {
                    ranked.push(((Reverse(shared), is_doubtful, others), id));
                }
            }
        }
        best(ranked)
    }
}

/// The candidates of the lowest rank.
pub fn best<Rank: Ord + Copy, T>(mut ranked: Vec<(Rank, T)>) -> Vec<T> {
    let lowest = ranked.iter().map(|(rank, _)| *rank).min();
    ranked.retain(|(rank, _)| Some(*rank) == lowest);
    ranked.into_iter().map(|(_, candidate)| candidate).collect()
}
