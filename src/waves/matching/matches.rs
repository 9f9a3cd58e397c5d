//! Needs with their providers.

use std::collections::HashMap;
use std::sync::Arc;

use index_vec::IndexVec;

use crate::graph::ItemId;
use crate::k8s::kind::KindId;
use crate::rules::{IfBroken, Need, Rule};
use crate::waves::app::App;

/// How many guesses are kept, so that guesses can't take an app past the limit of edges.
const MOST_GUESSES: usize = 200_000;

index_vec::define_index_type! {
    /// A set of providers. Many needs may share one, and so share its hubs in the graph.
    pub struct SetId = u32;
}

#[derive(Default)]
pub struct Matches {
    pub met: Vec<Match>,
    /// The matches of the rules that are guesses.
    pub guessed: Vec<Match>,
    pub behind_services: Vec<ServiceMatch>,
    /// By gate: the objects that bring about what it waits for.
    pub for_gates: HashMap<ItemId, Vec<ItemId>>,
    /// The sets of providers. Each is sorted.
    pub sets: IndexVec<SetId, Vec<ItemId>>,
    unions: HashMap<Vec<SetId>, Option<SetId>>,
    /// The object that brings each kind for which the app has no CRD.
    pub kind_sources: HashMap<KindId, ItemId>,
    /// Objects that need something that the render doesn't show.
    pub unsupplied: Vec<ItemId>,
    /// Objects that may never turn healthy.
    pub late: Vec<ItemId>,
    pub(super) unmet: Vec<Unmet>,
}

pub struct Match {
    pub needer: ItemId,
    pub providers: Providers,
    pub rule: Arc<Rule>,
    pub if_broken: IfBroken,
}

#[derive(Clone, Copy)]
pub enum Providers {
    One(ItemId),
    Set(SetId),
}

/// The workloads behind the Services that one declared dependency matches.
pub struct ServiceMatch {
    pub dependent: ItemId,
    pub workloads: SetId,
    /// The workloads that the dependency can't mean.
    pub except: Option<SetId>,
}

/// A need that nothing in the app meets.
pub struct Unmet {
    pub needer: ItemId,
    /// The position among that object's needs.
    pub(super) position: usize,
}

impl Unmet {
    pub fn need<'a>(&self, app: &'a App) -> &'a Need {
        &app[self.needer].profile.needs[self.position]
    }
}

impl Matches {
    pub fn into_unmet(self) -> Vec<Unmet> {
        self.unmet
    }

    pub fn members<'a>(&'a self, providers: &'a Providers) -> &'a [ItemId] {
        match providers {
            Providers::One(provider) => std::slice::from_ref(provider),
            Providers::Set(set) => &self.sets[*set],
        }
    }

    /// Adds a set of providers. `None` if it would be empty.
    pub(super) fn add_set(&mut self, mut members: Vec<ItemId>) -> Option<SetId> {
        if members.is_empty() {
            return None;
        }
        members.sort_unstable();
        members.dedup();
        Some(self.sets.push(members))
    }

    /// The members of all these sets.
    pub(super) fn union(&mut self, mut sets: Vec<SetId>) -> Option<SetId> {
        sets.sort_unstable();
        sets.dedup();
        if sets.len() <= 1 {
            return sets.first().copied();
        }
        if let Some(&known) = self.unions.get(&sets) {
            return known;
        }
        let union = self.add_set(
            sets.iter()
                .flat_map(|&set| &self.sets[set])
                .copied()
                .collect(),
        );
        self.unions.insert(sets, union);
        union
    }

    pub(super) fn has_room_for_guesses(&self) -> bool {
        self.guessed.len() < MOST_GUESSES
    }

    pub(super) fn add(
        &mut self,
        needer: ItemId,
        providers: Providers,
        rule: &Arc<Rule>,
        if_broken: IfBroken,
    ) {
        let found = Match {
            needer,
            providers,
            rule: Arc::clone(rule),
            if_broken,
        };
        if !rule.guess {
            self.met.push(found);
        } else if self.has_room_for_guesses() {
            self.guessed.push(found);
        }
    }
}
