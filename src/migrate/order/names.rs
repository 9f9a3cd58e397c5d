//! How a declaration names objects: by the shortest reference that will go on meaning one, or by an
//! `id` for a large tier.

use std::collections::{BTreeMap, BTreeSet};

use crate::argocd::kinds::{APPLICATION, APPLICATION_SET};
use crate::argocd::phase::Phase;
use crate::declare::reference::{self, Reference};
use crate::graph::ItemId;
use crate::migrate::summary::Refusal;
use crate::settings::MissingRefs;
use crate::waves::resolve::{Question, Resolver};
use crate::waves::{App, Resource};

/// What Helm calls a release that has no name.
const NO_RELEASE: &str = "release-name";

pub struct Names<'a> {
    app: &'a App,
    resolver: Resolver<'a>,
}

impl<'a> Names<'a> {
    pub fn new(app: &'a App) -> Self {
        let resolver = Resolver::new(&app.catalog, MissingRefs::Error);
        Self { app, resolver }
    }

    /// The reference by which another object is to name the target.
    pub fn reference(&mut self, target: ItemId, asker: ItemId) -> Result<String, Refusal> {
        self.find(target, Some(asker), |_| true)
    }

    /// The reference by which a new key of `objects` in the settings file is to name the target.
    pub fn key(&mut self, target: ItemId) -> Result<String, Refusal> {
        let taken = &self.app.settings.order.objects;
        self.find(target, None, |text| {
            taken.iter().all(|it| it.reference != text)
        })
    }

    fn find(
        &mut self,
        target: ItemId,
        asker: Option<ItemId>,
        is_free: impl Fn(&str) -> bool,
    ) -> Result<String, Refusal> {
        let resource = &self.app[target];
        let lacks_release =
            self.app.settings.context.name.is_none() && resource.written_name.contains(NO_RELEASE);
        for text in spellings(resource, lacks_release) {
            if is_free(&text) && self.means(&text, asker, target) {
                return Ok(text);
            }
        }
        let help = if lacks_release {
            "give the app's real name, with `--app-name` or `--application`"
        } else if resource.written_name.contains([' ', ',', '/']) {
            "a reference can't hold a space, a comma or a slash; rename the object"
        } else if resource.namespace.as_deref() == Some("") {
            "give the app's destination, with `--namespace` or `--application`"
        } else {
            "give it a name of its own"
        };
        let message = format!("no reference fits {} alone", resource.label);
        Err(Refusal::new(message, help))
    }

    fn means(&mut self, text: &str, asker: Option<ItemId>, target: ItemId) -> bool {
        let question = Question {
            lead_in: "",
            text,
            span: None,
            asker,
        };
        let reference = Reference::parse(text);
        reference::items(text).eq([text])
            && *self
                .resolver
                .require(&reference, &question, &mut Vec::new())
                == [target]
    }
}

fn spellings(resource: &Resource, lacks_release: bool) -> Vec<String> {
    let name = resource.written_name.as_str();
    let names = if lacks_release {
        // Charts often leave out a release's name that their own repeats.
        let without_dash = name.replace(&format!("{NO_RELEASE}-"), "*");
        [&without_dash, name].map(|it| it.replace(NO_RELEASE, "*"))
    } else {
        // The hash changes with the content.
        [resource.unhashed_name().unwrap_or(name), name].map(str::to_owned)
    };
    let (group, kind, namespace) = (&resource.group, &resource.kind, resource.scope());
    let label = resource.label.strip_suffix(name).unwrap_or_default();
    let mut prefixes = vec![label.to_owned(), format!("{group}/{kind}/")];
    if !namespace.is_empty() {
        prefixes.push(format!("{group}/{kind}/{namespace}/"));
    }
    let mut spellings = Vec::new();
    for name in names {
        spellings.extend(prefixes.iter().map(|prefix| format!("{prefix}{name}")));
    }
    spellings
}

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
