//! What is kept of a render in order to compare it with another.
//!
//! Two versions of an object are compared field by field. `migrate`, which only has to know that
//! none differs, keeps a digest instead. The two ways overlook the same things.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;

use serde_json::Value as Json;

use super::app::App;
use super::pipeline::Outcome;
use super::{gates, load, plan};
use crate::argocd::SYNC_WAVE;
use crate::argocd::handling::Handling;
use crate::argocd::phase::{Phase, Phases};
use crate::declare::key;
use crate::finding::{Code, Finding, ObjectKey, Span};
use crate::k8s::manifest::Object;
use crate::settings::{AppContext, AppSettings};
use crate::yaml::{self, Document, Value};

/// The objects of an app at one revision.
#[derive(Default)]
pub struct Revision {
    pub objects: Vec<Version>,
    /// What a sync applies, in its order: the phase, the wave, and a position in `objects`. A hook
    /// of several phases is there once for each. A Namespace or CRD has the wave that Argo CD pulls
    /// it forward to.
    pub tasks: Vec<(Phase, i64, usize)>,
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
    pub handling: Handling,
    /// The codes of its `argocd-dag/allow`.
    pub allowed: Vec<Code>,
    content: Content,
}

enum Content {
    /// The span names the object as it was written, which the plugin's output is not.
    Manifest(Object, Span),
    Digest(u64),
}

impl Revision {
    pub const fn new() -> Self {
        Self {
            objects: Vec::new(),
            tasks: Vec::new(),
        }
    }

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
                handling: app.handling(resource),
                allowed: resource.declared.allow.clone(),
                content: Content::Manifest(resource.object.clone(), resource.object.span()),
            });
        }
        let mut tasks = Vec::new();
        for step in plan::steps_of(app, &app.by_item(|resource| resource.wave)) {
            tasks.extend(step.ids().map(|id| (step.phase, step.wave, id.index())));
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
        let written = &outcome.app;
        let mut revision = Self::of_input(&read_back(objects, &written.settings.context));
        let ids = written.ids_by_live_key();
        for version in &mut revision.objects {
            if let Some(&id) = ids.get(&version.key)
                && let Content::Manifest(_, span) = &mut version.content
            {
                *span = written[id].object.span();
                version.allowed.clone_from(&written[id].declared.allow);
            }
        }
        Ok(revision)
    }

    /// Keeps a digest of each object in place of its manifest.
    pub fn into_digests(mut self) -> Self {
        for version in &mut self.objects {
            version.content = Content::Digest(version.digest());
        }
        self
    }

    /// Takes in the objects of another source of the same app.
    pub fn append(&mut self, other: Self) {
        let offset = self.objects.len();
        let tasks = other.tasks.into_iter();
        self.tasks
            .extend(tasks.map(|(phase, wave, position)| (phase, wave, offset + position)));
        self.objects.extend(other.objects);
    }
}

impl Version {
    pub fn is_applied(&self) -> bool {
        !self.phases.is_empty()
    }

    pub fn digest(&self) -> u64 {
        match &self.content {
            Content::Manifest(object, _) => digest(object.root()),
            Content::Digest(digest) => *digest,
        }
    }

    pub fn manifest(&self) -> Option<&Object> {
        match &self.content {
            Content::Manifest(object, _) => Some(object),
            Content::Digest(_) => None,
        }
    }

    /// The line that names it, if its manifest was kept.
    pub fn span(&self) -> Option<&Span> {
        match &self.content {
            Content::Manifest(_, span) => Some(span),
            Content::Digest(_) => None,
        }
    }

    /// `None` if it differs from the older version in its wave at most. Otherwise the paths of the
    /// fields that differ, as far as the manifests were kept.
    pub fn changes_since(&self, old: &Self) -> Option<Vec<String>> {
        if let (Some(old), Some(new)) = (old.manifest(), self.manifest()) {
            let fields = changed_fields(old.root(), new.root());
            return (!fields.is_empty()).then_some(fields);
        }
        (old.digest() != self.digest()).then(Vec::new)
    }
}

/// The output of a render as Argo CD reads it, which is without needs and declarations.
fn read_back(objects: Vec<Object>, context: &AppContext) -> App {
    let mut settings = AppSettings::default();
    settings.context.namespace.clone_from(&context.namespace);
    settings
        .context
        .sync_options
        .clone_from(&context.sync_options);
    let loaded = load::identities(objects, &settings);
    let gates = gates::existing(loaded.gate_objects, &loaded.catalog, &settings);
    App::new(loaded.catalog, gates, settings)
}

/// A change in these moves an object, and doesn't update it.
const ORDER_ANNOTATIONS: [&str; 2] = [SYNC_WAVE, key::REASON];

/// Paths such as `spec.ports[0].port`, in the order of their keys. The wave, the reason for it, and
/// a namespace that may as well be left out do not count.
pub fn changed_fields(old: Value, new: Value) -> Vec<String> {
    let mut fields = Vec::new();
    if yaml::is_same(old, new) {
        return fields;
    }
    for pair in yaml::pair_up(old, new) {
        if pair.name == "metadata" {
            compare_metadata(pair.old, pair.new, &mut fields);
        } else {
            compare(&pair.name, pair.old, pair.new, &mut fields);
        }
    }
    fields
}

fn compare_metadata(old: Option<Value>, new: Option<Value>, fields: &mut Vec<String>) {
    for pair in yaml::pair_up(old, new) {
        match pair.name.as_ref() {
            "namespace" => {}
            // An object with no annotations must equal one whose only annotation was its wave.
            "annotations" => {
                for annotation in yaml::pair_up(pair.old, pair.new) {
                    let key = annotation.name;
                    if !ORDER_ANNOTATIONS.contains(&key.as_ref()) {
                        let path = format!("metadata.annotations.{key}");
                        compare(&path, annotation.old, annotation.new, fields);
                    }
                }
            }
            key => compare(&format!("metadata.{key}"), pair.old, pair.new, fields),
        }
    }
}

/// A null is as good as no value. The depth of a document is bounded, and with it this recursion.
fn compare(path: &str, old: Option<Value>, new: Option<Value>, fields: &mut Vec<String>) {
    let is_set = |value: &Value| !value.is_null();
    let (old, new) = match (old.filter(is_set), new.filter(is_set)) {
        (None, None) => return,
        (Some(old), Some(new)) => (old, new),
        _ => return fields.push(path.to_owned()),
    };
    if yaml::is_same(old, new) {
        return;
    }

    // What was skimmed is read only where its text differs.
    let (old_part, new_part) = (yaml::reread_part(old), yaml::reread_part(new));
    let old = old_part.as_ref().map_or(old, Document::root);
    let new = new_part.as_ref().map_or(new, Document::root);
    if old.is_open_map() && new.is_open_map() {
        for pair in yaml::pair_up(old, new) {
            compare(&format!("{path}.{}", pair.name), pair.old, pair.new, fields);
        }
    } else if old.is_list() && new.is_list() && old.items().count() == new.items().count() {
        for (index, (old, new)) in old.items().zip(new.items()).enumerate() {
            compare(&format!("{path}[{index}]"), Some(old), Some(new), fields);
        }
    } else {
        fields.push(path.to_owned());
    }
}

/// A hash that is equal for two versions if `changed_fields` finds no difference. It is stable only
/// within one run.
pub fn digest(object: Value) -> u64 {
    let mut content = object.to_json();
    remove_nulls(&mut content);
    if let Some(Json::Object(metadata)) = content.get_mut("metadata") {
        metadata.remove("namespace");
        if let Some(Json::Object(annotations)) = metadata.get_mut("annotations") {
            annotations.retain(|key, _| !ORDER_ANNOTATIONS.contains(&key.as_str()));
            if annotations.is_empty() {
                metadata.remove("annotations");
            }
        }
    }
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    hasher.finish()
}

fn remove_nulls(value: &mut Json) {
    match value {
        Json::Object(map) => {
            map.retain(|_, value| !value.is_null());
            map.values_mut().for_each(remove_nulls);
        }
        Json::Array(items) => items.iter_mut().for_each(remove_nulls),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::{changed_fields, digest};
    use crate::finding::Text;
    use crate::yaml::{self, Detail};

    fn changed(old: &str, new: &str) -> Vec<String> {
        let [old, new] = [old, new].map(|body| {
            let text = Text::new("", body.to_owned());
            yaml::parse(&text, 0..body.len(), Detail::Skim(&["data"])).unwrap()
        });
        let (old, new) = (old.document.root(), new.document.root());
        let fields = changed_fields(old, new);
        assert_eq!(digest(old) == digest(new), fields.is_empty(), "{fields:?}");
        fields
    }

    #[test]
    fn waves_nulls_and_the_namespace_are_no_difference() {
        let old = "{metadata: {name: a}, data: {a: b}}";
        for new in [
            "{metadata: {name: a, namespace: shop}, data: {a: b, c: null}}",
            "{metadata: {name: a, annotations: {argocd.argoproj.io/sync-wave: '1'}}, data: {a: b}}",
            "{metadata: {name: a, annotations: null}, data: {a: 'b'}, spec: null}",
        ] {
            assert_eq!(changed(old, new), [""; 0], "{new}");
        }
        assert_eq!(
            changed(old, "{metadata: {name: a, labels: {}}, data: {a: b}}"),
            ["metadata.labels"]
        );
    }

    #[test]
    fn the_order_of_keys_plays_no_part() {
        let old = "{z: 1, same: {b: 1, a: 2}, m: [{w: 1, x: 1}]}";
        let new = "{m: [{w: 2, x: 2}], same: {a: 2, b: 1}, a: 1}";
        assert_eq!(changed(old, new), ["a", "m[0].w", "m[0].x", "z"]);
    }

    #[test]
    fn skimmed_mappings_are_compared_by_their_values() {
        let old = "data:\n  a: |1\n    b\n  c: 0x10\n  d: e\nmore: 1\n";
        let new = "data: {a: \" b\\n\", c: 16, d: f}\nmore: 1\n";
        assert_eq!(changed(old, new), ["data.d"]);
    }
}
