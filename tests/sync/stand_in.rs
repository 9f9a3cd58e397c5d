//! A stand-in for Argo CD's API server on loopback, in which each sync succeeds at once.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use crate::cluster::api::named;
use crate::cluster::process;
use crate::support::objects::Build;
use crate::support::{Run, name, run};

pub const TOKEN: &str = "marked-token";
pub const COMMIT: &str = "8c41d07aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa";

/// A manual app that has yet to be synced.
pub fn app(name: &str, dependencies: &str) -> Value {
    let spec = json!({
        "source": {"repoURL": "https://git.example.com/r.git", "path": name},
        "destination": {"name": "in-cluster", "namespace": name},
    });
    let sync = json!({"status": "OutOfSync", "revision": COMMIT, "comparedTo": spec});
    named(&format!("Application/argocd/{name}"))
        .needs(dependencies)
        .with("spec", spec)
        .with(
            "status",
            json!({"sync": sync, "health": {"status": "Missing"}}),
        )
}

/// The status of an app whose sync has just succeeded.
pub fn synced(operation: &Value) -> Value {
    let state =
        json!({"operation": operation, "phase": "Succeeded", "startedAt": "2025-03-01T08:00:00Z"});
    json!({"sync": {"status": "Synced"}, "health": {"status": "Healthy"}, "operationState": state})
}

#[derive(Default)]
pub struct State {
    apps: Vec<Value>,
    version: u64,
    streams: Vec<TcpStream>,
    /// The path of each request, and its token.
    pub requests: Vec<(String, String)>,
    /// The name and the body of each request for a sync.
    pub syncs: Vec<(String, Value)>,
    /// In place of any answer: a status, and a page that may quote `{token}`.
    pub failure: Option<(u16, &'static str)>,
}

pub struct StandIn {
    pub address: String,
    pub state: Arc<Mutex<State>>,
}

impl StandIn {
    pub fn start(apps: &[Value]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let state = Arc::new(Mutex::new(State::default()));
        for app in apps {
            state.lock().unwrap().store(app.clone());
        }
        let address = listener.local_addr().unwrap().to_string();
        let shared = state.clone();
        thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                let state = shared.clone();
                thread::spawn(move || serve(connection, &state));
            }
        });
        Self { address, state }
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = process::command("argocd-dag");
        command
            .env("ARGOCD_AUTH_TOKEN", TOKEN)
            .env("ARGOCD_CONFIG_DIR", "/nonexistent");
        command
            .args(args)
            .arg(format!("--server=http://{}", self.address));
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        run(&mut self.command(args), None)
    }

    pub fn synced_apps(&self) -> Vec<String> {
        let state = self.state.lock().unwrap();
        state.syncs.iter().map(|(name, _)| name.clone()).collect()
    }
}

fn serve(mut connection: TcpStream, state: &Mutex<State>) -> Option<()> {
    let mut reader = BufReader::new(connection.try_clone().ok()?);
    let lines = (&mut reader).lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let header = |prefix: &str| head.iter().find_map(|line| line.strip_prefix(prefix));
    let mut body = vec![0; header("content-length: ").map_or(0, |it| it.parse().unwrap())];
    reader.read_exact(&mut body).ok()?;
    let (path, token) = (
        head.first()?.split(' ').nth(1)?,
        header("authorization: Bearer ").unwrap_or(""),
    );

    let mut state = state.lock().unwrap();
    state.requests.push((path.to_owned(), token.to_owned()));
    let (code, answer) = match state.failure {
        Some((code, page)) => (code, page.replace("{token}", token)),
        None if path.contains("/stream/") => (200, String::new()),
        None => (200, state.answer(path, &body).to_string()),
    };
    write!(
        connection,
        "HTTP/1.1 {code} -\r\nconnection: close\r\n\r\n{answer}"
    )
    .ok()?;
    state
        .streams
        .extend(answer.is_empty().then_some(connection));
    Some(())
}

impl State {
    fn answer(&mut self, path: &str, body: &[u8]) -> Value {
        let path = path
            .split('?')
            .next()
            .unwrap()
            .split_once("/api/v1/")
            .unwrap()
            .1;
        let find = |wanted: &str| {
            self.apps
                .iter()
                .find(|app| name(app) == wanted)
                .unwrap()
                .clone()
        };
        match path.split('/').collect::<Vec<_>>()[..] {
            ["applications"] => json!({"items": self.apps}),
            ["applications", name] => self.store(find(name)),
            ["applications", name, "sync"] => {
                let (mut app, request) =
                    (find(name), serde_json::from_slice::<Value>(body).unwrap());
                let status = synced(&json!({"sync": {"revision": request["revision"]}}));
                app["status"]["operationState"] = status["operationState"].clone();
                self.syncs.push((name.to_owned(), request));
                self.store(
                    app.with("status.sync.status", "Synced")
                        .with("status.health.status", "Healthy"),
                )
            }
            ["account", "can-i", .., name] => {
                json!({"value": if name == "forbidden" { "no" } else { "yes" }})
            }
            _ => json!({}),
        }
    }

    /// Adds or replaces an app, and tells the streams.
    pub fn store(&mut self, app: Value) -> Value {
        self.version += 1;
        let app = app.with("metadata.resourceVersion", self.version.to_string());
        let app = app.clone().with("metadata.uid", name(&app));
        self.apps.retain(|other| name(other) != name(&app));
        self.apps.push(app.clone());
        let event = json!({"result": {"type": "MODIFIED", "application": app}});
        self.streams
            .retain_mut(|stream| write!(stream, ":\n\ndata: {event}\n\n").is_ok());
        app
    }

    /// Closes the streams, as a proxy would.
    pub fn break_streams(&mut self) {
        self.streams.clear();
    }
}
