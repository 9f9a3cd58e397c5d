//! Turns a proposal into changed files: the objects where it can, and else the settings file, and
//! each copy of the app's Application.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use super::edit::{
    self, Addition, Annotations, Choice, Cuts, Definitions, Draft, FileChange, Place, SettingsFile,
    Switch,
};
use super::order::{Names, Proposal};
use super::summary::{Note, Plugin, Refusal};
use crate::argocd::application::ApplicationManifest;
use crate::argocd::phase::Phase;
use crate::declare::key::PREFIX;
use crate::graph::{ByItem, ItemId};
use crate::render::{Definition, RenderRequest};
use crate::system::paths;
use crate::waves::{App, Resource};

const REPLACE: Choice = Choice {
    key: "existing-waves",
    value: "replace",
    comment: "The waves that are left in the manifests no longer count, except on hooks.",
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    OnObjects,
    /// All go into the settings file, because a patch or the like overwrites an object's
    /// annotations.
    InSettings,
}

pub struct Editor<'a> {
    pub app: &'a App,
    pub definitions: Definitions<'a>,
    pub switches: Switches,
    pub settings_file: SettingsFile,
}

impl Editor<'_> {
    /// Where an object's declarations go, unless that is the settings file.
    pub fn definition(&self, id: ItemId, placement: Placement) -> Option<&Place> {
        if placement == Placement::InSettings {
            return None;
        }
        let definition = self.definitions.of(id)?;
        let written = definition.join(edit::OBJECT);
        // An annotation that a patch sets would hide what is added to the object's own.
        for entry in self.app[id].object.annotations() {
            let name = entry.name();
            if name.starts_with(PREFIX) && written.value()?.get(&name)?.text() != entry.value.text()
            {
                return None;
            }
        }
        Some(definition)
    }

    pub fn needs_plugin(&self, removal: &Removal, proposal: &Proposal) -> bool {
        self.app.is_ordered() || removal.replaces_waves || !proposal.declarations.is_empty()
    }

    pub fn edit(
        &mut self,
        removal: &Removal,
        proposal: &Proposal,
        placement: Placement,
    ) -> Result<Vec<FileChange>, Refusal> {
        // The new keys go in first, so that the annotations are never empty on the way.
        let mut draft = Draft::default();
        let mut others = self.annotate(proposal, placement, &mut draft);
        removal.cuts.apply(&mut draft);
        if self.needs_plugin(removal, proposal) {
            self.switches.apply(&mut draft)?;
        }
        let mut changes = draft.into_changes();

        let app = self.app;
        let mut names = Names::new(app);
        let mut addition = Addition {
            choice: removal.replaces_waves.then_some(REPLACE),
            objects: Vec::new(),
        };
        others.sort_by_key(|&id| (app[id].phases.first(), app[id].wave, id));
        for id in others {
            let declarations = proposal.declarations[&id].iter().collect();
            addition.objects.push((names.key(id)?, declarations));
        }
        if !addition.is_empty() {
            let sources = &mut self.definitions.finder.sources;
            changes.extend(self.settings_file.add(&addition, sources)?);
        }
        Ok(changes)
    }

    /// Returns the objects that can't take their declarations.
    fn annotate(
        &self,
        proposal: &Proposal,
        placement: Placement,
        draft: &mut Draft,
    ) -> Vec<ItemId> {
        let mut by_document: BTreeMap<_, Vec<(ItemId, &Place)>> = BTreeMap::new();
        let mut others = Vec::new();
        for &id in proposal.declarations.keys() {
            let Some(definition) = self.definition(id, placement) else {
                others.push(id);
                continue;
            };
            let definitions = by_document.entry(definition.document_key()).or_default();
            definitions.push((id, definition));
        }
        for definitions in by_document.into_values() {
            let mut objects = Vec::new();
            for (id, definition) in &definitions {
                objects.push(Annotations {
                    object: &definition.path,
                    map: edit::OBJECT,
                    declarations: &proposal.declarations[id],
                });
            }
            let result = draft.edit(definitions[0].1, |text| edit::annotate(text, &objects));
            if result.is_err() {
                others.extend(definitions.iter().map(|(id, _)| id));
            }
        }
        others
    }

    /// The notes that the user should read about new entries under `objects`.
    pub fn notes_on_settings(&self) -> Vec<Note> {
        let finder = &self.definitions.finder;
        let mut notes = Vec::new();
        let mut charts = finder.roots.iter().map(|root| root.join("Chart.yaml"));
        if charts.any(|chart| chart.is_file()) {
            notes.push(Note::FitsTheseValues);
        }
        notes.extend(self.note_on_sharing());
        notes
    }

    pub fn note_on_sharing(&self) -> Option<Note> {
        let finder = &self.definitions.finder;
        let user = paths::between(finder.checkout.directory(), finder.shared.values().next()?);
        Some(Note::SharedWith(user.display().to_string()))
    }
}

/// The numbers that can go, and what is left without them.
pub struct Removal {
    pub cuts: Cuts,
    /// Whether it takes `existing-waves: replace` to be rid of the rest.
    pub replaces_waves: bool,
    pub new_tiers: ByItem<i64>,
}

impl Removal {
    /// `left` is the app without those numbers.
    pub fn new(cuts: Cuts, app: &App, left: &App) -> Self {
        let is_ordinary = |it: &Resource| it.is_applied() && !it.is_hook;
        let pairs = || app.catalog.iter().map(|(id, old)| (old, &left[id]));
        let in_sync = pairs().filter(|(old, _)| old.phases.contains(Phase::Sync));
        let old_tiers: HashSet<i64> = in_sync.map(|(old, _)| old.tier).collect();
        let some_go = pairs().any(|(old, new)| is_ordinary(old) && old.tier != new.tier);
        let some_stay = pairs().any(|(_, new)| is_ordinary(new) && new.tier != 0);
        // Removing a patch's number may uncover the object's own. With `replace`, a second run
        // leaves that alone.
        let some_appear = pairs().any(|(old, new)| new.tier != old.tier && new.tier != 0);
        let replaces_waves = some_stay && (some_go || old_tiers.len() > 1) || some_appear;
        let new_tier = |(_, new): (_, &Resource)| {
            if replaces_waves && is_ordinary(new) {
                0
            } else {
                new.tier
            }
        };
        Self {
            cuts,
            replaces_waves,
            new_tiers: pairs().map(new_tier).collect(),
        }
    }
}

#[derive(Default)]
pub struct Switches {
    has_application: bool,
    switches: Vec<Switch>,
    /// The copy of the Application among the app's own objects. If it isn't switched too, it undoes
    /// the switch.
    pub own_application: Option<ItemId>,
    /// Why that copy can't be switched. It matters only if the app needs the plugin.
    obstacle: Option<String>,
}

impl Switches {
    pub fn find(
        request: &RenderRequest,
        app: &App,
        definitions: &mut Definitions,
    ) -> Result<Self, Refusal> {
        let Definition::ApplicationFile {
            path,
            source_position,
        } = &request.source.definition
        else {
            return Ok(Self::default());
        };
        let mut found = Self {
            has_application: true,
            own_application: app.own_application(),
            ..Self::default()
        };
        let manifest = definitions
            .finder
            .sources
            .read(&request.checkout.real(path))
            .and_then(|file| {
                let mut roots = file.documents.iter().map(|document| document.root());
                let document = roots.position(|it| it.text_at("kind") == Some("Application"))?;
                let path = Vec::new();
                Some(Place {
                    file: Rc::clone(&file),
                    document,
                    path,
                })
            });
        let Some(manifest) = manifest else {
            let message = format!("can't edit {}", path.display());
            return Err(Refusal::new(message, "give a plain file in UTF-8"));
        };
        found
            .switches
            .extend(Switch::of(&manifest, *source_position)?);

        let Some(id) = found.own_application else {
            return Ok(found);
        };
        match definitions.of(id) {
            Some(definition) if definition.document_key() == manifest.document_key() => {}
            Some(definition) => found
                .switches
                .extend(Switch::of(definition, *source_position)?),
            None => {
                let copy = ApplicationManifest::read(app[id].object.root()).ok();
                let source = copy
                    .as_ref()
                    .and_then(|it| it.choose_source(*source_position));
                if !source.is_some_and(|source| source.uses_plugin()) {
                    found.obstacle = Some(app[id].label.clone());
                }
            }
        }
        Ok(found)
    }

    pub fn apply(&self, draft: &mut Draft) -> Result<(), Refusal> {
        if let Some(label) = &self.obstacle {
            return Err(Refusal::new(
                format!("the app renders {label}, its own Application, which can't be edited"),
                "switch that to the plugin by hand, and run this again",
            ));
        }
        self.switches
            .iter()
            .try_for_each(|switch| switch.apply(draft))
    }

    /// What [`Self::apply`] leads to.
    pub fn result(&self) -> Plugin {
        match (self.has_application, self.switches.is_empty()) {
            (false, _) => Plugin::Unknown,
            (true, true) => Plugin::InUse,
            (true, false) => Plugin::Switched,
        }
    }
}
