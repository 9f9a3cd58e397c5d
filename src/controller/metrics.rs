//! What the controller reports to Prometheus, and the server for `/metrics`, `/healthz` and
//! `/readyz`.

use std::io;
use std::time::{Duration, SystemTime};

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::graphs::Graphs;
use super::store::Store;
use crate::argocd::application::AppKey;
use crate::cluster::conditions::ConditionType;

pub struct Metrics {
    /// Why it can't watch the Applications, or write to them.
    pub watch_fault: Option<String>,
    pub write_fault: Option<String>,
    /// `None` until all the apps are known.
    pub apps: Option<AppMetrics>,
}

pub struct AppMetrics {
    /// Each app that waits, and since when.
    held: Vec<(AppKey, SystemTime)>,
    /// The errors and warnings that apps show.
    faults: Vec<(AppKey, ConditionType)>,
    cycles: usize,
}

impl Metrics {
    fn text(&self, now: SystemTime) -> String {
        let mut text = String::new();
        for (name, help, fault) in [
            (
                "can_watch",
                "Whether it can watch Applications.",
                &self.watch_fault,
            ),
            (
                "can_write",
                "Whether it can write to Applications.",
                &self.write_fault,
            ),
        ] {
            text += &header(name, help);
            text += &format!("argocd_dag_{name} {}\n", u8::from(fault.is_none()));
        }
        // Figures that may be out of date would pass for good news.
        if let Some(apps) = self.apps.as_ref().filter(|_| self.watch_fault.is_none()) {
            text += &apps.text(now);
        }
        text
    }

    fn why_not_ready(&self) -> Option<String> {
        let watch = self
            .watch_fault
            .as_ref()
            .map(|why| format!("can't watch: {why}\n"));
        let write = self
            .write_fault
            .as_ref()
            .map(|why| format!("can't write: {why}\n"));
        watch.or(write)
    }
}

impl AppMetrics {
    /// Collects the metrics. The times are those of the conditions, so they outlast a restart.
    pub fn new(store: &Store, graphs: &Graphs) -> Self {
        let (mut held, mut faults) = (Vec::new(), Vec::new());
        for app in store.records().map(|record| &record.app) {
            if let Some(condition) = app.condition_type(ConditionType::Wait)
                && let Some(since) = condition.since.time()
            {
                held.push((app.key().clone(), since));
            }
            for fault in [ConditionType::Error, ConditionType::Warning] {
                if app.condition_type(fault).is_some() {
                    faults.push((app.key().clone(), fault));
                }
            }
        }
        Self {
            held,
            faults,
            cycles: graphs.graphs().map(|graph| graph.cycle_count).sum(),
        }
    }

    fn text(&self, now: SystemTime) -> String {
        let mut text = header("held_applications", "Applications that wait.");
        text += &format!("argocd_dag_held_applications {}\n", self.held.len());
        text += &header("held_seconds", "How long an Application has been waiting.");
        for (app, since) in &self.held {
            let seconds = now.duration_since(*since).unwrap_or_default().as_secs();
            text += &format!("argocd_dag_held_seconds{{{}}} {seconds}\n", labels(app));
        }
        text += &header(
            "condition",
            "An error or a warning that an Application shows.",
        );
        for (app, fault) in &self.faults {
            let (app, fault) = (labels(app), fault.name());
            text += &format!("argocd_dag_condition{{{app},condition=\"{fault}\"}} 1\n");
        }
        text += &header("cycles", "Dependency cycles between Applications.");
        text + &format!("argocd_dag_cycles {}\n", self.cycles)
    }
}

/// The names of Kubernetes objects need no escaping.
fn labels(AppKey { namespace, name }: &AppKey) -> String {
    format!("namespace=\"{namespace}\",name=\"{name}\"")
}

fn header(name: &str, help: &str) -> String {
    format!("# HELP argocd_dag_{name} {help}\n# TYPE argocd_dag_{name} gauge\n")
}

const REQUEST_BYTES: u64 = 16 << 10;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);

pub type Published = watch::Receiver<Metrics>;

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
    let (status, body) = match (path, metrics.borrow().why_not_ready()) {
        ("/healthz", _) | ("/readyz", None) => ("200 OK", "ok\n".to_owned()),
        ("/readyz", Some(why)) => ("503 Service Unavailable", why),
        ("/metrics", _) => ("200 OK", metrics.borrow().text(SystemTime::now())),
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
