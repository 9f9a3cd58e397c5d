//! A Kubernetes object, as it is written in a manifest.

use std::sync::Arc;

use serde_json::Value as Json;

use crate::finding::Span;
use crate::yaml::{self, Document, Entry, NodeId, Value};

/// The key under which a List holds its objects.
pub const LIST_ITEMS: &str = "items";

/// A document, or an item of a List.
#[derive(Clone, Debug)]
pub struct Object {
    pub(super) document: Arc<Document>,
    /// Its position among the List's items.
    pub(super) item: Option<usize>,
    root: NodeId,
    // These are kept because nearly every question about an object starts at one of them.
    metadata: NodeId,
    api_version: Option<NodeId>,
    kind: Option<NodeId>,
    name: Option<NodeId>,
    annotations: Option<NodeId>,
}

impl Object {
    pub(super) fn new(
        document: &Arc<Document>,
        item: Option<usize>,
        root: Value,
        metadata: Value,
    ) -> Self {
        let with_text = |map: Value, key| map.text_at(key).and(map.get(key)).map(Value::id);
        Self {
            document: Arc::clone(document),
            item,
            root: root.id(),
            metadata: metadata.id(),
            api_version: with_text(root, "apiVersion"),
            kind: with_text(root, "kind"),
            name: with_text(metadata, "name"),
            annotations: metadata.get("annotations").map(Value::id),
        }
    }

    fn value(&self, id: Option<NodeId>) -> Option<Value<'_>> {
        Some(self.document.value(id?))
    }

    fn text(&self, id: Option<NodeId>) -> Option<&str> {
        self.value(id)?.text()
    }

    pub fn root(&self) -> Value<'_> {
        self.document.value(self.root)
    }

    pub fn metadata(&self) -> Value<'_> {
        self.document.value(self.metadata)
    }

    /// Empty for the core group.
    pub fn group(&self) -> &str {
        let api_version = self.text(self.api_version).unwrap_or_default();
        let slash = api_version.bytes().position(|byte| byte == b'/');
        &api_version[..slash.unwrap_or(0)]
    }

    pub fn kind(&self) -> &str {
        self.text(self.kind).unwrap_or_default()
    }

    pub fn name(&self) -> Option<&str> {
        self.text(self.name)
    }

    /// The name, or else the prefix from which one is generated.
    pub fn name_or_prefix(&self) -> &str {
        self.name()
            .or_else(|| self.metadata().text_at("generateName"))
            .unwrap_or_default()
    }

    pub fn annotations(&self) -> Vec<Entry<'_>> {
        self.value(self.annotations)
            .map(Value::entries)
            .unwrap_or_default()
    }

    pub fn annotation_entry(&self, key: &str) -> Option<Entry<'_>> {
        self.value(self.annotations)?.entry(key)
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.value(self.annotations)?.get(key)?.text()
    }

    /// The line that names the object.
    pub fn span(&self) -> Span {
        let key = match self.name() {
            Some(_) => "name",
            None => "generateName",
        };
        match self.metadata().entry(key) {
            Some(entry) => entry.span(),
            None => self.root().span().start(),
        }
    }

    /// The same objects with nothing skimmed, for a reader that may look anywhere in them. They are
    /// for reading only: `Manifests::edit` doesn't know them.
    pub fn whole<'a>(objects: impl IntoIterator<Item = &'a Self>) -> Vec<Self> {
        let mut reader = WholeReader::default();
        objects
            .into_iter()
            .map(|object| reader.read(object))
            .collect()
    }

    /// All of each object, with the parts that were skimmed, for a generated name to be made from.
    ///
    /// A document is read again once for each run of its objects, so keep a List's items together.
    pub fn contents<'a>(
        objects: impl IntoIterator<Item = &'a Object>,
    ) -> impl Iterator<Item = Json> {
        let mut reader = WholeReader::default();
        objects
            .into_iter()
            .map(move |object| reader.read(object).root().to_hash_input())
    }
}

/// Reads skimmed documents again. It remembers the last one, which may be a long List.
#[derive(Default)]
struct WholeReader<'a> {
    skimmed: Option<&'a Arc<Document>>,
    whole: Option<Arc<Document>>,
    /// The items of `whole`, if it is a List.
    items: Vec<NodeId>,
}

impl<'a> WholeReader<'a> {
    fn read(&mut self, object: &'a Object) -> Object {
        let document = &object.document;
        if !self.skimmed.is_some_and(|last| Arc::ptr_eq(last, document)) {
            self.skimmed = Some(document);
            self.whole = yaml::reread_whole(document).map(Arc::new);
            let list = self
                .whole
                .as_ref()
                .and_then(|whole| whole.root().get(LIST_ITEMS));
            self.items = list
                .iter()
                .flat_map(|list| list.items())
                .map(Value::id)
                .collect();
        }
        let Some(whole) = &self.whole else {
            return object.clone();
        };
        let root = match object.item {
            Some(position) => whole.value(self.items[position]),
            None => whole.root(),
        };
        let metadata = root.get("metadata").unwrap_or(root);
        Object::new(whole, object.item, root, metadata)
    }
}
