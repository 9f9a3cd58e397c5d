//! Lists one collection in pages, and then perhaps watches it.

use std::mem;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use kube::runtime::watcher::{self, Event, watcher};
use tokio::sync::{Semaphore, mpsc};
use tokio::time::{sleep, timeout};

use super::source::{Raw, Source};
use crate::cluster::client::with_causes;
use crate::cluster::status::selection::Selection;
use crate::cluster::status::snapshot::{Collection, EVENTS, Item};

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
pub struct FeedContext {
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
