//! Reads a patch, be it a strategic merge or a JSON patch.

use super::identity::Identity;
use super::target::Target;
use super::write::{Node, Place, Write};
use crate::source::yaml;
use crate::yaml::{Document, Value};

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
    let documents = yaml::parse(String::new(), string.value().text()?.into()).ok()?;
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
    let document = yaml::parse(span.file().to_owned(), padded.into())
        .ok()?
        .pop()?;
    let [expected] = expected else {
        return None;
    };
    (document.root().to_json() == expected.root().to_json()).then_some(document)
}
