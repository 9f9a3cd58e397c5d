//! Sorts the roots that were found into environments, and names those.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::choice::Lineage;
use super::pass::sources;
use crate::argocd::application::AppKey;
use crate::finding::ObjectKey;
use crate::repo::contents::ObjectSummary;
use crate::repo::tree::{Environment, Tree};

/// Each with its cluster.
type Objects<'a> = HashSet<(&'a str, ObjectKey)>;

/// Two roots are for different Argo CDs if they have an app of the same name, or if most of the
/// objects of one are also the other's.
pub fn group(mut roots: Vec<Lineage>) -> Vec<Vec<Lineage>> {
    // Each group is started by a large root, and named after it.
    roots.sort_by_key(|root| !root.has_children() && root.tree.apps.len() < 2);
    let mut taken: Vec<(HashSet<&AppKey>, Objects)> = Vec::new();
    let mut positions = Vec::new();
    for root in &roots {
        let objects = objects(root);
        let fits = taken.iter().position(|(apps, others)| {
            let shared = objects.intersection(others).count();
            !keys(root).any(|key| apps.contains(key))
                && 2 * shared <= objects.len().min(others.len())
        });
        let position = fits.unwrap_or(taken.len());
        if fits.is_none() {
            taken.push(Default::default());
        }
        taken[position].0.extend(keys(root));
        taken[position].1.extend(objects);
        positions.push(position);
    }
    let mut groups = Vec::from_iter(taken.iter().map(|_| Vec::new()));
    for (root, position) in roots.into_iter().zip(positions) {
        groups[position].push(root);
    }
    groups
}

/// The words in the title of each group's first root that none of the others has.
pub fn names(groups: &[Vec<Lineage>]) -> Vec<String> {
    let words_of = |group: &Vec<Lineage>| -> Vec<String> {
        let words = group[0].title.split(|c: char| !c.is_alphanumeric());
        words
            .filter(|word| !word.is_empty())
            .map(str::to_owned)
            .collect()
    };
    let titles = Vec::from_iter(groups.iter().map(words_of));
    let count = |word: &String| titles.iter().filter(|title| title.contains(word)).count();
    let mut names: Vec<String> = Vec::new();
    for (words, group) in titles.iter().zip(groups) {
        let rarest = words.iter().map(count).min();
        let mut own = words.clone();
        own.retain(|word| Some(count(word)) == rarest);
        let name = own.join("-");
        let is_usable = groups.len() > 1 && !name.is_empty() && !names.contains(&name);
        names.push(if is_usable {
            name
        } else {
            group[0].title.clone()
        });
    }
    names
}

/// An app is known by its environment, so in another revision each must have the name of the one
/// with which it shares the most, even if a root has moved.
pub fn take_over_names(environments: &mut [Environment], groups: &[Vec<Lineage>], earlier: &Tree) {
    let mut matches = Vec::new();
    for (position, group) in groups.iter().enumerate() {
        let specs = group.iter().flat_map(|root| &root.tree.apps);
        let apps =
            HashSet::<_>::from_iter(specs.map(|app| (&app.key, app.spec.as_ref().map(sources))));
        let keys = HashSet::<_>::from_iter(apps.iter().map(|(key, _)| *key));
        let mut scores = vec![0; earlier.environments.len()];
        for app in &earlier.apps {
            let is_same = apps.contains(&(&app.key, app.spec.as_ref().map(sources)));
            scores[app.environment] += usize::from(is_same) + usize::from(keys.contains(&app.key));
        }
        for (other, score) in scores.into_iter().enumerate() {
            let has_same_name = earlier.environments[other].name == environments[position].name;
            matches.push((Reverse((score, has_same_name)), position, other));
        }
    }
    matches.sort_unstable();
    // One that is like none of those must not pass for any.
    for environment in environments.iter_mut() {
        environment.name += " (removed)";
        environment.is_one_of_several = true;
    }
    let (mut named, mut used) = (HashSet::new(), HashSet::new());
    for (_, position, other) in matches {
        if !named.contains(&position) && used.insert(other) {
            named.insert(position);
            let other = &earlier.environments[other];
            environments[position].name.clone_from(&other.name);
            environments[position].is_one_of_several = other.is_one_of_several;
        }
    }
}

fn keys(root: &Lineage) -> impl Iterator<Item = &AppKey> {
    root.tree.apps.iter().map(|app| &app.key)
}

fn objects(root: &Lineage) -> Objects<'_> {
    let mut objects = HashSet::new();
    for app in &root.tree.apps {
        let keys = app.contents().objects.iter().map(ObjectSummary::key);
        objects.extend(keys.map(|key| (app.cluster.as_str(), key)));
    }
    objects
}
