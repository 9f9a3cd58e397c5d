//! The kinds of one app, and the well-known ones, by any of their names.

use std::collections::HashMap;

use index_vec::IndexVec;

use super::kind::{self, Kind, KindName};
use super::kind_ref::KindRef;
use super::manifest::Object;

index_vec::define_index_type! {
    /// A kind among the [`Kinds`] of one app.
    pub struct KindId = u32;
}

#[derive(Default)]
pub struct Kinds {
    kinds: IndexVec<KindId, Kind>,
    /// By kind, plural and short name, in lower case.
    by_word: HashMap<String, Vec<KindId>>,
    /// By kind, and then by group.
    by_name: HashMap<String, HashMap<String, KindId>>,
}

impl Kinds {
    /// A CRD among the objects beats the table, which beats a guess.
    pub fn new(objects: &[Object]) -> Self {
        // Of two copies of a CRD, the last counts.
        let defined = objects.iter().rev().filter_map(Kind::defined_by);
        Self::with(
            defined,
            objects.iter().map(|object| (object.group(), object.kind())),
        )
    }

    /// The kinds that CRDs define, the well-known ones, and a guess for each other group and kind in use.
    pub fn with<'a>(
        defined: impl IntoIterator<Item = Kind>,
        used: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Self {
        let mut kinds = Self::default();
        for kind in defined {
            kinds.add(kind);
        }
        for kind in kind::built_in().chain(kind::common()) {
            kinds.add(kind.clone());
        }
        for (group, kind) in used {
            if kinds.find(group, kind).is_none() {
                kinds.add(Kind::guessed(group, kind));
            }
        }
        kinds
    }

    /// Takes in the kind of something that an object makes, of which the app may have no object.
    pub fn add_product(&mut self, kind: &KindRef) {
        if let Some(group) = kind.group()
            && self.find(group, kind.kind()).is_none()
        {
            self.add(Kind::guessed(group, kind.kind()));
        }
    }

    fn add(&mut self, kind: Kind) {
        let id = self.kinds.next_idx();
        let groups = self.by_name.entry(kind.kind.clone()).or_default();
        if groups.contains_key(&kind.group) {
            return;
        }
        groups.insert(kind.group.clone(), id);
        for word in [&kind.kind, &kind.plural].into_iter().chain(&kind.short) {
            let ids = self.by_word.entry(word.to_lowercase()).or_default();
            if ids.last() != Some(&id) {
                ids.push(id);
            }
        }
        self.kinds.push(kind);
    }

    /// The kind of one of the objects that these kinds were made for, or of a built-in one.
    pub fn of(&self, object: &Object) -> KindId {
        self.find(object.group(), object.kind())
            .expect("the kind of each object was taken in")
    }

    pub fn find(&self, group: &str, kind: &str) -> Option<KindId> {
        self.by_name.get(kind)?.get(group).copied()
    }

    /// The kinds that a field or a rule may mean.
    pub fn matching<'a>(&'a self, wanted: &'a KindRef) -> impl Iterator<Item = KindId> {
        let namesakes = self.by_word.get(&wanted.kind().to_lowercase());
        let ids = namesakes.into_iter().flatten().copied();
        ids.filter(|&id| wanted.matches(&self[id].group, &self[id].kind))
    }

    /// The kinds that a user may mean.
    pub fn named(&self, name: &KindName) -> Vec<KindId> {
        let mut ids = self
            .by_word
            .get(&name.word.to_lowercase())
            .cloned()
            .unwrap_or_default();
        if let Some(group) = &name.group {
            ids.retain(|&id| self[id].group == *group);
        }
        ids
    }

    pub fn iter(&self) -> impl Iterator<Item = (KindId, &Kind)> {
        self.kinds.iter_enumerated()
    }
}

impl std::ops::Index<KindId> for Kinds {
    type Output = Kind;

    fn index(&self, id: KindId) -> &Kind {
        &self.kinds[id]
    }
}
