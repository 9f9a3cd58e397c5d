//! The Kubernetes objects in a document.

use std::sync::Arc;

use serde_json::Value as Json;

use super::parse::{Detail, parse};
use super::tree::{Document, Entry, Value};
use crate::finding::{Code, Finding, Span};

/// A document, or an item of a List.
#[derive(Clone, Debug)]
pub struct Object {
    pub(super) document: Arc<Document>,
    /// Its position among the List's items.
    pub(super) item: Option<usize>,
    node: u32,
    metadata: u32,
}

impl Object {
    pub fn root(&self) -> Value<'_> {
        self.document.value(self.node, None)
    }

    pub fn metadata(&self) -> Value<'_> {
        self.document.value(self.metadata, None)
    }

    pub fn group(&self) -> &str {
        self.root()
            .text_at("apiVersion")
            .and_then(|version| version.split_once('/'))
            .map_or("", |parts| parts.0)
    }

    pub fn kind(&self) -> &str {
        self.root().text_at("kind").unwrap_or_default()
    }

    pub fn name(&self) -> Option<&str> {
        self.metadata().text_at("name")
    }

    /// The name, or else the prefix from which one is generated.
    pub fn name_or_prefix(&self) -> &str {
        self.name()
            .or_else(|| self.metadata().text_at("generateName"))
            .unwrap_or_default()
    }

    pub fn annotations(&self) -> Vec<Entry<'_>> {
        self.metadata()
            .get("annotations")
            .map(Value::entries)
            .unwrap_or_default()
    }

    pub fn annotation_entry(&self, key: &str) -> Option<Entry<'_>> {
        self.metadata().get("annotations")?.entry(key)
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.annotation_entry(key)?.value.text()
    }

    /// The line that names the object.
    pub fn span(&self) -> Span {
        let named = self.metadata().entry(if self.name().is_some() {
            "name"
        } else {
            "generateName"
        });
        named.map_or_else(|| self.root().span().start(), |entry| entry.span())
    }

    /// All of each object, as Kubernetes gets it. A document is read again once for each run of its objects.
    pub fn contents<'a>(
        objects: impl IntoIterator<Item = &'a Object>,
    ) -> impl Iterator<Item = Json> {
        let mut read: Option<(&Arc<Document>, Json)> = None;
        objects.into_iter().map(move |object| {
            let document = &object.document;
            if !document.has_opaque_parts {
                return object.root().to_json();
            }
            if !read
                .as_ref()
                .is_some_and(|(last, _)| Arc::ptr_eq(last, document))
            {
                // Only a limit can stop a second reading. The opaque parts then stand as their source text.
                let whole = parse(&document.text, document.range.clone(), Detail::Whole);
                read = Some((
                    document,
                    whole
                        .as_ref()
                        .map_or(&**document, |whole| &whole.document)
                        .root()
                        .to_json(),
                ));
            }
            let whole = read.as_ref().map_or(&Json::Null, |read| &read.1);
            object
                .item
                .map_or(whole, |item| &whole["items"][item])
                .clone()
        })
    }
}

/// Whether Go can decode this document at all.
pub fn is_decodable(root: Value) -> bool {
    root.is_null()
        || root
            .get("kind")
            .and_then(Value::as_str)
            .is_some_and(|kind| !kind.is_empty())
}

/// The objects that Argo CD takes from a document: none from an empty one, and a List's items in its place.
pub fn objects(document: &Arc<Document>, findings: &mut Vec<Finding>) -> Vec<Object> {
    let root = document.root();
    let items = root.get("items").filter(|_| is_decodable(root));
    let null_list =
        items.is_some_and(Value::is_null) && root.get("spec").or(root.get("status")).is_none();
    let candidates: Vec<(Option<usize>, Value)> = match items {
        _ if root.is_null() || null_list => Vec::new(),
        Some(items) if items.is_list() => items
            .items()
            .enumerate()
            .map(|(at, item)| (Some(at), item))
            .collect(),
        _ => vec![(None, root)],
    };
    let object = |(item, value): (Option<usize>, Value)| match metadata(value) {
        Ok(metadata) => Some(Object {
            document: Arc::clone(document),
            item,
            node: value.index,
            metadata: metadata.index,
        }),
        Err((problem, help)) => {
            findings.push(
                Finding::error(Code::NotAnObject, problem)
                    .at(value.span().start())
                    .help(help),
            );
            None
        }
    };
    candidates.into_iter().filter_map(object).collect()
}

/// The metadata of a well-formed object, or else what is wrong and what to do.
fn metadata(value: Value<'_>) -> Result<Value<'_>, (String, &'static str)> {
    const NEEDS: &str =
        "a Kubernetes object is a mapping with `apiVersion`, `kind` and `metadata.name`";
    if !value.is_map() {
        let help = if value.is_list() {
            "put `---` between objects, or wrap them in a `kind: List`"
        } else {
            NEEDS
        };
        return Err((
            format!(
                "this document is {}, not a Kubernetes object",
                value.type_name()
            ),
            help,
        ));
    }
    let text = |key| {
        value
            .get(key)
            .and_then(Value::as_str)
            .filter(|text| !text.is_empty())
    };
    let kind = text("kind").ok_or_else(|| ("this document has no `kind`".to_owned(), NEEDS))?;
    let nameless = || {
        (
            format!("this {kind} has no `metadata.name` or `metadata.generateName`"),
            NEEDS,
        )
    };
    let metadata = value.get("metadata").ok_or_else(nameless)?;
    let name = metadata
        .text_at("name")
        .or_else(|| metadata.text_at("generateName"))
        .ok_or_else(nameless)?;
    text("apiVersion").ok_or_else(|| (format!("{kind}/{name} has no `apiVersion`"), NEEDS))?;
    match metadata.get("annotations") {
        Some(other) if !other.is_map() && !other.is_null() => Err((
            format!("the annotations of {kind}/{name} are {}", other.type_name()),
            "write them as `key: value` lines",
        )),
        _ => Ok(metadata),
    }
}
