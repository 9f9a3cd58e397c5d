//! A Kubernetes object as it is written in a manifest: how it is found in a document, and the
//! changes that can be made to it.

use std::sync::Arc;

use serde_json::Value as Json;

use crate::finding::{Code, Finding, Span};
use crate::yaml::{self, Document, Entry, KeyChange, NodeId, Value};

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

    /// The last part of its `apiVersion`.
    pub fn version(&self) -> &str {
        let api_version = self.text(self.api_version).unwrap_or_default();
        api_version.rsplit('/').next().unwrap_or_default()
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

/// One key of an object to set to a string, or to remove.
#[derive(Clone, Debug)]
pub struct Change(KeyChange);

impl Change {
    /// Sets an annotation, or with `None` removes it.
    pub fn annotate(key: &'static str, value: impl Into<Option<String>>) -> Self {
        Self(KeyChange {
            map: &["metadata", "annotations"],
            key,
            value: value.into(),
        })
    }

    pub fn rename(name: String) -> Self {
        Self(KeyChange {
            map: &["metadata"],
            key: "name",
            value: Some(name),
        })
    }

    pub fn remove_from_spec(key: &'static str) -> Self {
        Self(KeyChange {
            map: &["spec"],
            key,
            value: None,
        })
    }

    pub(super) fn into_key_change(self) -> KeyChange {
        self.0
    }
}

#[derive(Debug, thiserror::Error)]
enum NotAnObject<'a> {
    #[error("this document is a list, not a Kubernetes object")]
    BareList,
    #[error("this document is {type_name}, not a Kubernetes object")]
    Scalar { type_name: &'static str },
    #[error("this document has no `kind`")]
    NoKind,
    #[error("this {kind} has no `metadata.name` or `metadata.generateName`")]
    NoName { kind: &'a str },
    #[error("{kind}/{name} has no `apiVersion`")]
    NoApiVersion { kind: &'a str, name: &'a str },
    #[error("the annotations of {kind}/{name} are {type_name}")]
    BadAnnotations {
        kind: &'a str,
        name: &'a str,
        type_name: &'static str,
    },
}

impl NotAnObject<'_> {
    fn help(&self) -> &'static str {
        match self {
            Self::BareList => "put `---` between objects, or wrap them in a `kind: List`",
            Self::BadAnnotations { .. } => "write them as `key: value` lines",
            _ => "a Kubernetes object is a mapping with `apiVersion`, `kind` and `metadata.name`",
        }
    }
}

/// Whether Go can decode this document at all.
pub fn is_decodable(root: Value) -> bool {
    root.is_null() || non_empty_string(root, "kind").is_some()
}

/// What a document counts for against the limit on objects. It is known before any is made.
pub fn count_objects(document: &Document) -> usize {
    match document.root().get(LIST_ITEMS) {
        Some(list) => list.items().count().max(1),
        None => 1,
    }
}

/// The objects that Argo CD takes from a document: none from an empty one, and a List's items in
/// its place.
pub fn extract_objects(document: &Arc<Document>, findings: &mut Vec<Finding>) -> Vec<Object> {
    let root = document.root();
    if root.is_null() {
        return Vec::new();
    }
    let mut objects = Vec::new();
    if let Some(list) = list_items(root) {
        for (position, item) in list.items().enumerate() {
            objects.extend(to_object(document, Some(position), item, findings));
        }
    } else {
        objects.extend(to_object(document, None, root, findings));
    }
    objects
}

/// The `items` of a document that Argo CD takes for a List, whatever its kind is called.
fn list_items(root: Value<'_>) -> Option<Value<'_>> {
    let items = root.get(LIST_ITEMS)?;
    if !is_decodable(root) {
        return None;
    }
    // `items: null` makes an empty List, unless other fields show that this is an object.
    let is_null_list =
        items.is_null() && root.get("spec").is_none() && root.get("status").is_none();
    if items.is_list() || is_null_list {
        Some(items)
    } else {
        None
    }
}

fn to_object(
    document: &Arc<Document>,
    item: Option<usize>,
    value: Value,
    findings: &mut Vec<Finding>,
) -> Option<Object> {
    match checked_metadata(value) {
        Ok(metadata) => Some(Object::new(document, item, value, metadata)),
        Err(error) => {
            let finding = Finding::error(Code::NotAnObject, error.to_string())
                .at(value.span().start())
                .help(error.help());
            findings.push(finding);
            None
        }
    }
}

/// The metadata of a well-formed object.
fn checked_metadata(value: Value<'_>) -> Result<Value<'_>, NotAnObject<'_>> {
    if value.is_list() {
        return Err(NotAnObject::BareList);
    }
    if !value.is_map() {
        let type_name = value.type_name();
        return Err(NotAnObject::Scalar { type_name });
    }
    let kind = non_empty_string(value, "kind").ok_or(NotAnObject::NoKind)?;
    let metadata = value.get("metadata").ok_or(NotAnObject::NoName { kind })?;
    let name = metadata
        .text_at("name")
        .or_else(|| metadata.text_at("generateName"))
        .ok_or(NotAnObject::NoName { kind })?;
    if non_empty_string(value, "apiVersion").is_none() {
        return Err(NotAnObject::NoApiVersion { kind, name });
    }
    if let Some(annotations) = metadata.get("annotations")
        && !annotations.is_map()
        && !annotations.is_null()
    {
        return Err(NotAnObject::BadAnnotations {
            kind,
            name,
            type_name: annotations.type_name(),
        });
    }
    Ok(metadata)
}

fn non_empty_string<'a>(map: Value<'a>, key: &str) -> Option<&'a str> {
    map.get(key)?.as_str().filter(|text| !text.is_empty())
}
