//! Finds what was asked about in a snapshot: the Applications that the user chose, and objects. It
//! keeps a list of what was asked for, and of what was not there.

use std::collections::{BTreeSet, HashMap};

use super::snapshot::{APPLICATIONS, Collection, Coverage, Object, Snapshot, Wanted};
use crate::argocd::application::{AppKey, IN_CLUSTER};
use crate::argocd::kinds;
use crate::cluster::live_app::LiveApp;
use crate::finding::{ObjectKey, words};

#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Each is `NAME` or `NAMESPACE/NAME`. An empty list means all apps.
    pub names: Vec<String>,
    /// `None` stands for any namespace.
    pub namespace: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum SelectionError {
    #[error("there is no Application {place}; {help}")]
    Empty { place: String, help: &'static str },
    #[error("there is no Application `{name}` {place}; {help}")]
    Unknown {
        name: String,
        place: String,
        help: String,
    },
    #[error("several Applications are called `{name}`; write one of {choices}")]
    Ambiguous { name: String, choices: String },
}

impl Selection {
    pub fn names(&self, key: &AppKey) -> bool {
        self.names.iter().any(|name| self.matches(name, key))
    }

    fn matches(&self, name: &str, key: &AppKey) -> bool {
        match name.split_once('/') {
            Some((namespace, name)) => key.namespace == namespace && key.name == name,
            None => key.name == name && self.is_in_namespace(key),
        }
    }

    fn is_in_namespace(&self, key: &AppKey) -> bool {
        let namespace = self.namespace.as_ref();
        namespace.is_none_or(|namespace| *namespace == key.namespace)
    }

    /// The apps, sorted. To find none is an error, or a pipeline would take it for success.
    pub fn resolve<'a>(&self, snapshot: &'a Snapshot) -> Result<Vec<&'a LiveApp>, SelectionError> {
        for name in &self.names {
            let found = snapshot.apps.keys().filter(|key| self.matches(name, key));
            let found: Vec<String> = found.map(AppKey::to_string).collect();
            match found.len() {
                0 => return Err(self.unknown(name, snapshot)),
                1 => {}
                _ => {
                    return Err(SelectionError::Ambiguous {
                        name: name.clone(),
                        choices: words::some_of(found.iter(), 5),
                    });
                }
            }
        }
        let is_chosen = |app: &&LiveApp| match self.names.is_empty() {
            true => self.is_in_namespace(app.key()),
            false => self.names(app.key()),
        };
        let apps: Vec<_> = snapshot.apps.values().filter(is_chosen).collect();
        if apps.is_empty() {
            return Err(SelectionError::Empty {
                place: place(self.namespace.as_deref(), snapshot),
                help: help(snapshot),
            });
        }
        Ok(apps)
    }

    fn unknown(&self, name: &str, snapshot: &Snapshot) -> SelectionError {
        let (namespace, name) = match name.split_once('/') {
            Some((namespace, name)) => (Some(namespace), name),
            None => (self.namespace.as_deref(), name),
        };
        let keys = snapshot.apps.keys();
        let near = keys.filter(|key| namespace.is_none_or(|it| it == key.namespace));
        SelectionError::Unknown {
            name: name.to_owned(),
            place: place(namespace, snapshot),
            help: match words::nearest(name, near.map(|key| key.name.as_str())) {
                Some(nearest) => format!("did you mean `{nearest}`?"),
                None => help(snapshot).to_owned(),
            },
        }
    }
}

fn place(namespace: Option<&str>, snapshot: &Snapshot) -> String {
    match (namespace, &snapshot.server) {
        (Some(namespace), Some(_)) => format!("in the namespace `{namespace}`"),
        (Some(namespace), None) => format!("of the namespace `{namespace}` in the files"),
        (None, Some(_)) => "in the cluster".to_owned(),
        (None, None) => "in the files".to_owned(),
    }
}

fn help(snapshot: &Snapshot) -> &'static str {
    match snapshot.server {
        Some(_) => "`kubectl get applications -A` lists them, and `-n` and `--context` say where",
        None => "add the output of `kubectl get applications -A -o json`",
    }
}

/// The destination that the snapshot's objects are in. Saved ones may be from any cluster, and are
/// taken to be from that of the chosen apps if they all have the same.
pub fn cluster_of_objects<'a>(snapshot: &Snapshot, chosen: &[&'a LiveApp]) -> &'a str {
    let mut destinations = chosen.iter().map(|it| it.spec.destination.cluster());
    match destinations.next() {
        Some(first) if snapshot.server.is_none() && destinations.all(|it| it == first) => first,
        _ => IN_CLUSTER,
    }
}

/// Something that could not be looked at.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gap {
    pub obstacle: Obstacle,
    /// The resource type, as `plural.group`.
    pub resource: String,
    pub namespace: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    /// The object is in this other cluster.
    OtherCluster(String),
    Forbidden,
    Failed(String),
    NotSaved,
}

#[derive(Default)]
pub struct Requests {
    pub wanted: Wanted,
    pub gaps: BTreeSet<Gap>,
}

pub enum Found<T> {
    Present(T),
    Absent,
    /// It may or may not exist.
    Unseen,
}

impl<T> Found<T> {
    pub fn present(self) -> Option<T> {
        match self {
            Self::Present(found) => Some(found),
            Self::Absent | Self::Unseen => None,
        }
    }
}

pub struct Lookup<'a> {
    pub snapshot: &'a Snapshot,
    pub requests: Requests,
    objects_cluster: &'a str,
    /// By the resource of the owned objects, and the namespace, kind and name of their owner.
    owned: HashMap<[&'a str; 4], Vec<&'a Object>>,
    is_checked: HashMap<(&'a str, &'a str), bool>,
}

impl<'a> Lookup<'a> {
    pub fn new(snapshot: &'a Snapshot, objects_cluster: &'a str) -> Self {
        let mut owned: HashMap<_, Vec<_>> = HashMap::new();
        for (address, object) in &snapshot.objects {
            if let Some(owner) = &object.owner {
                let key = [
                    &address.resource,
                    &address.namespace,
                    &owner.kind,
                    &owner.name,
                ];
                let key = key.map(String::as_str);
                owned.entry(key).or_default().push(object);
            }
        }
        Self {
            snapshot,
            requests: Requests::default(),
            objects_cluster,
            owned,
            is_checked: HashMap::new(),
        }
    }

    /// Whether Argo CD has a health check of its own for the kind.
    pub fn is_checked(&mut self, id: &'a ObjectKey) -> bool {
        let entry = self.is_checked.entry((&id.group, &id.kind));
        *entry.or_insert_with(|| kinds::is_checked(&id.group, &id.kind, &[]))
    }

    /// Whether an app deploys to the cluster that the Applications are in.
    pub fn is_local(&self, app: &LiveApp) -> bool {
        let destination = app.spec.destination.cluster();
        destination == IN_CLUSTER || Some(destination) == self.snapshot.server.as_deref()
    }

    pub fn app(&mut self, key: &AppKey) -> Found<&'a LiveApp> {
        let is_complete = self.ask(&Collection::new(APPLICATIONS, &key.namespace), || {
            self.snapshot.apps.contains_key(key)
        });
        match self.snapshot.apps.get(key) {
            Some(app) => Found::Present(app),
            None if is_complete => Found::Absent,
            None => Found::Unseen,
        }
    }

    /// An object in an app's destination. A Secret is never asked for, not even its metadata, where
    /// `kubectl apply` leaves a copy of its values.
    pub fn object(&mut self, app: &LiveApp, id: &ObjectKey) -> Found<&'a Object> {
        let address = Collection::of(id);
        // One list serves all the objects of a namespace, but all the CRDs would be megabytes.
        let collection = match id.scope() {
            "" => address.clone(),
            namespace => Collection::new(&address.resource, namespace),
        };
        if id.is_secret() || !self.can_reach(app, &collection) {
            return Found::Unseen;
        }
        let object = self.snapshot.objects.get(&address);
        let is_complete = self.ask(&collection, || object.is_some());
        match object {
            Some(object) => Found::Present(object),
            None if is_complete => Found::Absent,
            None => Found::Unseen,
        }
    }

    /// The objects of one resource that an object owns, or the Events about it, the newest first.
    /// `uid` may be empty. Otherwise it tells the object from an earlier one of its name.
    pub fn owned(
        &mut self,
        app: &LiveApp,
        resource: &str,
        owner: &ObjectKey,
        uid: &str,
    ) -> Vec<&'a Object> {
        let collection = Collection::new(resource, owner.scope());
        if owner.namespace.is_none() || !self.can_reach(app, &collection) {
            return Vec::new();
        }
        let snapshot = self.snapshot;
        self.ask(&collection, || {
            snapshot.within(&collection).next().is_some()
        });
        let key = [resource, owner.scope(), &owner.kind, &owner.name];
        let mut objects = self.owned.get(&key).cloned().unwrap_or_default();
        objects.retain(|object| {
            let theirs = object.owner.as_ref().map_or("", |owner| &owner.uid);
            uid.is_empty() || theirs.is_empty() || theirs == uid
        });
        objects.sort_by_key(|object| std::cmp::Reverse(object.created));
        objects
    }

    fn can_reach(&mut self, app: &LiveApp, collection: &Collection) -> bool {
        let destination = app.spec.destination.cluster();
        let is_here = destination == self.objects_cluster
            || (self.objects_cluster == IN_CLUSTER && self.is_local(app));
        if !is_here {
            self.add_gap(collection, Obstacle::OtherCluster(destination.to_owned()));
        }
        is_here
    }

    /// Notes that a collection is wanted. Returns whether all of it is known, which is never so for
    /// saved files.
    fn ask(&mut self, collection: &Collection, is_saved: impl Fn() -> bool) -> bool {
        if self.snapshot.server.is_none() {
            if !is_saved() {
                self.add_gap(collection, Obstacle::NotSaved);
            }
            return false;
        }
        self.requests.wanted.insert(collection.clone());
        let obstacle = match self.snapshot.coverage_of(collection) {
            Some(Coverage::Complete) => return true,
            Some(Coverage::Forbidden) => Obstacle::Forbidden,
            Some(Coverage::Failed(message)) => Obstacle::Failed(message.clone()),
            None => Obstacle::Failed("too much is unsettled to read it all; name an app".into()),
        };
        self.add_gap(collection, obstacle);
        false
    }

    fn add_gap(&mut self, collection: &Collection, obstacle: Obstacle) {
        self.requests.gaps.insert(Gap {
            obstacle,
            resource: collection.resource.clone(),
            namespace: collection.namespace.clone(),
        });
    }
}
