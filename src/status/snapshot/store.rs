//! All that has been read, and what could not be. It also reads what `kubectl get` and `argocd app
//! list` print, as JSON or YAML.
//!
//! No error quotes that text, since there may be a Secret in it.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::object::Object;
use crate::argocd::application::{AppKey, Application, Parents};
use crate::argocd::kinds::APPLICATION;
use crate::cluster::collection::{APPLICATIONS, Collection};
use crate::cluster::exchange::Received;
use crate::cluster::live_app::LiveApp;
use crate::k8s::json::text;
use crate::yaml;

/// What a judgement rests on, whether or not it has been read.
pub type Wanted = BTreeSet<Collection>;

#[derive(Clone, Debug)]
pub enum Item {
    App(Box<LiveApp>),
    Object(Box<Object>),
}

impl Item {
    fn read(group: &str, kind: &str, object: &Value) -> Self {
        if APPLICATION.matches(group, kind) {
            return Self::App(Box::new(read_app(object)));
        }
        Self::Object(Box::new(Object::read(group, kind, object)))
    }

    pub fn of_received(received: &Received) -> Self {
        let mut item = Self::read(&received.group, &received.kind, &received.json);
        if let (Self::Object(object), Some(health)) = (&mut item, &received.health) {
            object.defer_to_argocd(health);
        }
        item
    }

    /// Saves memory where there are thousands of apps. `is_named` picks those to keep whole.
    pub fn trimmed(mut self, is_named: impl Fn(&AppKey) -> bool) -> Self {
        if let Self::App(app) = &mut self
            && app.is_settled()
            && !is_named(app.key())
        {
            app.application.shrink();
        }
        self
    }
}

/// What came of reading a collection from a cluster.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// What is not in the snapshot doesn't exist.
    Complete,
    Forbidden,
    Failed(String),
}

#[derive(Default)]
pub struct Snapshot {
    pub apps: BTreeMap<AppKey, LiveApp>,
    /// Each object, under the collection that holds it alone.
    pub objects: BTreeMap<Collection, Object>,
    pub coverage: BTreeMap<Collection, Coverage>,
    /// The address of the server that was read. `None` for files.
    pub server: Option<String>,
    /// Objects are read an app at a time, in any cluster. So there are none but those of apps.
    pub is_by_app: bool,
    /// The moment at which it is judged.
    pub time: Option<SystemTime>,
}

impl Snapshot {
    pub fn parents(&self) -> Parents<'_> {
        Parents::new(self.apps.values().map(|app| &app.application))
    }

    /// `source` is as the object was asked for, which its kind may not give.
    pub fn insert(&mut self, source: &Collection, item: Item) {
        match item {
            Item::App(app) => _ = self.apps.insert(app.key().clone(), *app),
            Item::Object(object) => _ = self.objects.insert(address(source, &object), *object),
        }
    }

    pub fn remove(&mut self, source: &Collection, item: &Item) {
        match item {
            Item::App(app) => _ = self.apps.remove(app.key()),
            Item::Object(object) => _ = self.objects.remove(&address(source, object)),
        }
    }

    /// The app that has the ConfigMap of a namespace's apps among its objects.
    pub fn writer_of_apps_file(&self, namespace: &str) -> Option<&LiveApp> {
        let mut apps = self.apps.values();
        apps.find(|app| app.node.writes_file && app.key().namespace == namespace)
    }

    /// Where the ConfigMap of a namespace's apps can be read. `None` if it can't be anywhere.
    pub fn place_of_apps_file(&self, namespace: &str) -> Option<Collection> {
        let collection = Collection::of_apps_file(namespace);
        match self.is_by_app {
            true => Some(collection.through(Some(self.writer_of_apps_file(namespace)?.key()))),
            false => Some(collection),
        }
    }

    pub fn clear(&mut self, collection: &Collection) {
        if collection.resource == APPLICATIONS {
            let namespace = &collection.namespace;
            self.apps
                .retain(|key, _| !namespace.is_empty() && key.namespace != *namespace);
        }
        let inside = self.within(collection).map(|(address, _)| address.clone());
        for address in inside.collect::<Vec<_>>() {
            self.objects.remove(&address);
        }
    }

    pub fn within(&self, collection: &Collection) -> impl Iterator<Item = (&Collection, &Object)> {
        let onwards = self.objects.range(collection.clone()..);
        onwards.take_while(move |(address, _)| collection.contains(address))
    }

    /// A wider collection that was read counts. One that was refused doesn't, since a right may
    /// hold for one namespace alone.
    pub fn coverage_of(&self, collection: &Collection) -> Option<&Coverage> {
        let mut known = collection
            .with_wider()
            .into_iter()
            .filter_map(|it| self.coverage.get(&it));
        let complete = known.find(|coverage| **coverage == Coverage::Complete);
        complete.or(self.coverage.get(collection))
    }
}

fn read_app(object: &Value) -> LiveApp {
    let mut app = LiveApp::read(object);
    let Application { spec, status, .. } = &mut app.application;
    // A saved status that was cut down has no `comparedTo`, and is taken to be up to date.
    status
        .sync
        .compared_to
        .get_or_insert_with(|| spec.to_compared());
    status.clear_false_namespaces();
    app
}

fn address(source: &Collection, object: &Object) -> Collection {
    let collection = Collection::new(&source.resource, object.id.scope());
    collection
        .named(&object.id.name)
        .through(source.app.as_ref())
}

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
        snapshot.insert(&Collection::new(&resource, ""), item);
    }
    Ok(())
}

/// Each document of a JSON stream as a list. An array or a single object is one with no type.
fn json_lists(body: &str) -> Result<Vec<List<'_>>, serde_json::Error> {
    // Most files are one list, and this spares them a pass to find where its document ends.
    if let Ok(list) = serde_json::from_str(body) {
        return Ok(vec![list]);
    }
    let bare = |items| List {
        api_version: String::new(),
        kind: String::new(),
        items,
    };
    let mut lists = Vec::new();
    for document in serde_json::Deserializer::from_str(body).into_iter::<&RawValue>() {
        let document = document?;
        lists.push(match document.get().starts_with('[') {
            true => bare(serde_json::from_str(document.get())?),
            false => serde_json::from_str(document.get()).unwrap_or(bare(vec![document])),
        });
    }
    Ok(lists)
}

struct Reader<'a> {
    is_named: &'a (dyn Fn(&AppKey) -> bool + Sync),
}

impl Reader<'_> {
    fn json(&self, body: &str) -> Result<Vec<Item>, SavedError> {
        let mut read = Vec::new();
        for list in json_lists(body)? {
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
