//! The objects of a build, what Kustomize knows each by, and the renames and patches that it takes
//! them through.

use std::ops::Range;

use super::field::{Node, Place, Write};
use crate::render::files;
use crate::yaml::{Document, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Identity {
    pub group: String,
    pub version: String,
    pub kind: String,
    /// Empty if it names none.
    pub namespace: String,
    pub name: String,
}

impl Identity {
    pub fn of(object: Value) -> Self {
        let text = |path| object.text_at(path).unwrap_or_default();
        let api_version = text("apiVersion");
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        Self {
            group: group.to_owned(),
            version: version.to_owned(),
            kind: text("kind").to_owned(),
            namespace: text("metadata.namespace").to_owned(),
            name: text("metadata.name").to_owned(),
        }
    }

    /// The identity of an entry of `configMapGenerator` or `secretGenerator`, before it gets its
    /// hash.
    pub fn of_generator(kind: &str, entry: Value) -> Self {
        Self {
            group: String::new(),
            version: "v1".to_owned(),
            kind: kind.to_owned(),
            namespace: entry.text_at("namespace").unwrap_or_default().to_owned(),
            name: entry.text_at("name").unwrap_or_default().to_owned(),
        }
    }

    pub fn is_namespace(&self) -> bool {
        self.group.is_empty() && self.kind == "Namespace"
    }

    /// The same without the hash that ends a generated name, if it may have one.
    pub fn unhashed(&self) -> Option<Self> {
        let (stem, hash) = self.name.rsplit_once('-')?;
        let may_be_generated = matches!(self.kind.as_str(), "ConfigMap" | "Secret");
        if !may_be_generated || hash.len() != 10 {
            return None;
        }
        Some(Self {
            name: stem.to_owned(),
            ..self.clone()
        })
    }

    fn takes_affixes(&self) -> bool {
        let is_api_service = self.group == "apiregistration.k8s.io" && self.kind == "APIService";
        !is_api_service && !matches!(self.kind.as_str(), "CustomResourceDefinition" | "Namespace")
    }
}

/// A kustomization's `namePrefix`, `nameSuffix` and `namespace`. Each may be empty.
#[derive(Default, PartialEq)]
pub struct Rename {
    pub prefix: String,
    pub suffix: String,
    pub namespace: String,
}

impl Rename {
    /// A cluster-scoped object gets the namespace too, since its scope is not known here.
    pub fn apply(&self, identity: &Identity) -> Identity {
        let mut renamed = identity.clone();
        if identity.takes_affixes() {
            renamed.name = format!("{}{}{}", self.prefix, identity.name, self.suffix);
        }
        if self.namespace.is_empty() {
            return renamed;
        }
        if identity.is_namespace() {
            renamed.name.clone_from(&self.namespace);
        } else {
            renamed.namespace.clone_from(&self.namespace);
        }
        renamed
    }

    /// Takes the affixes off. `None` if the object can't have come through this rename.
    pub fn undo(&self, mut identity: Identity) -> Option<Identity> {
        if identity.takes_affixes() {
            let name = identity.name.strip_prefix(&self.prefix)?;
            identity.name = name.strip_suffix(&self.suffix)?.to_owned();
        }
        Some(identity)
    }
}

/// Whether a patch applies to an object, from the least sure to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Applies {
    No,
    Maybe,
    Yes,
}

#[derive(Clone)]
pub enum Target {
    All,
    /// The object that a patch names in its own `metadata`.
    Object(Identity),
    /// A patch's `target`. Each field is a regular expression, or empty for any.
    Selector {
        patterns: Identity,
        selects_by_metadata: bool,
    },
}

impl Target {
    pub fn selector(target: Value) -> Self {
        let text = |key| target.text_at(key).unwrap_or_default().to_owned();
        Self::Selector {
            patterns: Identity {
                group: text("group"),
                version: text("version"),
                kind: text("kind"),
                namespace: text("namespace"),
                name: text("name"),
            },
            selects_by_metadata: target.text_at("labelSelector").is_some()
                || target.text_at("annotationSelector").is_some(),
        }
    }

    /// `history` has each identity that the object has had so far, oldest first.
    pub fn applies(&self, history: &[Identity]) -> Applies {
        let (Some(first), Some(last)) = (history.first(), history.last()) else {
            return Applies::No;
        };
        match self {
            Self::All => Applies::Yes,
            Self::Object(wanted) => history
                .iter()
                .map(|identity| is_named(wanted, identity))
                .fold(Applies::No, Applies::max),
            Self::Selector {
                patterns,
                selects_by_metadata,
            } => {
                let name = matches(&patterns.name, &first.name);
                let namespace = matches(&patterns.namespace, namespace_of(first));
                let applies = matches(&patterns.group, &last.group)
                    .min(matches(&patterns.version, &last.version))
                    .min(matches(&patterns.kind, &last.kind))
                    .min(name.max(matches(&patterns.name, &last.name)))
                    .min(namespace.max(matches(&patterns.namespace, namespace_of(last))));
                if *selects_by_metadata {
                    return applies.min(Applies::Maybe);
                }
                applies
            }
        }
    }
}

fn is_named(wanted: &Identity, identity: &Identity) -> Applies {
    if (&wanted.group, &wanted.kind, &wanted.name)
        != (&identity.group, &identity.kind, &identity.name)
    {
        return Applies::No;
    }
    if namespace_of(wanted) == namespace_of(identity) {
        return Applies::Yes;
    }
    // The namespace of a cluster-scoped object doesn't count.
    Applies::Maybe
}

fn namespace_of(identity: &Identity) -> &str {
    match identity.namespace.as_str() {
        "" => "default",
        namespace => namespace,
    }
}

/// Only a pattern that is a plain name is decided.
fn matches(pattern: &str, text: &str) -> Applies {
    if pattern.is_empty() || pattern == ".*" || pattern == text {
        return Applies::Yes;
    }
    if pattern.contains(|c| r"\+*?()|[]{}^$".contains(c)) {
        return Applies::Maybe;
    }
    Applies::No
}

#[derive(Default)]
pub struct Build {
    pub origins: Vec<Origin>,
    /// The transformations, in the order in which Kustomize applies them.
    pub transformations: Vec<Transformation>,
}

/// Where objects enter a build.
pub enum Origin {
    /// One object, with its manifest or its entry in a generator.
    Local {
        identity: Identity,
        definition: Box<Write>,
        is_generated: bool,
    },
    /// Any number of objects that no local file shows: a remote base's, a chart's or a plugin's.
    Foreign,
}

pub struct Transformation {
    /// The positions of the origins whose objects it is given.
    pub origins: Range<usize>,
    pub action: Action,
}

pub enum Action {
    Rename(Rename),
    Patch(Patch),
    /// A transformer that is not traced. It may set any field that this text mentions, or without a
    /// text any field at all.
    Other(Option<String>),
}

/// One object's way through a build.
pub struct Journey<'a> {
    /// Each identity that it has had, oldest first.
    pub history: Vec<Identity>,
    /// The steps that it may have gone through, in order.
    pub actions: Vec<(&'a Action, Applies)>,
}

impl Build {
    /// `None` if the object is deleted on the way.
    pub fn follow(&self, origin: usize, first: Identity) -> Option<Journey<'_>> {
        let mut history = vec![first];
        let mut actions = Vec::new();
        for action in self.actions(origin) {
            let applies = match action {
                Action::Patch(patch) => patch.target.applies(&history),
                Action::Rename(_) | Action::Other(_) => Applies::Yes,
            };
            if applies == Applies::No {
                continue;
            }
            actions.push((action, applies));
            let current = history.last()?;
            let renamed = match action {
                Action::Rename(rename) => Some(rename.apply(current)),
                Action::Patch(patch) if applies == Applies::Yes && patch.deletes => return None,
                Action::Patch(patch) if applies == Applies::Yes => patch.rename(current),
                Action::Patch(_) | Action::Other(_) => None,
            };
            history.extend(renamed);
        }
        Some(Journey { history, actions })
    }

    /// The way of each local object, with the position of its origin.
    pub fn local_journeys(&self) -> impl Iterator<Item = (usize, Journey<'_>)> {
        self.origins
            .iter()
            .enumerate()
            .filter_map(|(position, origin)| match origin {
                Origin::Local { identity, .. } => {
                    Some((position, self.follow(position, identity.clone())?))
                }
                Origin::Foreign => None,
            })
    }

    /// The way of a rendered object, supposing that it comes from a foreign origin. `None` if its
    /// name shows that it doesn't.
    pub fn follow_back(&self, origin: usize, rendered: &Identity) -> Option<Journey<'_>> {
        let mut first = rendered.clone();
        for action in self.actions(origin).rev() {
            if let Action::Rename(rename) = action {
                first = rename.undo(first)?;
            }
        }
        self.follow(origin, first)
    }

    fn actions(&self, origin: usize) -> impl DoubleEndedIterator<Item = &Action> {
        self.transformations
            .iter()
            .filter(move |transformation| transformation.origins.contains(&origin))
            .map(|transformation| &transformation.action)
    }
}

pub struct Patch {
    pub target: Target,
    pub writes: Vec<Write>,
    pub new_name: Option<String>,
    pub new_namespace: Option<String>,
    pub deletes: bool,
}

impl Patch {
    pub fn new(target: Target, writes: Vec<Write>) -> Self {
        Self {
            target,
            writes,
            new_name: None,
            new_namespace: None,
            deletes: false,
        }
    }

    /// `entry` is the item of `patches` that brings the document in.
    pub fn read(document: &Node, entry: Value) -> Self {
        let root = document.value();
        let target = match entry.get("target") {
            Some(target) if target.is_map() => Target::selector(target),
            _ => Target::Object(Identity::of(root)),
        };
        let mut patch = Self::new(target, Vec::new());
        if root.is_list() {
            for operation in root.items() {
                patch.add_operation(document.keep(operation));
            }
            return patch;
        }
        patch.writes.push(Write::object(document.clone()));
        patch.deletes = root.text_at("$patch") == Some("delete");
        if entry.at("options.allowNameChange").and_then(Value::as_bool) == Some(true) {
            patch.new_name = root.text_at("metadata.name").map(str::to_owned);
        }
        patch
    }

    fn add_operation(&mut self, operation: Node) {
        let fields = operation.value();
        let (Some("add" | "replace"), Some(pointer), Some(value)) = (
            fields.text_at("op"),
            fields.text_at("path"),
            fields.get("value"),
        ) else {
            return;
        };
        match pointer {
            "/metadata/name" => self.new_name = value.text().map(str::to_owned),
            "/metadata/namespace" => self.new_namespace = value.text().map(str::to_owned),
            _ => {}
        }
        self.writes.push(Write {
            path: keys_of(pointer),
            value: operation.keep(value),
            operation: Some(operation.clone()),
        });
    }

    /// What it makes of an object's identity, if it changes that.
    pub fn rename(&self, identity: &Identity) -> Option<Identity> {
        if self.new_name.is_none() && self.new_namespace.is_none() {
            return None;
        }
        let mut renamed = identity.clone();
        if let Some(name) = &self.new_name {
            renamed.name.clone_from(name);
        }
        if let Some(namespace) = &self.new_namespace {
            renamed.namespace.clone_from(namespace);
        }
        Some(renamed)
    }
}

/// The keys of a JSON pointer, without its positions in lists.
fn keys_of(pointer: &str) -> Vec<String> {
    let mut keys = Vec::new();
    for segment in pointer.split('/').skip(1) {
        if segment != "-" && segment.parse::<usize>().is_err() {
            keys.push(segment.replace("~1", "/").replace("~0", "~"));
        }
    }
    keys
}

/// The documents in a string of a kustomization. `None` if it is not YAML.
pub fn inline_documents(string: &Node) -> Option<Vec<Node>> {
    let documents = files::parse_yaml(String::new(), string.value().text()?.into()).ok()?;
    let span = string.value().span();
    let place = match string.locate(span.start()) {
        None => Place::Unknown,
        Some(line) if !span.quote().contains('\n') => Place::Line(line),
        Some(_) => match parse_in_place(string.value(), &documents) {
            Some(document) => return Some(vec![Node::root(document, Place::Exact)]),
            None => Place::Unknown,
        },
    };
    let nodes = documents
        .into_iter()
        .map(|document| Node::root(document, place.clone()));
    Some(nodes.collect())
}

/// Reads the lines of a `|` block at the line numbers and columns that they have in their file.
/// `None` unless that gives what the string itself holds.
fn parse_in_place(string: Value, expected: &[Document]) -> Option<Document> {
    let span = string.span();
    let (_header, lines) = span.quote().split_once('\n')?;
    let padded = "\n".repeat(span.line()) + lines;
    let document = files::parse_yaml(span.file().to_owned(), padded.into())
        .ok()?
        .pop()?;
    let [expected] = expected else {
        return None;
    };
    (document.root().to_json() == expected.root().to_json()).then_some(document)
}
