//! Matches the needs whose providers are likely but not certain: references by convention,
//! ReferenceGrants, host names, and what a Job or a custom resource may make.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::finder::Finder;
use super::matches::{Matches, Providers};
use super::services::Backends;
use crate::graph::ItemId;
use crate::k8s::hosts;
use crate::k8s::kind::{CONFIG_MAP, JOB, REFERENCE_GRANT, SECRET, SERVICE};
use crate::rules::{
    BuiltIn, FieldReference, IfBroken, IfUnmet, Need, ObjectName, Provision, Rule, RuleSet, Target,
};
use crate::waves::catalog::{Catalog, Naming};
use crate::waves::resource::Resource;

pub struct Guesser<'a> {
    catalog: &'a Catalog,
    finder: &'a Finder<'a, Resource>,
    rules: &'a RuleSet,
    grants: Grants<'a>,
    config_hosts: ConfigHosts,
    job_words: JobWords<'a>,
}

/// The guesses for one object.
pub struct Guesses<'m, 'a> {
    pub needer: ItemId,
    pub matches: &'m mut Matches,
    pub backends: &'m mut Backends<'a>,
    /// The providers that the object already follows. A second reason would only repeat the first.
    pub followed: HashSet<ItemId>,
}

impl Guesses<'_, '_> {
    fn add(&mut self, provider: ItemId, rule: &Arc<Rule>, if_broken: IfBroken) {
        if provider != self.needer && self.followed.insert(provider) {
            self.matches
                .add(self.needer, Providers::One(provider), rule, if_broken);
        }
    }

    /// Whether a StatefulSet or an operator is behind a Service.
    fn is_stateful(&mut self, catalog: &Catalog, service: ItemId) -> bool {
        let workloads = self.backends.of(service, self.matches);
        let first = workloads.map(|set| &catalog[self.matches.sets[set][0]]);
        catalog[service].is_custom() || first.is_some_and(|workload| workload.kind == "StatefulSet")
    }

    fn add_service(&mut self, service: ItemId, rule: &Arc<Rule>, if_broken: IfBroken) {
        if self.followed.contains(&service) {
            return;
        }
        let workloads = self.backends.of(service, self.matches);
        // A server that names its own Service means its own address, or its peers'.
        if workloads.is_some_and(|set| self.matches.sets[set].binary_search(&self.needer).is_ok()) {
            return self.add(service, rule, IfBroken::Harmless);
        }
        self.add(service, rule, if_broken);
        if let Some(set) = workloads {
            self.matches
                .add(self.needer, Providers::Set(set), rule, if_broken);
        }
    }
}

impl<'a> Guesser<'a> {
    pub fn new(finder: &'a Finder<'a, Resource>, rules: &'a RuleSet) -> Self {
        let catalog = finder.catalog;
        Self {
            catalog,
            finder,
            rules,
            grants: Grants::new(catalog),
            config_hosts: ConfigHosts::default(),
            job_words: JobWords::new(catalog),
        }
    }

    /// Guesses at a need that no certain rule meets, and tells whether it found anything.
    pub fn meet(&self, guesses: &mut Guesses, need: &'a Need) -> bool {
        let catalog = self.catalog;
        match &need.target {
            Target::Reference(reference) => self.reference(guesses, reference, need),
            Target::Host(host) => {
                let Some(service) = service(self.finder, host) else {
                    return false;
                };
                let who = if catalog[guesses.needer].pod.is_some() {
                    "its pods call"
                } else {
                    "it calls"
                };
                let because = format!("{who} the Service `{}`", host.name);
                guesses.add_service(service, &need.rule.with_reason(because), need.if_broken);
                true
            }
            Target::AddressPool => {
                let pools = self.finder.find(guesses.needer, &need.target).objects;
                let names_one = pools.iter().any(|pool| guesses.followed.contains(pool));
                // Any one pool gives a Service its address, so the earliest will do.
                let earliest = pools
                    .into_iter()
                    .min_by_key(|&id| catalog[id].written_place());
                if !names_one && let Some(pool) = earliest {
                    guesses.add(pool, &need.rule, need.if_broken);
                }
                earliest.is_some()
            }
            Target::Definition => {
                let source = guesses
                    .matches
                    .kind_sources
                    .get(&catalog[guesses.needer].kind_id)
                    .copied();
                if let Some(source) = source {
                    guesses.add(source, &self.rules[BuiltIn::KindSource], IfBroken::Warn);
                }
                source.is_some()
            }
            // The need stays unmet, since the cluster or another app may just as well have it.
            Target::Object(object) | Target::ObjectOrProducer(object, _) => {
                if need.if_unmet != IfUnmet::Ignore {
                    self.makers(guesses, object, need.if_broken);
                }
                self.packages(guesses, need);
                false
            }
            Target::StorageClass(_) => {
                self.packages(guesses, need);
                false
            }
            _ => false,
        }
    }

    fn reference(&self, guesses: &mut Guesses, reference: &'a FieldReference, need: &Need) -> bool {
        let referents = self.finder.referents(guesses.needer, reference);
        for referent in &referents {
            let because = format!(
                "its `{}` names {}/{}",
                reference.field, referent.kind, reference.name
            );
            guesses.add(referent.id, &need.rule.with_reason(because), need.if_broken);
        }
        if let Some(namespace) = &reference.namespace {
            // What it names may be in another app, and then only the grant is here.
            let kind = referents
                .first()
                .map_or(reference.hint.usual_kind(), |referent| referent.kind);
            self.grant(guesses, kind, namespace, &reference.name);
        }
        if referents.is_empty() {
            self.packages(guesses, need);
        }
        !referents.is_empty()
    }

    /// A package that the table says brings the object, such as an operator's StorageClass.
    fn packages(&self, guesses: &mut Guesses, need: &Need) {
        if !self.finder.packages.lists_objects() {
            return;
        }
        if let Some(&package) = self
            .finder
            .find(guesses.needer, &need.target)
            .packages
            .first()
        {
            let because = "it needs an object that this package is known to bring".to_owned();
            let rule = self.rules[BuiltIn::LikelyProduct].with_reason(because);
            guesses.add(package, &rule, need.if_broken.max(IfBroken::Note));
        }
    }

    pub fn grant(&self, guesses: &mut Guesses, kind: &'a str, namespace: &'a str, name: &'a str) {
        let needer = &self.catalog[guesses.needer];
        if let Some(grant) = self.grants.find(needer, kind, namespace, name) {
            let if_broken = IfBroken::warn_if(needer.has_health_check);
            guesses.add(grant, &self.rules[BuiltIn::ReferenceGrant], if_broken);
        }
    }

    fn makers(&self, guesses: &mut Guesses, object: &ObjectName, if_broken: IfBroken) {
        let (catalog, namespace) = (self.catalog, object.scope.namespace());
        let (kind, name) = (object.kind.kind(), &object.name);
        let if_possible = if_broken.max(IfBroken::Note);
        if object.kind == SECRET {
            for job in self.job_words.makers(catalog, namespace, name) {
                let because = format!("it needs the Secret `{name}`, which only that Job names");
                let rule = self.rules[BuiltIn::JobSecret].with_reason(because);
                let is_likely = handles_secrets(&catalog[job]);
                guesses.add(job, &rule, if is_likely { if_broken } else { if_possible });
            }
        }
        for maker in namesakes(catalog, namespace, name) {
            let because =
                format!("it needs the {kind} `{name}`, which is named after that resource");
            let rule = self.rules[BuiltIn::LikelyProduct].with_reason(because);
            // Secrets are often made by hand, but a Service hardly ever is.
            let if_broken = if !catalog[maker].has_health_check {
                IfBroken::Harmless
            } else if object.kind == SERVICE {
                if_broken
            } else {
                if_possible
            };
            guesses.add(maker, &rule, if_broken);
        }
    }

    /// The Services that are named in the ConfigMaps which an object's pods use.
    pub fn configured_hosts(&mut self, guesses: &mut Guesses) {
        let catalog = self.catalog;
        let resource = &catalog[guesses.needer];
        let Some(pod) = &resource.pod else {
            return;
        };
        for used in pod.uses.iter().filter(|used| used.kind == CONFIG_MAP) {
            let Some(config_map) = catalog.find(&CONFIG_MAP, resource.scope(), &used.name) else {
                continue;
            };
            for &service in self.config_hosts.of(self.finder, config_map) {
                let because = format!(
                    "its pods use {}, which names {}",
                    catalog[config_map].label, catalog[service].label
                );
                let rule = self.rules[BuiltIn::ServiceHost].with_reason(because);
                // Many pods share a ConfigMap, and each calls only some of what it names. For a Job
                // that is most often the database.
                let is_likely = pod.starts && !pod.serves && guesses.is_stateful(catalog, service);
                guesses.add_service(
                    service,
                    &rule,
                    if is_likely {
                        IfBroken::Note
                    } else {
                        IfBroken::Harmless
                    },
                );
            }
        }
    }
}

#[derive(PartialEq, Eq, Hash)]
struct Permission<'a> {
    from_kind: &'a str,
    from_namespace: &'a str,
    to_kind: &'a str,
    to_namespace: &'a str,
    to_name: Option<&'a str>,
}

/// The ReferenceGrant that gives each permission. Any one grant is enough, so the earliest is kept.
struct Grants<'a>(HashMap<Permission<'a>, ItemId>);

impl<'a> Grants<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        let mut ids: Vec<ItemId> = catalog
            .of_kind(&REFERENCE_GRANT)
            .filter(|&id| catalog[id].is_applied())
            .collect();
        ids.sort_by_key(|&id| catalog[id].written_place());
        let mut grants = Self(HashMap::new());
        for id in ids {
            grants.add(id, &catalog[id]);
        }
        grants
    }

    fn add(&mut self, id: ItemId, resource: &'a Resource) {
        for provision in &resource.profile.provides {
            let Provision::Grant(grant) = provision else {
                continue;
            };
            for (from_kind, from_namespace) in &grant.from {
                for (to_kind, to_name) in &grant.to {
                    let (to_namespace, to_name) = (resource.scope(), to_name.as_deref());
                    let permission = Permission {
                        from_kind,
                        from_namespace,
                        to_kind,
                        to_namespace,
                        to_name,
                    };
                    self.0.entry(permission).or_insert(id);
                }
            }
        }
    }

    pub fn find(
        &self,
        from: &'a Resource,
        kind: &'a str,
        namespace: &'a str,
        name: &'a str,
    ) -> Option<ItemId> {
        if namespace == from.scope() {
            return None;
        }
        [Some(name), None].into_iter().find_map(|to_name| {
            let permission = Permission {
                from_kind: &from.kind,
                from_namespace: from.scope(),
                to_kind: kind,
                to_namespace: namespace,
                to_name,
            };
            self.0.get(&permission).copied()
        })
    }
}

/// How many Services of one ConfigMap count. One that names more is a directory of them all.
const MOST_SERVICES: usize = 32;

/// The Service of the app that a host names, or else the object that makes that Service.
pub fn service(finder: &Finder<Resource>, host: &ObjectName) -> Option<ItemId> {
    let found = finder.named(host, true);
    found.objects.first().or(found.producers.first()).copied()
}

/// The Services that the data of a ConfigMap may name, in this app or another.
pub fn named_in(config_map: &Resource) -> Vec<ObjectName> {
    let Some(data) = config_map.object.root().get("data") else {
        return Vec::new();
    };
    // The reader keeps no tree of the data, and its source text serves as well.
    let source = data.span();
    let mut services = Vec::new();
    for host in hosts::find(source.quote()) {
        let namespace = host.namespace.unwrap_or(config_map.scope());
        services.push(ObjectName::new(SERVICE, namespace, host.service));
    }
    services
}

/// The app's own Services that each ConfigMap names. One is read only if a pod uses it, and once.
#[derive(Default)]
struct ConfigHosts(HashMap<ItemId, Vec<ItemId>>);

impl ConfigHosts {
    pub fn of(&mut self, finder: &Finder<Resource>, config_map: ItemId) -> &[ItemId] {
        self.0.entry(config_map).or_insert_with(|| {
            let hosts = named_in(&finder.catalog[config_map]);
            let services = hosts.iter().filter_map(|host| service(finder, host));
            services.take(MOST_SERVICES).collect()
        })
    }
}

/// How many Jobs are looked at for one word, and how many custom resources for one name.
const MOST_CANDIDATES: usize = 16;

/// The Jobs that have each word on their command lines, the earliest first.
struct JobWords<'a>(HashMap<&'a str, Vec<ItemId>>);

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
fn handles_secrets(job: &Resource) -> bool {
    job.profile
        .command_words()
        .iter()
        .any(|word| word.to_lowercase().contains("secret"))
}

/// The custom resources with the longest name that `name` starts with: `db` for `db-app`.
fn namesakes(catalog: &Catalog, namespace: &str, name: &str) -> Vec<ItemId> {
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
