//! Fills a snapshot from a cluster, and keeps it up to date. It only lists and watches.
//!
//! It reads the Applications, and then whatever a judgement of them asks for.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use kube::Api;
use kube::api::{ApiResource, ObjectMeta};
use kube::core::DynamicResourceScope;
use kube::discovery::{self, Scope};
use kube::runtime::watcher::{self, Event, watcher};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use super::lookup::{Selection, SelectionError};
use super::snapshot::{APPLICATIONS, Collection, Coverage, EVENTS, Item, Snapshot, Wanted};
use crate::argocd::USUAL_NAMESPACE;
use crate::cluster::{Access, with_causes};
use crate::finding::ObjectKey;
use crate::k8s::kind;

/// The same page size as kubectl's. Each page is a round trip, and somebody is waiting.
const PAGE_SIZE: u32 = 500;
/// How long to wait for each page.
const PATIENCE: Duration = Duration::from_secs(30);
const FIRST_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(30);

pub enum Change {
    /// A complete list, which replaces all earlier items.
    Listed(Vec<Item>),
    Applied(Item),
    Deleted(Item),
    Failed(Failure),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error("the cluster doesn't serve the type")]
    NoType,
    #[error("{0}")]
    Forbidden(String),
    /// The collection may be listed, but not watched.
    #[error("no right to watch")]
    NoWatch,
    #[error("the cluster doesn't accept the kubeconfig's credentials; log in again")]
    Unauthorized,
    #[error("no answer in {} s", PATIENCE.as_secs())]
    Timeout,
    #[error("{0}")]
    Other(String),
}

impl From<kube::Error> for Failure {
    fn from(error: kube::Error) -> Self {
        match error {
            kube::Error::Api(status) => match status.code {
                401 => Self::Unauthorized,
                403 => Self::Forbidden(status.message),
                404 => Self::NoType,
                _ => Self::Other(status.message),
            },
            other => Self::Other(with_causes(&other)),
        }
    }
}

/// How a feed has fared so far.
struct History {
    /// The pause before the next attempt.
    delay: Duration,
    /// When its first list was complete.
    start: Option<Instant>,
    has_failed: bool,
}

impl History {
    /// Whether it may still be at its first list, or at the start of its first watch.
    fn is_new(&self) -> bool {
        !self.has_failed && self.start.is_none_or(|start| start.elapsed() < PATIENCE)
    }
}

/// What all feeds share.
#[derive(Clone)]
struct FeedContext {
    pub client: kube::Client,
    pub follows: bool,
    pub selection: Arc<Selection>,
    /// Bounds the lists that are under way.
    pub turns: Arc<Semaphore>,
    pub sender: mpsc::Sender<(Collection, Change)>,
}

impl FeedContext {
    /// Feeds one collection. After a broken watch it lists again, so that the reader learns when
    /// all is well.
    pub async fn run(self, collection: Collection) {
        let mut history = History {
            delay: FIRST_RETRY,
            start: None,
            has_failed: false,
        };
        while let Err(mut failure) = self.attempt(&collection, &mut history).await {
            let is_refusal = matches!(failure, Failure::Forbidden(_) | Failure::NoWatch);
            // An API server that is starting refuses everyone until it has loaded the roles.
            let is_final = is_refusal && history.is_new();
            if is_refusal && !is_final {
                failure = Failure::Other(failure.to_string());
            }
            history.has_failed = true;
            self.send(&collection, Change::Failed(failure)).await;
            if is_final || !self.follows {
                return;
            }
            sleep(history.delay).await;
            history.delay = LONGEST_RETRY.min(history.delay * 2);
        }
    }

    async fn attempt(&self, collection: &Collection, history: &mut History) -> Result<(), Failure> {
        let mut turn = self.turns.acquire().await.ok();
        let source = timeout(PATIENCE, Source::find(self.client.clone(), collection)).await;
        let source = source.map_err(|_| Failure::Timeout)??;
        let source = source.ok_or(Failure::NoType)?;
        let read = |mut raw: Raw| {
            // A gate may have taken a cluster-scoped object to be in a namespace.
            if raw.json["metadata"].is_object() && raw.json["metadata"]["namespace"].is_null() {
                raw.json["metadata"]["namespace"] = collection.namespace.as_str().into();
            }
            let item = Item::read(&source.group, &source.kind, &raw.json);
            item.trimmed(|key| self.selection.names(key))
        };
        let mut events = pin!(watcher(source.api.clone(), config(collection)));
        let mut listed = Vec::new();
        loop {
            let event = match turn {
                Some(_) => timeout(PATIENCE, events.next()).await,
                None => Ok(events.next().await),
            };
            let change = match event.map_err(|_| Failure::Timeout)? {
                None => return Ok(()),
                Some(Ok(Event::Init)) => continue,
                Some(Ok(Event::InitApply(raw))) => {
                    listed.push(read(raw));
                    continue;
                }
                Some(Ok(Event::InitDone)) => {
                    turn = None;
                    history.start.get_or_insert_with(Instant::now);
                    Change::Listed(mem::take(&mut listed))
                }
                Some(Ok(Event::Apply(raw))) => {
                    history.delay = FIRST_RETRY;
                    Change::Applied(read(raw))
                }
                Some(Ok(Event::Delete(raw))) => Change::Deleted(read(raw)),
                // The watch has lost its place, and lists again by itself.
                Some(Err(watcher::Error::WatchError(status))) if status.code == 410 => continue,
                Some(Err(error)) => return Err(failure(error)),
            };
            self.send(collection, change).await;
            if !self.follows {
                return Ok(());
            }
        }
    }

    async fn send(&self, collection: &Collection, change: Change) {
        self.sender.send((collection.clone(), change)).await.ok();
    }
}

fn config(collection: &Collection) -> watcher::Config {
    let config = watcher::Config::default().page_size(PAGE_SIZE);
    match (collection.resource.as_str(), collection.name.as_str()) {
        (EVENTS, _) => config.fields("type=Warning"),
        (_, "") => config,
        (_, name) => config.fields(&format!("metadata.name={name}")),
    }
}

fn failure(error: watcher::Error) -> Failure {
    match error {
        watcher::Error::InitialListFailed(error) => error.into(),
        watcher::Error::WatchStartFailed(error) | watcher::Error::WatchFailed(error) => {
            match error.into() {
                Failure::Forbidden(_) => Failure::NoWatch,
                other => other,
            }
        }
        watcher::Error::WatchError(status) if status.code == 403 => Failure::NoWatch,
        watcher::Error::WatchError(status) => Failure::Other(status.message),
        other => Failure::Other(other.to_string()),
    }
}

struct Source {
    pub api: Api<Raw>,
    pub group: String,
    pub kind: String,
}

impl Source {
    /// `None` if the cluster doesn't serve the type.
    pub async fn find(
        client: kube::Client,
        collection: &Collection,
    ) -> Result<Option<Self>, kube::Error> {
        let id = ObjectKey::in_resource(&collection.resource, "", "");
        let plural = collection.resource.split('.').next().unwrap_or_default();
        let known = |version: &str| {
            let kind = kube::api::GroupVersionKind::gvk(&id.group, version, &id.kind);
            ApiResource::from_gvk_with_plural(&kind, plural)
        };
        let (resource, is_global) = match id.group.as_str() {
            _ if collection.resource == APPLICATIONS => (known("v1alpha1"), false),
            // `autoscaling/v1` has no conditions.
            "autoscaling" => (known("v2"), false),
            _ if !id.is_custom() => (known("v1"), id.has_cluster_scoped_kind()),
            group => {
                let served = match discovery::group(&client, group).await {
                    Ok(group) => group.resources_by_stability(),
                    Err(kube::Error::Discovery(_)) => return Ok(None),
                    Err(error) => return Err(error),
                };
                let mut served = served.into_iter();
                let Some((resource, abilities)) =
                    served.find(|(it, _)| it.plural == plural || kind::plural(&it.kind) == plural)
                else {
                    return Ok(None);
                };
                (resource, abilities.scope == Scope::Cluster)
            }
        };
        let api = match collection.namespace.as_str() {
            namespace if namespace.is_empty() || is_global => Api::all_with(client, &resource),
            namespace => Api::namespaced_with(client, namespace, &resource),
        };
        Ok(Some(Self {
            api,
            group: resource.group,
            kind: resource.kind,
        }))
    }
}

/// An object as it came. Unlike `DynamicObject` it is parsed once, and no field can fail it.
#[derive(Clone, Debug)]
pub struct Raw {
    /// Only what a watch needs to keep its place.
    metadata: ObjectMeta,
    pub json: Value,
}

impl<'de> Deserialize<'de> for Raw {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Value::deserialize(deserializer)?;
        let version = json["metadata"]["resourceVersion"].as_str();
        let metadata = ObjectMeta {
            resource_version: version.map(str::to_owned),
            ..ObjectMeta::default()
        };
        Ok(Self { metadata, json })
    }
}

impl kube::Resource for Raw {
    type DynamicType = ApiResource;
    type Scope = DynamicResourceScope;

    fn kind(resource: &ApiResource) -> Cow<'_, str> {
        Cow::from(&resource.kind)
    }

    fn group(resource: &ApiResource) -> Cow<'_, str> {
        Cow::from(&resource.group)
    }

    fn version(resource: &ApiResource) -> Cow<'_, str> {
        Cow::from(&resource.version)
    }

    fn plural(resource: &ApiResource) -> Cow<'_, str> {
        Cow::from(&resource.plural)
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const SHORTEST_PAUSE: Duration = Duration::from_millis(200);
const CONCURRENT_LISTS: usize = 16;
/// Each watch is a connection, and some systems allow a process only 256 files.
const MOST_WATCHES: usize = 200;
/// Past this many namespaces, one request for the whole cluster stands for theirs.
const MOST_NAMESPACES_WATCHED: usize = 25;
const MOST_NAMESPACES_LISTED: usize = 300;
/// An app leads to a gate, its target, a pod and an Event. A busy cluster could lead on for ever.
const MOST_ROUNDS: usize = 10;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("can't use the kubeconfig: {0}")]
    Config(String),
    #[error("the cluster at {0} has no Argo CD; `--context` names another")]
    NoArgoCd(String),
    #[error("{0}; `-n` names another namespace, and `--from` reads `argocd app list -o json`")]
    Forbidden(String),
    #[error("`--watch` and `--wait` need the right to watch Applications")]
    NoWatch,
    #[error("can't read Applications from {server}: {failure}")]
    Unreachable { server: String, failure: Failure },
    #[error(transparent)]
    Selection(#[from] SelectionError),
}

pub struct Reader {
    snapshot: Snapshot,
    selection: Selection,
    context: FeedContext,
    changes: mpsc::Receiver<(Collection, Change)>,
    feeds: BTreeMap<Collection, JoinHandle<()>>,
    /// The feeds that have yet to answer.
    pending: BTreeSet<Collection>,
    /// The Applications that were asked about, and why they are out of date, if they are.
    roots: BTreeMap<Collection, Option<Failure>>,
    judgement_time: Duration,
}

impl Reader {
    /// `is_guess` says that the user named no namespace, so that another may be tried.
    pub async fn open(
        mut access: Access,
        selection: Selection,
        is_guess: bool,
        follows: bool,
    ) -> Result<Self, Error> {
        access.set_connect_timeout(CONNECT_TIMEOUT);
        let server = access.server();
        let client = access.connect();
        let (sender, changes) = mpsc::channel(1024);
        let mut reader = Self {
            snapshot: Snapshot {
                server: Some(server.trim_end_matches('/').to_owned()),
                ..Snapshot::default()
            },
            context: FeedContext {
                client: client.map_err(|error| Error::Config(error.to_string()))?,
                follows,
                // A named app is kept whole in whichever namespace it turns up.
                selection: Arc::new(Selection {
                    names: selection.names.clone(),
                    namespace: None,
                }),
                turns: Arc::new(Semaphore::new(CONCURRENT_LISTS)),
                sender,
            },
            selection,
            changes,
            feeds: BTreeMap::new(),
            pending: BTreeSet::new(),
            roots: BTreeMap::new(),
            judgement_time: Duration::ZERO,
        };
        let mut result = reader.read_roots().await;
        let namespace = reader.selection.namespace.as_deref();
        let mut keys = reader.snapshot.apps.keys();
        let is_empty = !keys.any(|key| Some(key.namespace.as_str()) == namespace);
        let may_be_elsewhere = matches!(result, Ok(()) | Err(Error::Forbidden(_)));
        let names = &reader.selection.names;
        let is_used = names.is_empty() || names.iter().any(|it| namespace_of(it).is_none());
        if is_guess && is_used && is_empty && may_be_elsewhere && namespace != Some(USUAL_NAMESPACE)
        {
            reader.selection.namespace = Some(USUAL_NAMESPACE.to_owned());
            result = reader.read_roots().await;
        }
        result.map(|()| reader)
    }

    async fn read_roots(&mut self) -> Result<(), Error> {
        let Selection { names, namespace } = &self.selection;
        let own = namespace.as_deref().unwrap_or_default();
        let of_name = |name| namespace_of(name).filter(|_| !own.is_empty());
        let mut namespaces: Vec<_> = names.iter().map(|it| of_name(it).unwrap_or(own)).collect();
        if namespaces.is_empty() {
            namespaces.push(own);
        }
        let roots = namespaces
            .iter()
            .map(|it| Collection::new(APPLICATIONS, it));
        let earlier = std::mem::replace(&mut self.roots, roots.map(|it| (it, None)).collect());
        for collection in earlier.keys() {
            self.stop(collection);
        }
        self.start(self.roots.keys().cloned().collect());
        self.settle().await;
        self.outage().map_or(Ok(()), Err)
    }

    /// Why the Applications are out of date, if they are.
    pub fn outage(&self) -> Option<Error> {
        let server = self.snapshot.server.clone().unwrap_or_default();
        Some(match self.roots.values().flatten().next()?.clone() {
            Failure::NoType => Error::NoArgoCd(server),
            Failure::Forbidden(message) => Error::Forbidden(message),
            Failure::NoWatch => Error::NoWatch,
            failure => Error::Unreachable { server, failure },
        })
    }

    /// Calls a pure function of the snapshot until all that it asks for has been read.
    pub async fn judge<T>(
        &mut self,
        judge: impl Fn(&Snapshot, &Selection) -> Result<(T, Wanted), SelectionError>,
    ) -> Result<T, Error> {
        let mut round = 0;
        loop {
            self.settle().await;
            // These errors don't pass by themselves.
            if let Some(error @ (Error::NoWatch | Error::Forbidden(_))) = self.outage() {
                return Err(error);
            }
            let start = Instant::now();
            let (result, wanted) = judge(&self.snapshot, &self.selection)?;
            self.judgement_time = start.elapsed();
            let missing = self.plan(&wanted);
            round += 1;
            if missing.is_empty() || round == MOST_ROUNDS {
                return Ok(result);
            }
            self.start(missing);
        }
    }

    /// Takes in changes for a while, to be judged together. However long a judgement takes, most
    /// of the time is then left to the watches.
    pub async fn pause(&mut self) {
        let take_in = async |reader: &mut Self| loop {
            reader.changed().await;
        };
        let pause = SHORTEST_PAUSE.max(self.judgement_time * 4);
        timeout(pause, take_in(self)).await.ok();
    }

    /// Waits until a watch has brought something.
    pub async fn changed(&mut self) {
        if let Some((collection, change)) = self.changes.recv().await {
            self.apply(collection, change);
        }
    }

    /// What to start reading. To make room, it ends the watches that are no longer needed.
    fn plan(&mut self, wanted: &Wanted) -> Vec<Collection> {
        let follows = self.context.follows;
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for collection in wanted {
            *counts.entry(&collection.resource).or_default() += 1;
        }
        let most = match follows {
            true => MOST_NAMESPACES_WATCHED,
            false => MOST_NAMESPACES_LISTED,
        };
        let mut needed: BTreeSet<Collection> = self.roots.keys().cloned().collect();
        for collection in wanted {
            let [whole, near, _] = collection.with_wider();
            let is_read = |it| self.snapshot.coverage.get(it) == Some(&Coverage::Complete);
            let is_untried = !self.snapshot.coverage.contains_key(&whole);
            if is_read(&whole) || (is_untried && counts[collection.resource.as_str()] > most) {
                needed.insert(whole);
            } else if is_read(&near) {
                needed.insert(near);
            } else {
                needed.insert(collection.clone());
            }
        }
        let missing = needed.iter().filter(|it| !self.feeds.contains_key(it));
        let mut missing: Vec<_> = missing.cloned().collect();
        if follows && self.watch_count() + missing.len() > MOST_WATCHES {
            let idle = self.feeds.iter();
            let idle = idle.filter(|(it, task)| !needed.contains(it) && !task.is_finished());
            for collection in idle.map(|(it, _)| it.clone()).collect::<Vec<_>>() {
                self.stop(&collection);
            }
            missing.truncate(MOST_WATCHES.saturating_sub(self.watch_count()));
        }
        missing
    }

    fn watch_count(&self) -> usize {
        self.feeds.values().filter(|it| !it.is_finished()).count()
    }

    fn start(&mut self, collections: Vec<Collection>) {
        for collection in collections {
            tracing::info!("reading {collection:?}");
            let task = tokio::spawn(self.context.clone().run(collection.clone()));
            self.pending.insert(collection.clone());
            self.feeds.insert(collection, task);
        }
    }

    fn stop(&mut self, collection: &Collection) {
        if let Some(task) = self.feeds.remove(collection) {
            task.abort();
        }
        self.snapshot.coverage.remove(collection);
        if self.snapshot.coverage_of(collection).is_none() {
            self.snapshot.clear(collection);
            // Narrower feeds are dropped with the wide one, and start again when they are asked
            // for.
            let inside = self.feeds.keys().filter(|it| collection.contains(it));
            for inner in inside.cloned().collect::<Vec<_>>() {
                self.stop(&inner);
            }
        }
    }

    /// Takes in what has come, and waits for each new feed's first answer.
    async fn settle(&mut self) {
        while !self.pending.is_empty() {
            self.changed().await;
        }
        while let Ok((collection, change)) = self.changes.try_recv() {
            self.apply(collection, change);
        }
    }

    fn apply(&mut self, collection: Collection, change: Change) {
        if !self.feeds.contains_key(&collection) {
            return;
        }
        let (snapshot, resource) = (&mut self.snapshot, &collection.resource);
        let failure = match change {
            Change::Applied(item) => return snapshot.insert(resource, item),
            Change::Deleted(item) => return snapshot.remove(resource, &item),
            Change::Listed(items) => {
                snapshot.clear(&collection);
                for item in items {
                    snapshot.insert(resource, item);
                }
                None
            }
            Change::Failed(failure) => Some(failure),
        };
        let coverage = match &failure {
            None | Some(Failure::NoType) => Coverage::Complete,
            Some(Failure::Forbidden(_)) => Coverage::Forbidden,
            Some(other) => Coverage::Failed(other.to_string()),
        };
        self.pending.remove(&collection);
        if let Some(root) = self.roots.get_mut(&collection) {
            *root = failure;
        }
        snapshot.coverage.insert(collection, coverage);
    }
}

fn namespace_of(name: &str) -> Option<&str> {
    Some(name.split_once('/')?.0)
}
