//! The copies of an app's Application that have to name the plugin.

use std::rc::Rc;

use super::edit::{Definitions, Draft, Place, Switch};
use super::refusal::Refusal;
use super::summary::Plugin;
use crate::app::App;
use crate::argocd::application::ApplicationManifest;
use crate::graph::ItemId;
use crate::source::{Definition, RenderRequest};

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
