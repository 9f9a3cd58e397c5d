//! What the controller reports to Prometheus, and the server for `/metrics`, `/healthz` and
//! `/readyz`.

use std::io;
use std::time::{Duration, SystemTime};

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::store::{Graphs, Store};
use crate::argocd::application::AppKey;
use crate::cluster::live_app::ConditionType;

#[derive(Default)]
pub struct Metrics {
    /// Each app that waits, and since when.
    held: Vec<(AppKey, SystemTime)>,
    cycles: usize,
}

impl Metrics {
    /// Collects the metrics. The times are those of the conditions, so they outlast a restart.
    pub fn new(store: &Store, graphs: &Graphs) -> Self {
        let mut held = Vec::new();
        for record in store.records() {
            if let Some(condition) = record.app.condition_type(ConditionType::Wait)
                && let Some(since) = condition.since.time()
            {
                held.push((record.app.key().clone(), since));
            }
        }
        Self {
            held,
            cycles: graphs.graphs().map(|graph| graph.cycle_count).sum(),
        }
    }

    pub fn text(&self, now: SystemTime) -> String {
        let mut text = header("held_applications", "Applications that wait.");
        text += &format!("argocd_dag_held_applications {}\n", self.held.len());
        text += &header("held_seconds", "How long an Application has been waiting.");
        // The names of Kubernetes objects need no escaping.
        for (AppKey { namespace, name }, since) in &self.held {
            let seconds = now.duration_since(*since).unwrap_or_default().as_secs();
            let labels = format!("namespace=\"{namespace}\",name=\"{name}\"");
            text += &format!("argocd_dag_held_seconds{{{labels}}} {seconds}\n");
        }
        text += &header("cycles", "Dependency cycles between Applications.");
        text + &format!("argocd_dag_cycles {}\n", self.cycles)
    }
}

fn header(name: &str, help: &str) -> String {
    format!("# HELP argocd_dag_{name} {help}\n# TYPE argocd_dag_{name} gauge\n")
}

const REQUEST_BYTES: u64 = 16 << 10;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);

/// `None` until all the apps are known.
pub type Published = watch::Receiver<Option<Metrics>>;

/// Serves requests. It shares the loop's thread, so a loop that hangs fails `/healthz`.
pub async fn serve(listener: TcpListener, metrics: Published) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                tokio::spawn(timeout(REQUEST_TIMEOUT, answer(stream, metrics.clone())));
            }
            Err(error) => {
                tracing::warn!("can't accept a connection: {error}");
                sleep(Duration::from_secs(1)).await;
            }
        }
    }
}

async fn answer(mut stream: TcpStream, metrics: Published) -> io::Result<()> {
    let mut lines = BufReader::new((&mut stream).take(REQUEST_BYTES)).lines();
    let request = lines.next_line().await?.unwrap_or_default();
    // To close with headers unread would reset the connection.
    while lines
        .next_line()
        .await?
        .is_some_and(|line| !line.is_empty())
    {}

    let path = request.split([' ', '?']).nth(1).unwrap_or_default();
    let (status, body) = match (path, &*metrics.borrow()) {
        ("/healthz", _) | ("/readyz", Some(_)) => ("200 OK", "ok\n".to_owned()),
        ("/metrics", Some(metrics)) => ("200 OK", metrics.text(SystemTime::now())),
        ("/readyz" | "/metrics", None) => (
            "503 Service Unavailable",
            "the Applications are not listed yet\n".to_owned(),
        ),
        _ => (
            "404 Not Found",
            "try /metrics, /healthz or /readyz\n".to_owned(),
        ),
    };
    let response = format!(
        "HTTP/1.1 {status}\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\n\
         Content-Length: {}\r\nConnection: close\r\n\r\n{body}",
        body.len()
    );
    stream.write_all(response.as_bytes()).await
}
