//! Gives a large tier one `id`, so that its dependents need not list it.

use std::collections::{BTreeMap, BTreeSet};

use crate::app::App;
use crate::argocd::kinds::{APPLICATION, APPLICATION_SET};
use crate::argocd::phase::Phase;
use crate::graph::ItemId;

/// A list of more references than this is too long to read in one line.
const LONG_LIST: usize = 8;

/// What one item of a list stands for.
#[derive(Clone)]
pub enum Target {
    One(ItemId),
    Group {
        reference: String,
        members: Vec<ItemId>,
    },
}

pub struct Ids<'a> {
    app: &'a App,
    /// Whether an object's own annotations can be written.
    is_editable: &'a dyn Fn(ItemId) -> bool,
    /// The names and ids that a new id must not be.
    taken: BTreeSet<String>,
    pub given: BTreeMap<ItemId, String>,
    groups: BTreeMap<Vec<ItemId>, String>,
}

impl<'a> Ids<'a> {
    pub fn new(app: &'a App, is_editable: &'a dyn Fn(ItemId) -> bool) -> Self {
        let mut taken = BTreeSet::new();
        for (_, resource) in app.catalog.iter() {
            taken.insert(resource.written_name.clone());
            taken.extend(resource.declared.ids.iter().cloned());
        }
        Self {
            app,
            is_editable,
            taken,
            given: BTreeMap::new(),
            groups: BTreeMap::new(),
        }
    }

    /// How some dependents are to name the objects that they all wait for.
    ///
    /// An id finds the objects of the asker's namespace and then looks no further, so each
    /// namespace gets its own. The controller reads an Application's dependencies too, and would
    /// wait for ever for a bare id that no Application shows, so there each kind gets its own.
    pub fn targets(&mut self, objects: &[ItemId], dependents: &[ItemId]) -> Vec<Target> {
        let app = self.app;
        let for_controller = dependents.iter().any(|&id| app[id].is(&APPLICATION));
        let mut parts: BTreeMap<_, Vec<ItemId>> = BTreeMap::new();
        let mut targets = Vec::new();
        for &id in objects {
            let resource = &app[id];
            let is_unseen = resource.is(&APPLICATION_SET)
                || resource.is(&APPLICATION) && !(self.is_editable)(id);
            if !resource.declared.ids.is_empty() || for_controller && is_unseen {
                targets.push(Target::One(id));
                continue;
            }
            let kind = (for_controller && !resource.is(&APPLICATION)).then_some(&resource.kind);
            parts
                .entry((&resource.namespace, kind))
                .or_default()
                .push(id);
        }
        let has_scopes = parts
            .keys()
            .map(|(scope, _)| scope)
            .collect::<BTreeSet<_>>()
            .len()
            > 1;
        for ((scope, kind), members) in parts {
            let scope = has_scopes.then(|| scope.as_deref().unwrap_or("cluster"));
            match self.id_of(&members, dependents.len(), scope) {
                Some(id) => targets.push(Target::Group {
                    reference: kind.map_or(id.clone(), |kind| format!("{kind}/{id}")),
                    members,
                }),
                None => targets.extend(members.into_iter().map(Target::One)),
            }
        }
        targets
    }

    fn id_of(
        &mut self,
        members: &[ItemId],
        dependents: usize,
        scope: Option<&str>,
    ) -> Option<String> {
        if let Some(id) = self.groups.get(members) {
            return Some(id.clone());
        }
        // An id costs a line on each member. It must save more than a few items, or a long line.
        let (listed, with_id) = (members.len() * dependents, members.len() + dependents);
        let is_worth_it = listed > with_id + 2 || members.len() > LONG_LIST;
        if !is_worth_it || members.iter().any(|id| self.given.contains_key(id)) {
            return None;
        }
        let id = self.new_name(members[0], scope);
        self.given
            .extend(members.iter().map(|&member| (member, id.clone())));
        self.groups.insert(members.to_vec(), id.clone());
        Some(id)
    }

    /// A new id, named after the old wave so that people recognise it.
    fn new_name(&mut self, member: ItemId, scope: Option<&str>) -> String {
        let resource = &self.app[member];
        let phase = match resource.phases.first() {
            Some(Phase::PreSync) => "presync",
            Some(Phase::PostSync) => "postsync",
            _ => "tier",
        };
        let sign = if resource.wave < 0 { "minus-" } else { "" };
        let mut stem = format!("{phase}-{sign}{}", resource.wave.unsigned_abs());
        if let Some(scope) = scope.filter(|scope| !scope.is_empty()) {
            stem += &format!("-{}", scope.replace(|c: char| !c.is_alphanumeric(), "-"));
        }
        let mut name = stem.clone();
        let mut count = 1;
        while !self.taken.insert(name.clone()) {
            count += 1;
            name = format!("{stem}-part-{count}");
        }
        name
    }
}
