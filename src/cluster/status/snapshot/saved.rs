//! Reads what `kubectl get` and `argocd app list` print, as JSON or YAML.
//!
//! No error quotes the text, since there may be a Secret in it.

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::id::APPLICATIONS;
use super::store::{Item, Snapshot};
use crate::argocd::application::AppKey;
use crate::argocd::kinds::APPLICATION;
use crate::k8s::json::text;
use crate::yaml;

#[derive(Debug, thiserror::Error)]
pub enum SavedError {
    #[error("it is not valid JSON: {0}")]
    Json(#[from] serde_json::Error),
    #[error("it is not valid YAML, at line {0}")]
    Yaml(usize),
    #[error("line {0} repeats a key; put `---` between the outputs of two commands")]
    Joined(usize),
    #[error(
        "it holds something that is no Kubernetes object; save with `kubectl get -o json`, \
         `kubectl get -o yaml` or `argocd app list -o json`"
    )]
    NoObject,
}

/// The items of a list, left as text so that several threads can parse them, one at a time.
#[derive(Deserialize)]
struct List<'a> {
    #[serde(default, rename = "apiVersion")]
    api_version: String,
    #[serde(default)]
    kind: String,
    #[serde(borrow)]
    items: Vec<&'a RawValue>,
}

/// Adds the objects of a file. One that is there already is replaced.
pub fn read_saved(
    snapshot: &mut Snapshot,
    bytes: Vec<u8>,
    is_named: &(dyn Fn(&AppKey) -> bool + Sync),
) -> Result<(), SavedError> {
    let body = yaml::decode(bytes).body;
    let reader = Reader { is_named };
    let items = if body.trim_start().starts_with(['{', '[']) {
        match reader.json(&body) {
            Err(SavedError::Json(error)) => reader.yaml(body).map_err(|_| error)?,
            other => other?,
        }
    } else {
        reader.yaml(body)?
    };
    for item in items {
        let resource = match &item {
            Item::App(_) => APPLICATIONS.to_owned(),
            Item::Object(object) if object.id.is_secret() => continue,
            Item::Object(object) => object.id.resource(),
        };
        snapshot.insert(&resource, item);
    }
    Ok(())
}

struct Reader<'a> {
    is_named: &'a (dyn Fn(&AppKey) -> bool + Sync),
}

impl Reader<'_> {
    fn json(&self, body: &str) -> Result<Vec<Item>, SavedError> {
        let mut read = Vec::new();
        for document in serde_json::Deserializer::from_str(body).into_iter::<&RawValue>() {
            let document = document?;
            let bare = |items| List {
                api_version: String::new(),
                kind: String::new(),
                items,
            };
            let list = match document.get().starts_with('[') {
                true => bare(serde_json::from_str(document.get())?),
                false => serde_json::from_str(document.get()).unwrap_or(bare(vec![document])),
            };
            let items = list.items.par_iter().map(|item| {
                let object = serde_json::from_str(item.get())?;
                self.item(&object, &list.api_version, &list.kind)
            });
            read.extend(items.collect::<Result<Vec<_>, _>>()?.into_iter().flatten());
        }
        Ok(read)
    }

    fn yaml(&self, body: String) -> Result<Vec<Item>, SavedError> {
        let documents = yaml::read_whole(String::new(), body.into_bytes()).map_err(|findings| {
            let label = findings.iter().find_map(|finding| finding.labels.first());
            SavedError::Yaml(label.map_or(1, |label| label.span.line()))
        })?;
        let mut read = Vec::new();
        for document in &documents {
            let root = document.root();
            if let Some(entry) = root.repeated_entry() {
                return Err(SavedError::Joined(entry.span().line()));
            }
            let objects: Vec<_> = match root.get("items") {
                Some(list) if list.is_list() => list.items().collect(),
                _ if root.is_list() => root.items().collect(),
                _ => vec![root],
            };
            let [version, kind] = ["apiVersion", "kind"].map(|key| root.text_at(key).unwrap_or(""));
            let items = objects
                .par_iter()
                .map(|object| self.item(&object.to_json(), version, kind));
            read.extend(items.collect::<Result<Vec<_>, _>>()?.into_iter().flatten());
        }
        Ok(read)
    }

    /// The API server leaves the type off a list's items, and Argo CD off its Applications.
    fn item(
        &self,
        object: &Value,
        list_version: &str,
        list_kind: &str,
    ) -> Result<Option<Item>, SavedError> {
        // Go writes an empty list as `null`.
        if object.get("items") == Some(&Value::Null) {
            return Ok(None);
        }
        let (version, kind) = match (text(&object["kind"]), list_kind.strip_suffix("List")) {
            ("", Some(kind)) if !kind.is_empty() => (list_version, kind),
            ("", _) if object["spec"]["destination"].is_object() => {
                ("argoproj.io/v1alpha1", APPLICATION.kind())
            }
            (kind, _) => (text(&object["apiVersion"]), kind),
        };
        if kind.is_empty() || text(&object["metadata"]["name"]).is_empty() {
            return Err(SavedError::NoObject);
        }
        let group = version.split_once('/').map_or("", |(group, _)| group);
        Ok(Some(Item::read(group, kind, object).trimmed(self.is_named)))
    }
}
