//! What is kept of a render in order to compare it with another.

use std::io;

use super::model::App;
use super::pipeline::Outcome;
use super::plan::steps;
use super::{fields, gates, load};
use crate::argocd::phase::{Phase, Phases};
use crate::argocd::{SyncOption, has_sync_option};
use crate::finding::{Finding, ObjectKey};
use crate::k8s::manifest::Object;
use crate::settings::AppSettings;

/// The objects of an app at one revision.
#[derive(Default)]
pub struct Revision {
    pub objects: Vec<Version>,
    /// What a sync applies, in its order: the phase, and a position in `objects`. A hook of several
    /// phases is there once for each.
    pub tasks: Vec<(Phase, usize)>,
}

/// One object at one revision.
pub struct Version {
    pub key: ObjectKey,
    pub title: String,
    /// Empty if a successful sync never applies it.
    pub phases: Phases,
    pub wave: i64,
    pub is_hook: bool,
    pub is_gate: bool,
    /// It has the sync option `Prune=false`.
    pub is_never_pruned: bool,
    /// It has the sync option `PruneLast=true`.
    pub is_pruned_last: bool,
    content: Content,
}

enum Content {
    Manifest(Object),
    Digest(u64),
}

impl Revision {
    /// The objects as they are written, which is what Argo CD gets without the plugin.
    pub fn of_input(app: &App) -> Self {
        let mut objects = Vec::with_capacity(app.item_count());
        for (id, resource) in app.items() {
            objects.push(Version {
                key: resource.live_key(),
                title: resource.title(),
                phases: resource.phases,
                wave: resource.wave,
                is_hook: resource.is_hook,
                is_gate: app.gate(id).is_some(),
                is_never_pruned: has_sync_option(&resource.object, SyncOption::NoPrune),
                is_pruned_last: has_sync_option(&resource.object, SyncOption::PruneLast),
                content: Content::Manifest(resource.object.clone()),
            });
        }
        let mut tasks = Vec::new();
        for step in steps::of(app, &app.by_item(|resource| resource.wave)) {
            tasks.extend(step.ids().map(|id| (step.phase, id.index())));
        }
        Self { objects, tasks }
    }

    /// The objects that the plugin hands to Argo CD, with their waves, names, gates and options.
    pub fn of_output(outcome: &Outcome) -> io::Result<Self> {
        let mut findings = Vec::new();
        let objects = outcome.output_objects(&mut findings);
        // The render has already reported every other error. But the output is larger than the
        // input and may pass a limit, and then it must not seem empty.
        if let Some(error) = findings.into_iter().find(Finding::is_error) {
            let message = format!("can't compare the render: {}", error.message);
            return Err(io::Error::other(message));
        }
        let destination = outcome.app.settings.context.namespace.clone();
        Ok(Self::of_input(&read_back(objects, destination)))
    }

    /// Takes in the objects of another source of the same app, and keeps only their digests.
    pub fn add_digests(&mut self, other: Self) {
        let offset = self.objects.len();
        let tasks = other.tasks.into_iter();
        self.tasks
            .extend(tasks.map(|(phase, position)| (phase, offset + position)));
        for mut version in other.objects {
            version.content = Content::Digest(version.digest());
            self.objects.push(version);
        }
    }
}

impl Version {
    pub fn is_applied(&self) -> bool {
        !self.phases.is_empty()
    }

    pub fn digest(&self) -> u64 {
        match &self.content {
            Content::Manifest(object) => fields::digest(object.root()),
            Content::Digest(digest) => *digest,
        }
    }

    /// `None` if it differs from the older version in its wave at most. Otherwise the paths of the
    /// fields that differ, as far as the manifests were kept.
    pub fn changes_since(&self, old: &Self) -> Option<Vec<String>> {
        if let (Content::Manifest(old), Content::Manifest(new)) = (&old.content, &self.content) {
            let fields = fields::changed_fields(old.root(), new.root());
            return (!fields.is_empty()).then_some(fields);
        }
        (old.digest() != self.digest()).then(Vec::new)
    }
}

/// The output of a render as Argo CD reads it, which is without needs and declarations.
fn read_back(objects: Vec<Object>, destination: Option<String>) -> App {
    let mut settings = AppSettings::default();
    settings.context.namespace = destination;
    let loaded = load::identities(objects, &settings);
    let gates = gates::existing(loaded.gate_objects, &loaded.catalog, &settings);
    App::new(loaded.catalog, gates, settings)
}
