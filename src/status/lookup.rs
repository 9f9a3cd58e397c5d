//! Finds objects and apps in a snapshot. It keeps a list of what was asked for, and of what was not
//! there.

use std::collections::{BTreeSet, HashMap};

use super::snapshot::{Coverage, Object, Snapshot, Wanted};
use crate::argocd::application::{AppKey, IN_CLUSTER};
use crate::argocd::kinds;
use crate::argocd::windows::Windows;
use crate::cluster::collection::{APPLICATIONS, Collection};
use crate::cluster::live_app::LiveApp;
use crate::finding::ObjectKey;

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
    /// By the app and the resource of the owned objects, and the namespace, kind and name of their
    /// owner.
    owned: HashMap<(Option<&'a AppKey>, [&'a str; 4]), Vec<&'a Object>>,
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
                let key = (address.app.as_ref(), key.map(String::as_str));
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

    /// Whether a custom resource is seen to have a health check, which the operator may have added.
    pub fn has_verdict(&mut self, app: &LiveApp, id: &ObjectKey) -> bool {
        self.snapshot.is_by_app
            && id.is_custom()
            && self
                .object(app, id)
                .present()
                .is_some_and(|it| it.has_verdict)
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
        let address = Collection::of(id).through(self.through(app));
        // One list serves all the objects of a namespace, but all the CRDs would be megabytes.
        let collection = match id.scope() {
            "" => address.clone(),
            _ => address.clone().named(""),
        };
        if id.is_secret() || !self.can_reach(app, &collection) {
            return Found::Unseen;
        }
        let object = self.snapshot.objects.get(&address);
        let is_complete = self.ask(&collection, || object.is_some());
        match object {
            Some(object) => Found::Present(object),
            None if !is_complete => Found::Unseen,
            None if self.snapshot.is_by_app && !app.has_object(id) => {
                let why = "Argo CD's API shows only the objects of the apps that you may see";
                self.add_gap(&collection, Obstacle::Failed(why.to_owned()));
                Found::Unseen
            }
            None => Found::Absent,
        }
    }

    /// All the objects of one resource in a namespace of an app's destination.
    pub fn all(&mut self, app: &LiveApp, resource: &str, namespace: &str) -> Vec<&'a Object> {
        let collection = Collection::new(resource, namespace).through(self.through(app));
        if resource == "secrets" || !self.can_reach(app, &collection) {
            return Vec::new();
        }
        let objects: Vec<_> = self
            .snapshot
            .within(&collection)
            .map(|(_, it)| it)
            .collect();
        self.ask(&collection, || !objects.is_empty());
        objects
    }

    /// The app that has an object of `app`'s destination among its own.
    pub fn app_with(&self, app: &LiveApp, id: &ObjectKey) -> Option<&'a LiveApp> {
        let cluster = app.spec.destination.cluster();
        let mut apps = self.snapshot.apps.values();
        apps.find(|other| other.spec.destination.cluster() == cluster && other.has_object(id))
    }

    /// The sync windows of an app's project. `None` if that can't be seen.
    pub fn windows(&mut self, app: &LiveApp) -> Option<&'a Windows> {
        let collection = Collection::of_project(app).through(self.through(app));
        let project = self.snapshot.objects.get(&collection);
        self.ask(&collection, || project.is_some());
        Some(&project?.windows)
    }

    fn through<'b>(&self, app: &'b LiveApp) -> Option<&'b AppKey> {
        self.snapshot.is_by_app.then(|| app.key())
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
        let collection = Collection::new(resource, owner.scope()).through(self.through(app));
        if owner.namespace.is_none() || !self.can_reach(app, &collection) {
            return Vec::new();
        }
        let snapshot = self.snapshot;
        self.ask(&collection, || {
            snapshot.within(&collection).next().is_some()
        });
        let key = (
            self.through(app),
            [resource, owner.scope(), &owner.kind, &owner.name],
        );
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
        let is_here = self.snapshot.is_by_app
            || destination == self.objects_cluster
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
