//! Fills a snapshot from a cluster, and keeps it up to date. It only lists and watches.
//!
//! It reads the Applications, and then whatever a judgement of them asks for.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use tokio::sync::{Semaphore, mpsc};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::feed::{Change, FeedContext};
use super::selection::{Selection, SelectionError};
use super::snapshot::{Coverage, Item, Snapshot, Wanted};
use crate::argocd::USUAL_NAMESPACE;
use crate::cluster::Connection;
use crate::cluster::collection::{APPLICATIONS, Collection};
use crate::cluster::exchange::Failure;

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
    #[error("the cluster at {0} has no Argo CD; `--context` names another")]
    NoArgoCd(String),
    #[error("{0}; `-n` names another namespace, and `--from` reads `argocd app list -o json`")]
    Forbidden(String),
    #[error("`--watch`, `--wait` and `sync` need the right to watch Applications")]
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
    /// `is_guess` says that the user named no namespace, and didn't ask for all of them either.
    pub async fn open(
        connection: Connection,
        mut selection: Selection,
        is_guess: bool,
        follows: bool,
    ) -> Result<Self, Error> {
        let guess = connection.namespace().filter(|_| is_guess);
        let is_guess = guess.is_some();
        selection.namespace = selection.namespace.or(guess.map(str::to_owned));
        let (sender, changes) = mpsc::channel(1024);
        let mut reader = Self {
            snapshot: Snapshot {
                server: Some(connection.address().to_owned()),
                is_by_app: connection.reads_by_app(),
                ..Snapshot::default()
            },
            context: FeedContext {
                connection,
                follows,
                // A named app is kept whole in whichever namespace it turns up.
                selection: Arc::new(Selection {
                    names: selection.names.clone(),
                    ..Selection::default()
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
        let Selection {
            names, namespace, ..
        } = &self.selection;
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

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    pub fn selection(&self) -> &Selection {
        &self.selection
    }

    /// An outage that doesn't pass by itself.
    pub fn refusal(&self) -> Option<Error> {
        // A kubeconfig's credentials may be renewed, but a token of Argo CD is all that there is.
        self.outage().filter(|error| match error {
            Error::NoWatch | Error::Forbidden(_) => true,
            Error::Unreachable { failure, .. } => {
                self.snapshot.is_by_app && matches!(failure, Failure::Unauthorized(_))
            }
            Error::NoArgoCd(_) | Error::Selection(_) => false,
        })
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
            if let Some(error) = self.refusal() {
                return Err(error);
            }
            self.snapshot.time = Some(SystemTime::now());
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
        let mut counts: BTreeMap<Collection, usize> = BTreeMap::new();
        for collection in wanted {
            let [whole, ..] = collection.with_wider();
            *counts.entry(whole).or_default() += 1;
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
            if is_read(&whole) || (is_untried && counts[&whole] > most) {
                needed.insert(whole);
            } else if is_read(&near) {
                needed.insert(near);
            } else {
                needed.insert(collection.clone());
            }
        }
        let missing = needed.iter().filter(|it| !self.feeds.contains_key(it));
        let mut missing: Vec<_> = missing.cloned().collect();
        // What is read by app is polled, so an idle feed would keep the server busy.
        if follows && (self.snapshot.is_by_app || self.watch_count() + missing.len() > MOST_WATCHES)
        {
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
        self.catch_up();
    }

    /// Takes in what has come, and waits for nothing.
    pub fn catch_up(&mut self) {
        while let Ok((collection, change)) = self.changes.try_recv() {
            self.apply(collection, change);
        }
    }

    fn apply(&mut self, collection: Collection, change: Change) {
        if !self.feeds.contains_key(&collection) {
            return;
        }
        let failure = match change {
            Change::Applied(item) => return self.insert(&collection, item),
            Change::Deleted(item) => return self.snapshot.remove(&collection, &item),
            Change::Listed(items) => {
                self.snapshot.clear(&collection);
                for item in items {
                    self.insert(&collection, item);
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
        self.snapshot.coverage.insert(collection, coverage);
    }

    fn insert(&mut self, collection: &Collection, item: Item) {
        if let (Item::App(app), Some(commit)) = (&item, &mut self.selection.commit) {
            commit.note(app);
        }
        self.snapshot.insert(collection, item);
    }
}

fn namespace_of(name: &str) -> Option<&str> {
    Some(name.split_once('/')?.0)
}
