//! Reads the local kustomizations of a build into its origins and transformations.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value as Json, json};

use super::build::{
    Action, Build, Identity, Origin, Patch, Rename, Target, Transformation, inline_documents,
};
use super::field::{Node, Place, Write};
use crate::limits;
use crate::render::checkout::Checkout;
use crate::render::files::{self, Files};
use crate::render::kustomize::command::Edits;
use crate::render::kustomize::kustomization::{self, RESOURCE_FIELDS, texts};
use crate::render::renames::Renames;
use crate::settings::app::Kustomize;
use crate::system::paths;
use crate::yaml::{Value, find_ignoring_case};

const GENERATORS: [(&str, &str); 2] = [
    ("configMapGenerator", "ConfigMap"),
    ("secretGenerator", "Secret"),
];
const FOREIGN_FIELDS: [&str; 3] = ["helmCharts", "helmChartInflationGenerator", "generators"];

/// The app's own kustomization, with what the app's settings add to it.
pub struct Root {
    /// A real path.
    pub directory: PathBuf,
    pub settings: Kustomize,
    /// The components of the app's settings, with globs expanded.
    pub components: Vec<String>,
}

/// Reads a build. It reports nothing: Kustomize has built these files, so what can't be read is
/// merely not known.
pub fn read(root: &Root, checkout: &Checkout) -> Build {
    let mut reader = Reader {
        files: Files::new(checkout, None),
        documents: HashMap::new(),
        build: Build::default(),
        visits: 0,
    };
    reader.visit(&root.directory, 0, 0, Some(root));
    reader.build
}

struct Reader<'a> {
    files: Files<'a>,
    /// By real path, since a base may be used many times.
    documents: HashMap<PathBuf, Option<Vec<Node>>>,
    build: Build,
    visits: usize,
}

/// One use of a kustomization.
#[derive(Clone, Copy)]
struct Visit<'a> {
    directory: &'a Path,
    kustomization: &'a Node,
    /// The first of the origins that its steps are given.
    first: usize,
}

impl<'a> Visit<'a> {
    fn field(self, name: &str) -> Vec<Value<'a>> {
        find_ignoring_case(self.kustomization.value(), name)
    }

    fn path(self, entry: &str) -> PathBuf {
        paths::real(&paths::join(self.directory, entry))
    }
}

impl Reader<'_> {
    /// A base's steps start at its own first origin, and a component's at that of its user.
    fn visit(&mut self, directory: &Path, first: usize, depth: usize, root: Option<&Root>) {
        self.visits += 1;
        let mut kustomization = None;
        if self.visits <= limits::KUSTOMIZATIONS && depth <= limits::DEPTH {
            kustomization = self.read_kustomization(directory);
        }
        let Some(kustomization) = &kustomization else {
            self.build.origins.push(Origin::Foreign);
            self.add_step(first, Action::Other(None));
            return;
        };
        let visit = Visit {
            directory,
            kustomization,
            first,
        };

        for entry in texts(kustomization.value(), &RESOURCE_FIELDS) {
            let path = visit.path(entry);
            if path.is_dir() {
                self.visit(&path, self.build.origins.len(), depth + 1, None);
            } else {
                self.add_manifests(&path);
            }
        }
        self.add_generators(visit);
        let mut components = texts(kustomization.value(), &["components"]);
        for added in root.iter().flat_map(|root| &root.components) {
            if !components.contains(&added.as_str()) {
                components.push(added);
            }
        }
        for entry in components {
            self.visit(&visit.path(entry), first, depth + 1, None);
        }
        self.add_transformers(visit, root.map(|root| &root.settings));
    }

    fn add_manifests(&mut self, path: &Path) {
        let Some(documents) = self.read_file(path) else {
            self.build.origins.push(Origin::Foreign);
            return;
        };
        for document in documents {
            let root = document.value();
            let is_list = root
                .text_at("kind")
                .is_some_and(|kind| kind.ends_with("List"));
            let objects = match root.get("items") {
                Some(items) if is_list => items.items().collect(),
                _ => vec![root],
            };
            for object in objects {
                self.build.origins.push(Origin::Local {
                    identity: Identity::of(object),
                    definition: Box::new(Write::object(document.keep(object))),
                    is_generated: false,
                });
            }
        }
    }

    fn add_generators(&mut self, visit: Visit) {
        for (field, kind) in GENERATORS {
            for entry in visit.field(field) {
                let identity = Identity::of_generator(kind, entry);
                let mut writes = Vec::new();
                let mut annotations = visit.field("generatorOptions.annotations");
                annotations.extend(find_ignoring_case(entry, "options.annotations"));
                for map in annotations {
                    writes.push(Write::annotations(visit.kustomization.keep(map)));
                }
                if matches!(entry.text_at("behavior"), Some("merge" | "replace")) {
                    let patch = Patch::new(Target::Object(identity), writes);
                    self.add_step(visit.first, Action::Patch(patch));
                    continue;
                }
                let position = self.build.origins.len();
                self.build.origins.push(Origin::Local {
                    identity,
                    definition: Box::new(Write::object(visit.kustomization.keep(entry))),
                    is_generated: true,
                });
                self.add_step(position, Action::Patch(Patch::new(Target::All, writes)));
            }
        }
        if FOREIGN_FIELDS
            .iter()
            .any(|field| !visit.field(field).is_empty())
        {
            self.build.origins.push(Origin::Foreign);
        }
    }

    /// Adds the transformers in Kustomize's order, which is not that of the file.
    fn add_transformers(&mut self, visit: Visit, settings: Option<&Kustomize>) {
        let edits = settings.and_then(as_kustomization);
        let mut parts = vec![visit];
        if let Some(kustomization) = &edits {
            parts.push(Visit {
                kustomization,
                ..visit
            });
        }
        for &part in &parts {
            self.add_patches(part, "patchesStrategicMerge");
            self.add_patches(part, "patches");
        }
        let rename = read_rename(&parts);
        if rename != Rename::default() {
            self.add_step(visit.first, Action::Rename(rename));
        }
        for &part in &parts {
            self.add_others(part, &["commonLabels", "labels"]);
            for map in part.field("commonAnnotations") {
                let writes = vec![Write::annotations(part.kustomization.keep(map))];
                self.add_step(visit.first, Action::Patch(Patch::new(Target::All, writes)));
            }
        }
        self.add_patches(visit, "patchesJson6902");
        for &part in &parts {
            self.add_others(
                part,
                &["replicas", "images", "replacements", "transformers"],
            );
        }
    }

    fn add_patches(&mut self, visit: Visit, field: &str) {
        for entry in visit.field(field) {
            let Some(documents) = self.read_entry(visit, entry) else {
                self.add_step(visit.first, Action::Other(None));
                continue;
            };
            for document in documents {
                self.add_step(visit.first, Action::Patch(Patch::read(&document, entry)));
            }
        }
    }

    /// Adds the entries of these fields as steps that are not followed.
    fn add_others(&mut self, visit: Visit, fields: &[&str]) {
        for field in fields {
            for entry in visit.field(field) {
                let is_in_file = matches!(*field, "replacements" | "transformers")
                    && (entry.text().is_some() || entry.get("path").is_some());
                let text = if is_in_file {
                    self.read_entry(visit, entry)
                        .and_then(|documents| full_text(&documents))
                } else {
                    Some(format!("{field}: {}", entry.to_json()))
                };
                self.add_step(visit.first, Action::Other(text));
            }
        }
    }

    /// The documents of an entry that holds them, or names their file.
    fn read_entry(&mut self, visit: Visit, entry: Value) -> Option<Vec<Node>> {
        if let Some(path) = entry.text_at("path").or(entry.text())
            && let Some(documents) = self.read_file(&visit.path(path))
        {
            return Some(documents);
        }
        let string = entry.get("patch").unwrap_or(entry);
        let documents = inline_documents(&visit.kustomization.keep(string))?;
        // A URL, or the name of a directory, is valid YAML too.
        let is_name = documents
            .iter()
            .any(|document| document.value().text().is_some());
        (!is_name).then_some(documents)
    }

    fn read_kustomization(&mut self, directory: &Path) -> Option<Node> {
        let file = kustomization::find(directory, self.files.checkout())?;
        self.read_file(&paths::real(&file))?.into_iter().next()
    }

    fn read_file(&mut self, path: &Path) -> Option<Vec<Node>> {
        if !path.is_file() {
            return None;
        }
        let documents = self.documents.entry(path.to_owned()).or_insert_with(|| {
            let documents = self.files.read_yaml(path).ok()?.into_iter();
            Some(
                documents
                    .map(|document| Node::root(document, Place::Exact))
                    .collect(),
            )
        });
        documents.clone()
    }

    fn add_step(&mut self, first: usize, action: Action) {
        let origins = first..self.build.origins.len();
        self.build
            .transformations
            .push(Transformation { origins, action });
    }
}

/// All that a transformer's documents say. `None` if they name a file that says more.
fn full_text(documents: &[Node]) -> Option<String> {
    let mut text = String::new();
    for root in documents.iter().map(Node::value) {
        if root.get("path").is_some() || root.get("paths").is_some() {
            return None;
        }
        text += &root.to_json().to_string();
    }
    Some(text)
}

/// Of each field, the last part that has it counts.
fn read_rename(parts: &[Visit]) -> Rename {
    let last = |field| {
        let values = parts
            .iter()
            .flat_map(|part| texts(part.kustomization.value(), &[field]));
        values.last().unwrap_or_default().to_owned()
    };
    Rename {
        prefix: last("namePrefix"),
        suffix: last("nameSuffix"),
        namespace: last("namespace"),
    }
}

/// The fields that the app's settings add to its kustomization.
fn as_kustomization(settings: &Kustomize) -> Option<Node> {
    let mut annotations = Map::new();
    for pair in &settings.common_annotations {
        annotations.insert(pair.name.clone(), Json::from(pair.value.as_str()));
    }
    let labels: Vec<&str> = settings
        .common_labels
        .iter()
        .map(|pair| &*pair.name)
        .collect();
    let replicas: Vec<&str> = settings.replicas.iter().map(|pair| &*pair.name).collect();
    let fields = json!({
        "namePrefix": settings.name_prefix,
        "nameSuffix": settings.name_suffix,
        "namespace": settings.namespace,
        "patches": settings.patches,
        "commonAnnotations": annotations,
        "labels": labels,
        "replicas": replicas,
        "images": settings.images,
    });
    let document = files::parse_yaml(String::new(), files::write_yaml(&fields).into())
        .ok()?
        .pop()?;
    Some(Node::root(document, Place::Unknown))
}

/// What is needed to retrace the build of the app at a real path. It also records the moves.
pub fn start_trace(app: PathBuf, edits: Edits, checkout: &Checkout, renames: &mut Renames) -> Root {
    let root = Root {
        directory: app,
        settings: edits.settings.clone(),
        components: edits.components,
    };
    if !renames.namespaces.is_empty() {
        record_moves(&root, checkout, renames);
    }
    root
}

fn record_moves(root: &Root, checkout: &Checkout, renames: &mut Renames) {
    let build = read(root, checkout);
    for (_, journey) in build.local_journeys() {
        let Some(last) = journey.history.last() else {
            continue;
        };
        let mut namespaces = Vec::new();
        for identity in &journey.history {
            if identity.is_namespace() {
                namespaces.push(identity.name.clone());
            } else {
                namespaces.push(identity.namespace.clone());
            }
        }
        renames.add_former_namespaces(&last.kind, &last.namespace, &last.name, namespaces);
    }
}
