//! Goes through the needs of each object.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::backends::Backends;
use super::controllers::Controllers;
use super::finder::{Finder, KindEvidence, Policy};
use super::guesser::{Guesser, Guesses};
use super::matches::{Matches, Providers, SetId, Unmet};
use super::mutual::{self, Pair};
use super::rights::Rights;
use super::{gates, services, webhooks};
use crate::app::edges::Dependency;
use crate::app::model::App;
use crate::app::resource::Resource;
use crate::finding::{Code, Finding};
use crate::graph::ItemId;
use crate::k8s::kind_ref::KindRef;
use crate::k8s::kinds::KindId;
use crate::limits;
use crate::rules::{BuiltIn, IfBroken, IfUnmet, Need, Rule, RuleSet, Target};

#[tracing::instrument(name = "match", skip_all)]
pub fn run(
    app: &App,
    rules: &RuleSet,
    dependencies: &[Dependency],
    findings: &mut Vec<Finding>,
) -> Matches {
    let catalog = &app.catalog;
    let rights = Rights::new(catalog);
    let finder = Finder::new(catalog, &app.settings.order.brings, Policy::WITHIN_APP);
    let mut matcher = Matcher {
        app,
        rules,
        matches: Matches::default(),
        backends: Backends::new(catalog),
        controllers: Controllers::new(catalog, &rights),
        rights,
        guesser: Guesser::new(&finder, rules),
        finder: &finder,
        pairs: Vec::new(),
        sets_of_every: HashMap::new(),
    };
    matcher.matches.kind_sources = kind_sources(&finder);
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
    finder: &'a Finder<'a, Resource>,
    pairs: Vec<Pair<'a>>,
    /// The sets of all objects of a kind in a namespace. They are shared so that edges grow with
    /// objects and not with pairs.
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
        let first = |ids: &[ItemId]| ids.first().copied();
        let providers = match &need.target {
            Target::Object(_) | Target::Definition => {
                first(&self.finder.find(id, &need.target).objects).map(Providers::One)
            }
            Target::ObjectOrProducer(_, producer_rule) => {
                let found = self.finder.find(id, &need.target);
                let producer = first(&found.producers);
                if let Some(producer) = producer {
                    self.add_one(id, producer, producer_rule, need);
                }
                match first(&found.objects) {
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
                let service = first(&self.finder.named(service, false).objects);
                service
                    .and_then(|service| self.backends.of(service, &mut self.matches))
                    .map(Providers::Set)
            }
            Target::Every { kind, namespace } => self
                .set_of_every(id, (kind, namespace), &need.target)
                .map(Providers::Set),

            Target::Rights(account) => self
                .rights
                .of(account, &mut self.matches)
                .map(Providers::Set),
            Target::Claims => self
                .matches
                .add_set(self.app.claims.mounted_by(id).to_vec())
                .map(Providers::Set),
            Target::StorageClass(_) => self.storage_class(id, &need.target).map(Providers::One),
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

    fn set_of_every(
        &mut self,
        id: ItemId,
        key: (&'a KindRef, &'a str),
        target: &Target,
    ) -> Option<SetId> {
        if let Some(&set) = self.sets_of_every.get(&key) {
            return set;
        }
        let set = self.matches.add_set(self.finder.find(id, target).objects);
        self.sets_of_every.insert(key, set);
        set
    }

    /// With its StorageClass in the app, an object also needs whatever makes the volumes.
    fn storage_class(&mut self, id: ItemId, target: &Target) -> Option<ItemId> {
        let class = *self.finder.find(id, target).objects.first()?;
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

/// The object that brings each kind that the app uses and has no CRD for.
fn kind_sources(finder: &Finder<Resource>) -> HashMap<KindId, ItemId> {
    let catalog = finder.catalog;
    let mut sources = HashMap::new();
    for (kind, _) in catalog.kinds.iter() {
        if catalog.index.of_kind(kind).is_empty() {
            continue;
        }
        let source = match finder.kind_sources(kind) {
            Some((makers, KindEvidence::MakesCrd)) => makers.first().copied(),
            Some((packages, _)) => packages
                .into_iter()
                .min_by_key(|&id| (catalog[id].written_place(), id)),
            None => None,
        };
        if let Some(source) = source.filter(|&source| catalog[source].kind_id != kind) {
            sources.insert(kind, source);
        }
    }
    sources
}
