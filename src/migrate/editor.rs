//! Turns a proposal into changed files: on the objects where it can, and else in the settings file.

use std::collections::BTreeMap;

use super::edit::{
    self, Addition, Annotations, Choice, Definitions, Draft, FileChange, Place, SettingsFile,
};
use super::order::{Names, Proposal};
use super::refusal::Refusal;
use super::removal::Removal;
use super::summary::Note;
use super::switches::Switches;
use crate::app::App;
use crate::declare::key::PREFIX;
use crate::graph::ItemId;
use crate::system::paths;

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
        if let Some(shared) = finder.shared.first() {
            let user = paths::between(finder.checkout.directory(), &shared.user);
            notes.push(Note::SharedWith(user.display().to_string()));
        }
        notes
    }
}
