//! What may make an object that the render doesn't show: a Job that names it, or a custom resource
//! after which it is named.

use std::collections::HashMap;

use crate::app::catalog::{Catalog, Naming};
use crate::app::resource::Resource;
use crate::graph::ItemId;
use crate::k8s::well_known::{JOB, SECRET};

/// How many Jobs are looked at for one word, and how many custom resources for one name.
const MOST_CANDIDATES: usize = 16;

/// The Jobs that have each word on their command lines, the earliest first.
pub struct JobWords<'a>(HashMap<&'a str, Vec<ItemId>>);

impl<'a> JobWords<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        let mut jobs: Vec<ItemId> = catalog
            .of_kind(&JOB)
            .filter(|&id| catalog[id].is_applied())
            .collect();
        jobs.sort_by_key(|&id| catalog[id].written_place());
        let mut by_word: HashMap<&str, Vec<ItemId>> = HashMap::new();
        for id in jobs {
            for word in catalog[id].profile.command_words() {
                by_word.entry(word).or_default().push(id);
            }
        }
        Self(by_word)
    }

    /// The earliest Jobs that name a Secret and don't need it themselves. A later one may patch it.
    pub fn makers(&self, catalog: &Catalog, namespace: &str, secret: &str) -> Vec<ItemId> {
        let mut makers: Vec<ItemId> = Vec::new();
        for &id in self
            .0
            .get(secret)
            .into_iter()
            .flatten()
            .take(MOST_CANDIDATES)
        {
            let job = &catalog[id];
            let is_near = job.scope() == namespace
                || job
                    .profile
                    .command_words()
                    .iter()
                    .any(|word| word == namespace);
            let mut uses = job.pod.iter().flat_map(|pod| &pod.uses);
            let needs_it =
                uses.any(|used| used.kind == SECRET && used.name == secret && !used.optional);
            let is_earliest = makers
                .first()
                .is_none_or(|&first| catalog[first].written_place() == job.written_place());
            if is_near && !needs_it && is_earliest {
                makers.push(id);
            }
        }
        makers
    }
}

/// Whether a Job's command line speaks of Secrets at all, as `--secret-name` does.
pub fn handles_secrets(job: &Resource) -> bool {
    job.profile
        .command_words()
        .iter()
        .any(|word| word.to_lowercase().contains("secret"))
}

/// The custom resources with the longest name that `name` starts with: `db` for `db-app`.
pub fn namesakes(catalog: &Catalog, namespace: &str, name: &str) -> Vec<ItemId> {
    let mut prefix = name;
    loop {
        let entries = catalog.index.within(Some(namespace), prefix);
        let ids: Vec<ItemId> = entries
            .take_while(|entry| entry.name == prefix)
            .take(MOST_CANDIDATES)
            .filter(|entry| entry.naming == Naming::Own && catalog[entry.id].may_supply())
            .map(|entry| entry.id)
            .collect();
        match prefix.rsplit_once('-') {
            Some((shorter, _)) if ids.is_empty() => prefix = shorter,
            _ => return ids,
        }
    }
}
