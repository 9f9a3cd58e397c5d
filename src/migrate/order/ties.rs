//! The objects that `depends-on` alone would not keep in their place. Most are tied to another of
//! their old wave, with `same-wave-as`.

use std::collections::{BTreeMap, BTreeSet};

use super::relation::Relation;
use crate::graph::ItemId;
use crate::k8s::kind::{CLAIM, NAMESPACE};
use crate::k8s::selector::Selector;
use crate::migrate::summary::Note;
use crate::rules::Provision;
use crate::waves::{App, Resource};

pub struct Ties<'a> {
    app: &'a App,
    /// All of the old order, transitively.
    whole: &'a Relation,
    /// What is to be declared with `depends-on`.
    pub direct: Relation,
    /// For an object, those whose wave it is to share, and why it has to say so.
    pub same_wave: BTreeMap<ItemId, (Vec<ItemId>, &'static str)>,
    /// The objects that no rule is to move, and why.
    pub unmoved: BTreeMap<ItemId, &'static str>,
    pub notes: Vec<Note>,
}

impl<'a> Ties<'a> {
    pub fn new(app: &'a App, whole: &'a Relation, direct: Relation) -> Self {
        Self {
            app,
            whole,
            direct,
            same_wave: BTreeMap::new(),
            unmoved: BTreeMap::new(),
            notes: Vec::new(),
        }
    }

    /// The destination Namespace may declare no dependency, since Argo CD creates it first.
    pub fn tie_namespaces(&mut self) {
        let app = self.app;
        for id in app.catalog.of_kind(&NAMESPACE) {
            let destination = &app.catalog.destination;
            if !self.direct.waits(id) || !destination.is_empty() && *destination != app[id].name {
                continue;
            }
            match self.anchor(id, &[]) {
                Some(anchor) => {
                    self.direct.clear(id);
                    self.tie(id, vec![anchor], "a destination can't have dependencies");
                }
                None => self
                    .notes
                    .push(Note::MayBeDestination(app[id].label.clone())),
            }
        }
    }

    /// To depend on a Service is to wait for its workloads too, which the numbers didn't say.
    /// `numbers` are the pairs that come from them.
    pub fn tie_services(&mut self, numbers: &Relation) {
        for service in self.direct.ids() {
            let workloads = workloads_behind(self.app, service);
            if workloads.is_empty() {
                continue;
            }
            let mut dependents: Vec<ItemId> = self.direct.after(service).collect();
            dependents.retain(|&id| {
                numbers.has(service, id)
                    && would_wait_for_more(self.app, self.whole, &workloads, id)
            });
            if dependents.is_empty() {
                continue;
            }
            let Some(anchor) = self.anchor(service, &dependents) else {
                let why = "or it would also wait for the workloads behind a Service";
                self.unmoved.extend(dependents.iter().map(|&id| (id, why)));
                continue;
            };
            // The anchor stands in for it.
            for later in self.direct.after(anchor).collect::<Vec<_>>() {
                self.direct.remove(service, later);
            }
            for later in dependents {
                self.direct.remove(service, later);
            }
            if self.app.claims.mounted_by(anchor).is_empty() {
                self.direct.clear(service);
            }
            let why = "to depend on a Service would mean its workloads too";
            self.tie(service, vec![anchor], why);
        }
    }

    /// A dependency on a claim that the object mounts means only "not before".
    pub fn tie_claims(&mut self) {
        let app = self.app;
        let mounts = |pod: ItemId, claim: ItemId| app.claims.mounted_by(pod).contains(&claim);
        for pod in self.direct.ids() {
            for &claim in app.claims.mounted_by(pod) {
                if !self.direct.has(claim, pod) {
                    continue;
                }
                let is_behind =
                    |&mate: &ItemId| self.direct.has(claim, mate) && !mounts(mate, claim);
                let mate = self.mates(pod).find(is_behind);
                if let Some(mate) = mate {
                    self.tie(pod, vec![mate], "this keeps it behind its claims");
                } else if self.direct.before(pod).any(|other| !mounts(pod, other)) {
                    self.unmoved
                        .insert(claim, "or it would join the wave of its pod");
                } else {
                    let [claim, pod] = [claim, pod].map(|id| app[id].label.clone());
                    self.notes.push(Note::ClaimJoinsPod { claim, pod });
                }
            }
        }
    }

    /// A hook whose number stays would leave the rest of its wave behind, or go ahead of it.
    pub fn tie_hooks(&mut self, numbered: &[ItemId]) {
        let mut done = BTreeSet::new();
        for &hook in numbered {
            let mates: Vec<ItemId> = self.mates(hook).collect();
            if !mates.is_empty() && !done.contains(&hook) {
                done.extend(mates.iter().copied());
                self.tie(hook, mates, "a hook's own number still counts");
            }
        }
    }

    fn tie(&mut self, id: ItemId, others: Vec<ItemId>, why: &'static str) {
        let (tied, _) = self.same_wave.entry(id).or_insert((Vec::new(), why));
        tied.extend(others);
        tied.sort_unstable();
        tied.dedup();
    }

    /// The other objects that waited for exactly what this one did.
    fn mates(&self, id: ItemId) -> impl Iterator<Item = ItemId> {
        let app = self.app;
        self.whole.ids().filter(move |&other| {
            other != id
                && app[other].phases.overlaps(app[id].phases)
                && self.whole.wait_alike(id, other)
        })
    }

    /// A mate that needs no tie of its own, and that these dependents wait for.
    fn anchor(&self, id: ItemId, dependents: &[ItemId]) -> Option<ItemId> {
        let app = self.app;
        let is_fit = |&mate: &ItemId| {
            let resource = &app[mate];
            let may_be_tied = resource.is(&NAMESPACE) && self.whole.waits(mate)
                || resource.is(&CLAIM)
                || selector_of(resource).is_some();
            !may_be_tied && dependents.iter().all(|&later| self.whole.has(mate, later))
        };
        let mates = self.mates(id).filter(is_fit);
        mates.min_by_key(|&mate| !app.claims.mounted_by(mate).is_empty())
    }
}

/// Whether an object would come to wait for one of a Service's workloads that it didn't wait for.
pub fn would_wait_for_more(app: &App, whole: &Relation, workloads: &[ItemId], id: ItemId) -> bool {
    workloads.iter().any(|&workload| {
        workload != id
            && !whole.has(workload, id)
            && app[workload].phases.first() >= app[id].phases.first()
    })
}

fn selector_of(resource: &Resource) -> Option<&Selector> {
    let mut provisions = resource.profile.provides.iter();
    provisions.find_map(|provision| match provision {
        Provision::Service(selector) => Some(selector),
        _ => None,
    })
}

pub fn workloads_behind(app: &App, service: ItemId) -> Vec<ItemId> {
    let Some(selector) = selector_of(&app[service]) else {
        return Vec::new();
    };
    let is_selected = |provision: &Provision| {
        let Provision::Pods { labels, .. } = provision else {
            return false;
        };
        selector.matches(|key| Some(&*labels.iter().find(|(own, _)| own == key)?.1))
    };
    let mut workloads = Vec::new();
    for (id, resource) in app.catalog.iter() {
        if resource.scope() == app[service].scope()
            && resource.profile.provides.iter().any(is_selected)
        {
            workloads.push(id);
        }
    }
    workloads
}
