//! Goes through the needs of each object.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::backends::Backends;
use super::controllers::Controllers;
use super::guesser::{Guesser, Guesses};
use super::guesses::kind_sources;
use super::matches::{Matches, Providers, SetId, Unmet};
use super::mutual::{self, Pair};
use super::rights::Rights;
use super::{gates, services, webhooks};
use crate::app::edges::Dependency;
use crate::app::model::App;
use crate::finding::{Code, Finding};
use crate::graph::ItemId;
use crate::k8s::kind_ref::KindRef;
use crate::k8s::volumes::ClassName;
use crate::limits;
use crate::rules::{BuiltIn, IfBroken, IfUnmet, Need, ObjectName, Rule, RuleSet, Scope, Target};

#[tracing::instrument(name = "match", skip_all)]
pub fn run(
    app: &App,
    rules: &RuleSet,
    dependencies: &[Dependency],
    findings: &mut Vec<Finding>,
) -> Matches {
    let catalog = &app.catalog;
    let rights = Rights::new(catalog);
    let mut matcher = Matcher {
        app,
        rules,
        matches: Matches::default(),
        backends: Backends::new(catalog),
        controllers: Controllers::new(catalog, &rights),
        rights,
        guesser: Guesser::new(catalog, rules),
        pairs: Vec::new(),
        sets_of_every: HashMap::new(),
    };
    matcher.matches.kind_sources = kind_sources::find(catalog);
    for (id, _) in catalog.iter() {
        matcher.match_object(id);
    }
    let Matcher {
        mut matches,
        mut backends,
        mut controllers,
        pairs,
        ..
    } = matcher;
    mutual::add(catalog, rules, &pairs, &mut matches);
    webhooks::add(catalog, rules, &mut backends, &mut matches);
    services::add(catalog, dependencies, &mut backends, &mut matches);
    gates::add(app, &mut controllers, &mut matches);
    if backends.comparisons > limits::COMPARISONS {
        let limit = limits::COMPARISONS;
        let message =
            format!("the Services' selectors need more than the limit of {limit} comparisons");
        let help = "give each Service a label that only its own pods have, or set `infer: none`";
        findings.push(Finding::error(Code::Limit, message).help(help));
    }
    matches
}

struct Matcher<'a> {
    app: &'a App,
    rules: &'a RuleSet,
    matches: Matches,
    backends: Backends<'a>,
    controllers: Controllers<'a>,
    rights: Rights<'a>,
    guesser: Guesser<'a>,
    pairs: Vec<Pair<'a>>,
    /// By kind and namespace, so that edges grow with objects and not with pairs.
    sets_of_every: HashMap<(&'a KindRef, &'a str), Option<SetId>>,
}

impl<'a> Matcher<'a> {
    fn match_object(&mut self, id: ItemId) {
        let needs = &self.app.catalog[id].profile.needs;
        let first_match = self.matches.met.len();
        let mut open = Vec::new();
        for (position, need) in needs.iter().enumerate() {
            if !self.meet(id, need) {
                open.push(position);
            }
        }
        if self.matches.has_room_for_guesses() {
            self.guess(id, first_match, &mut open);
        }
        for position in open {
            self.keep_unmet(
                Unmet {
                    needer: id,
                    position,
                },
                needs[position].if_unmet,
            );
        }
    }

    /// `open` are the positions of the object's unmet needs, and its matches start at
    /// `first_match`.
    fn guess(&mut self, id: ItemId, first_match: usize, open: &mut Vec<usize>) {
        let needs = &self.app.catalog[id].profile.needs;
        let mut followed = HashSet::new();
        for found in &self.matches.met[first_match..] {
            if let Providers::One(provider) = found.providers {
                followed.insert(provider);
            }
        }
        let (matches, backends) = (&mut self.matches, &mut self.backends);
        let mut guesses = Guesses {
            needer: id,
            matches,
            backends,
            followed,
        };
        open.retain(|&position| !self.guesser.meet(&mut guesses, &needs[position]));
        for object in needs.iter().filter_map(|need| need.target.object()) {
            self.guesser.grant(
                &mut guesses,
                object.kind.kind(),
                object.scope.namespace(),
                &object.name,
            );
        }
        self.guesser.configured_hosts(&mut guesses);
    }

    /// Whether anything in the app meets the need for certain.
    fn meet(&mut self, id: ItemId, need: &'a Need) -> bool {
        let catalog = &self.app.catalog;
        let providers = match &need.target {
            Target::Object(object) => self.find(object).map(Providers::One),
            Target::ObjectOrProducer(object, producer_rule) => {
                let producer = self.find_producer(object);
                if let Some(producer) = producer {
                    self.add_one(id, producer, producer_rule, need);
                }
                match self.find(object) {
                    Some(found) => Some(Providers::One(found)),
                    // A product comes some time after its producer, which may be long done.
                    None if producer.is_some() && need.if_unmet == IfUnmet::GoLast => {
                        self.matches.late.push(id);
                        return true;
                    }
                    None => return producer.is_some(),
                }
            }
            Target::Backends(service) => {
                let service = self.find(service);
                service
                    .and_then(|service| self.backends.of(service, &mut self.matches))
                    .map(Providers::Set)
            }
            Target::Every { kind, namespace } => {
                self.set_of_every(kind, namespace).map(Providers::Set)
            }
            Target::Definition => catalog.crd(catalog[id].kind_id).map(Providers::One),
            Target::Rights(account) => self
                .rights
                .of(account, &mut self.matches)
                .map(Providers::Set),
            Target::Claims => self
                .matches
                .add_set(self.app.claims.mounted_by(id).to_vec())
                .map(Providers::Set),
            Target::StorageClass(class) => self.storage_class(id, class).map(Providers::One),
            Target::Reference(_) | Target::Host(_) | Target::AddressPool => None,
            Target::Controller => return self.meet_by_controllers(id, need),
            Target::EndOfTier => {
                self.matches.late.push(id);
                return true;
            }
        };
        let Some(providers) = providers else {
            return false;
        };
        match providers {
            Providers::One(provider) => self.add_one(id, provider, &need.rule, need),
            Providers::Set(_) => self.matches.add(id, providers, &need.rule, need.if_broken),
        }
        true
    }

    fn add_one(&mut self, id: ItemId, provider: ItemId, rule: &Arc<Rule>, need: &'a Need) {
        self.matches
            .add(id, Providers::One(provider), rule, need.if_broken);
        if need.is_mutual {
            self.pairs.push(Pair {
                needer: id,
                provider,
                need,
            });
        }
    }

    fn keep_unmet(&mut self, unmet: Unmet, if_unmet: IfUnmet) {
        match if_unmet {
            IfUnmet::Ignore => {}
            IfUnmet::SeekSupplier => self.matches.unsupplied.push(unmet.needer),
            IfUnmet::GoLast => self.matches.late.push(unmet.needer),
        }
        self.matches.unmet.push(unmet);
    }

    fn find(&self, object: &ObjectName) -> Option<ItemId> {
        let catalog = &self.app.catalog;
        let (kind, namespace, name) = (&object.kind, object.scope.namespace(), &object.name);
        let mut found = catalog.find(kind, namespace, name);
        // A ConstraintTemplate is named for its kind, in lower case.
        if found.is_none() && name.contains(char::is_uppercase) {
            found = catalog.find(kind, namespace, &name.to_lowercase());
        }
        if found.is_none() && matches!(object.scope, Scope::Anywhere(_)) {
            found = catalog.find_anywhere(kind, name);
        }
        found
    }

    fn find_producer(&self, object: &ObjectName) -> Option<ItemId> {
        let (catalog, kind, name) = (&self.app.catalog, &object.kind, &object.name);
        let near = catalog.producer(kind, object.scope.namespace(), name);
        match object.scope {
            Scope::Anywhere(_) => near.or_else(|| catalog.producer_anywhere(kind, name)),
            Scope::Within(_) => near,
        }
    }

    fn set_of_every(&mut self, kind: &'a KindRef, namespace: &'a str) -> Option<SetId> {
        if let Some(&set) = self.sets_of_every.get(&(kind, namespace)) {
            return set;
        }
        let set = self.matches.add_set(self.every(kind, namespace));
        self.sets_of_every.insert((kind, namespace), set);
        set
    }

    fn every(&self, kind: &KindRef, namespace: &str) -> Vec<ItemId> {
        let catalog = &self.app.catalog;
        let mut found = Vec::new();
        for kind in catalog.kinds.matching(kind) {
            // Those of one kind are sorted by namespace.
            let all = catalog.index.of_kind(kind);
            let start = all.partition_point(|&id| catalog[id].scope() < namespace);
            found.extend(
                all[start..]
                    .iter()
                    .take_while(|&&id| catalog[id].scope() == namespace),
            );
        }
        found
    }

    /// With its StorageClass in the app, an object also needs whatever makes the volumes.
    fn storage_class(&mut self, id: ItemId, class: &ClassName) -> Option<ItemId> {
        let class = self.app.claims.storage_class(&self.app.catalog, class)?;
        if let Some(provisioners) = self.controllers.provisioners(&mut self.matches) {
            let rule = &self.rules[BuiltIn::Provisioner];
            self.matches
                .add(id, Providers::Set(provisioners), rule, IfBroken::Harmless);
        }
        self.matches.unsupplied.push(id);
        Some(class)
    }

    fn meet_by_controllers(&mut self, id: ItemId, need: &Need) -> bool {
        let resource = &self.app.catalog[id];
        let plural = &self.app.catalog.kinds[resource.kind_id].plural;
        let sets = self.controllers.of(
            &resource.group,
            plural,
            resource.namespace.as_deref(),
            &mut self.matches,
        );
        for &set in &sets {
            self.matches
                .add(id, Providers::Set(set), &need.rule, need.if_broken);
        }
        // Its address may come from a pool that a custom resource sets up.
        if resource.profile.is_load_balancer && !sets.is_empty() {
            self.matches.unsupplied.push(id);
        }
        !sets.is_empty()
    }
}
