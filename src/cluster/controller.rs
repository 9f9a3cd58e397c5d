//! The loop: watch, decide, write.

use std::pin::pin;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

use super::client::{Client, Error, Namespaces};
use super::http;
use super::state::State;
use super::write::Write;

const USUAL_PAUSE_LIMIT: Duration = Duration::from_millis(100);

pub struct Options {
    pub namespaces: Namespaces,
    /// References may leave an app's own namespace.
    pub cross_namespace: bool,
    pub listener: Option<TcpListener>,
}

/// Runs until it is dropped, which is safe at any moment.
pub async fn run(client: Client, options: Options) {
    let (publisher, metrics) = watch::channel(None);
    if let Some(listener) = options.listener {
        tokio::spawn(http::serve(listener, metrics));
    }
    let mut events = pin!(client.watch(&options.namespaces));
    let mut writes = FuturesUnordered::new();
    let mut state = State::new(options.cross_namespace);
    // When to decide next, and the earliest time for that.
    let mut due: Option<Instant> = None;
    let mut earliest = Instant::now();
    loop {
        tokio::select! {
            Some(event) = events.next() => {
                match event {
                    Ok(event) => state.observe(event),
                    Err(error) => tracing::warn!("can't watch Applications: {error}"),
                }
                due = Some(earliest);
            }
            Some((write, result)) = writes.next() => {
                state.finish(&write, result);
                due = Some(earliest);
            }
            () = sleep_until(due.unwrap_or(earliest)), if due.is_some() && state.is_listed => {
                let start = Instant::now();
                for write in state.next_writes(writes.len()) {
                    writes.push(send(&client, write));
                }
                publisher.send_replace(Some(state.metrics()));
                earliest = Instant::now() + pause_after(start.elapsed());
                due = state.next_timer();
            }
        }
    }
}

/// How long to collect events before the next decision. A decision looks at every app, so with more
/// apps the pause is longer. Even a slow decision leaves half the time to the watch.
fn pause_after(decision: Duration) -> Duration {
    (decision * 20).min(USUAL_PAUSE_LIMIT).max(decision)
}

async fn send(client: &Client, write: Write) -> (Write, Result<String, Error>) {
    let result = client
        .patch(&write.key, &write.resource_version, &write.patch)
        .await;
    if result.is_ok() {
        let app = write.key.to_string();
        tracing::debug!(app, action = ?write.action, "patched");
        for event in &write.events {
            if event.is_warning {
                tracing::warn!(app, "{}", event.message);
            } else {
                tracing::info!(app, "{}", event.message);
            }
            if let Err(error) = client
                .record(&write.key, &write.uid, &write.timestamp, event)
                .await
            {
                tracing::warn!(app, "can't record an Event: {error}");
            }
        }
    }
    (write, result)
}
