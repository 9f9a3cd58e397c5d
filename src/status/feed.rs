//! Reads one collection for a snapshot, and takes it up again whenever it breaks.

use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use tokio::sync::{Semaphore, mpsc};
use tokio::time::{sleep, timeout};

use super::selection::Selection;
use super::snapshot::Item;
use crate::cluster::Connection;
use crate::cluster::collection::Collection;
use crate::cluster::exchange::{Failure, PATIENCE, Received, Update};

const FIRST_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(30);

pub enum Change {
    /// A complete list, which replaces all earlier items.
    Listed(Vec<Item>),
    Applied(Item),
    Deleted(Item),
    Failed(Failure),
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
    pub connection: Connection,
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
        // Where objects are read by app, only an app's list says that an object is its own.
        let is_kept_whole = |key: &_| self.connection.reads_by_app() || self.selection.names(key);
        let read = |received: Received| Item::of_received(&received).trimmed(is_kept_whole);
        let mut updates = self.connection.read(collection, self.follows);
        let mut listed = Vec::new();
        loop {
            let update = match turn {
                Some(_) => timeout(PATIENCE, updates.next()).await,
                None => Ok(updates.next().await),
            };
            let change = match update.map_err(|_| Failure::Timeout)?.transpose()? {
                None => return Ok(()),
                Some(Update::Found(received)) => {
                    listed.push(read(received));
                    continue;
                }
                Some(Update::Listed) => {
                    turn = None;
                    history.start.get_or_insert_with(Instant::now);
                    Change::Listed(mem::take(&mut listed))
                }
                Some(Update::Applied(received)) => {
                    history.delay = FIRST_RETRY;
                    Change::Applied(read(received))
                }
                Some(Update::Deleted(received)) => Change::Deleted(read(received)),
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
