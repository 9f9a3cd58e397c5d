//! A checkout whose apps name what is elsewhere, and a server on loopback that has it.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::common::*;
use crate::support::*;

/// What the checkout stands for. Nothing is ever fetched from it.
pub const OWN: &str = "https://git.invalid/platform";

/// `me:hunter2` in Base64, which opens `/private`.
pub const CREDENTIALS: &str = "bWU6aHVudGVyMg==";
/// It opens the registry's `/v2/private`.
pub const TOKEN: &str = "let-me-in";

pub struct Site {
    pub checkout: Tree,
    /// What is served, the cache, the home directory, and the sources of what is published.
    pub elsewhere: Tree,
    pub url: String,
    /// One for each connection.
    requests: Arc<Mutex<Vec<String>>>,
}

impl Site {
    pub fn new() -> Self {
        let elsewhere = Tree::new(&[("served/empty", ""), ("tmp/empty", "")]);
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::default();
        let (served, log) = (elsewhere.path("served"), Arc::clone(&requests));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (served, log) = (served.clone(), Arc::clone(&log));
                std::thread::spawn(move || answer(stream, &served, &log));
            }
        });
        Self {
            checkout: Tree::new(&[]),
            elsewhere,
            url,
            requests,
        }
    }

    /// The paths that were asked for since the last call.
    pub fn requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }

    /// From now on the server finds nothing.
    pub fn withdraw_all(&self) {
        std::fs::remove_dir_all(self.elsewhere.path("served")).unwrap();
    }

    pub fn forget_cache(&self) {
        std::fs::remove_dir_all(self.elsewhere.path("cache")).unwrap();
    }

    /// Adds a version to the Helm repository, with one object: `RELEASE-db-VERSION-SIZE`.
    pub fn publish_chart(&self, version: &str) -> PathBuf {
        let metadata = format!("{{apiVersion: v2, name: db, version: {version}}}");
        let name = "{{ .Release.Name }}-db-{{ .Chart.Version }}-{{ .Values.size }}";
        self.elsewhere.write("db/Chart.yaml", metadata);
        self.elsewhere.write("db/values.yaml", "size: small");
        self.elsewhere
            .write("db/templates/a.yaml", config_map(name));
        tool(&self.elsewhere.path(""), "helm package db -d served");
        tool(&self.elsewhere.path(""), "helm repo index served");
        self.elsewhere.path(&format!("served/db-{version}.tgz"))
    }

    /// Commits files to the repository at `/org/other.git`, and returns the commit.
    pub fn commit(&self, files: &[(&str, &str)]) -> String {
        for (path, content) in files {
            self.elsewhere.write(&format!("other/{path}"), content);
        }
        let git_directory = self.elsewhere.path("served/org/other.git");
        if !git_directory.exists() {
            std::fs::create_dir_all(self.elsewhere.path("served/org")).unwrap();
            self.git("init -b main --separate-git-dir ../served/org/other.git");
        }
        self.git("add --all");
        self.git("commit -m files");
        self.git("rev-parse HEAD")
    }

    pub fn git(&self, line: &str) -> String {
        let directory = self.elsewhere.path("other");
        let line = format!("git -c user.name=tests -c user.email=tests@example.test {line}");
        let output = tool(&directory, &line).stdout;
        tool(&directory, "git update-server-info");
        output.trim().to_owned()
    }

    /// Plans a root with one child for each list of sources: `app0`, `app1` and so on. The checkout
    /// must stay as it is, and no temporary file may be left.
    #[track_caller]
    pub fn plan(&self, apps: &[Value], flags: &[&str]) -> Plan {
        let mut command = self.plan_command(apps, flags);
        let before = contents(&self.checkout);
        let done = run(&mut command, None);
        assert_eq!(contents(&self.checkout), before);
        let left = std::fs::read_dir(self.elsewhere.path("tmp")).unwrap();
        assert_eq!(left.count(), 1);
        Plan(done)
    }

    pub fn plan_command(&self, apps: &[Value], flags: &[&str]) -> std::process::Command {
        let mut children = Vec::new();
        for (number, sources) in apps.iter().enumerate() {
            let key = match sources {
                Value::Array(_) => "sources",
                _ if sources.get("drySource").is_some() => "sourceHydrator",
                _ => "source",
            };
            children.push(application(&format!("app{number}"), key, sources));
        }
        self.checkout
            .write("root/apps.yaml", objects::stream(&children));
        let root = application("root", "source", &own("root"));
        self.checkout.write("root.yaml", root.to_string());

        let mut command = dag(&["plan", "--all-apps", "-o", "json"]);
        command
            .args(["--application", "root.yaml", "--repo", &format!("{OWN}=.")])
            .args(flags)
            .current_dir(self.checkout.path(""))
            .env("ARGOCD_DAG_KUSTOMIZE_BUILD_OPTIONS", "--enable-helm")
            .env("ARGOCD_DAG_CACHE", self.elsewhere.path("cache"))
            .env("TMPDIR", self.elsewhere.path("tmp"))
            .env("HELM_CONFIG_HOME", self.elsewhere.path("home"))
            .env("HOME", self.elsewhere.path("home"));
        command
    }
}

fn answer(mut stream: TcpStream, served: &Path, log: &Mutex<Vec<String>>) {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let request = request.join("\n");
    let path = request.split([' ', '?']).nth(1).unwrap_or_default();
    log.lock().unwrap().push(path.to_owned());

    // Until the client leaves, these never answer, or never stop.
    if path.contains("/stalling") && request.contains(CREDENTIALS) {
        std::io::copy(&mut stream, &mut std::io::sink()).ok();
        return;
    }
    if path.starts_with("/endless") {
        write!(stream, "HTTP/1.0 200 OK\r\n\r\n").ok();
        std::io::copy(&mut std::io::repeat(b' '), &mut stream).ok();
        return;
    }
    let is_refused = path.starts_with("/private") && !request.contains(CREDENTIALS);
    let realm = format!("http://{}/private/token", stream.local_addr().unwrap());
    let challenge =
        format!("401 Unauthorized\r\nWWW-Authenticate: Bearer realm=\"{realm}\",service=\"s\"");
    let file = served.join(path.trim_start_matches("/private").trim_start_matches('/'));
    let (status, body) = match std::fs::read(file) {
        _ if is_refused => ("401 Unauthorized\r\nWWW-Authenticate: Basic", Vec::new()),
        _ if path.starts_with("/v2/private") && !request.contains(TOKEN) => {
            (&*challenge, Vec::new())
        }
        Ok(body) => ("200 OK", body),
        Err(_) => ("404 Not Found", Vec::new()),
    };
    let mut head = format!("HTTP/1.0 {status}\r\nContent-Length: {}\r\n", body.len());
    if path.contains("/manifests/") {
        head += "Content-Type: application/vnd.oci.image.manifest.v1+json\r\n";
        head += &format!("Docker-Content-Digest: {}\r\n", digest(&body));
    }
    write!(stream, "{head}\r\n").ok();
    if !request.starts_with("HEAD") {
        stream.write_all(&body).ok();
    }
}

pub fn digest(bytes: &[u8]) -> String {
    let hash = <sha2::Sha256 as sha2::Digest>::digest(bytes);
    let hex: String = hash.iter().map(|byte| format!("{byte:02x}")).collect();
    format!("sha256:{hex}")
}

fn application(name: &str, key: &str, sources: &Value) -> Value {
    let destination = json!({"name": "in-cluster", "namespace": name});
    json!({
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Application",
        "metadata": {"name": name, "namespace": "argocd"},
        "spec": {"project": "default", "destination": destination, key: sources},
    })
}

/// A source in the checkout.
pub fn own(path: &str) -> Value {
    json!({"repoURL": OWN, "path": path})
}

pub fn config_map(name: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\n")
}

pub struct Plan(pub Run);

impl Plan {
    #[track_caller]
    fn app(&self, number: usize) -> Value {
        let plan: Value = serde_json::from_str(&self.0.stdout).expect(&self.0.stderr);
        let mut apps = plan["apps"].as_array().unwrap().iter();
        let app = apps.find(|app| app["name"] == format!("app{number}"));
        app.unwrap().clone()
    }

    /// For each child, how far it was rendered and the sorted names of its objects.
    #[track_caller]
    pub fn has(&self, expected: &[&str]) -> &Self {
        let mut found = Vec::new();
        for number in 0..expected.len() {
            let app = self.app(number);
            let objects = app["objects"].as_array().into_iter().flatten();
            let mut words: Vec<&str> = objects.filter_map(|one| one["name"].as_str()).collect();
            words.sort_unstable();
            words.insert(0, app["rendered"].as_str().unwrap());
            found.push(words.join(" "));
        }
        assert_eq!(found, expected, "{}{}", self.0.stderr, self.0.stdout);
        self
    }

    #[track_caller]
    pub fn gaps(&self, number: usize) -> Vec<String> {
        serde_json::from_value(self.app(number)["gaps"].take()).unwrap()
    }

    /// Either stream holds each of the words, and neither any of those marked `!`.
    #[track_caller]
    pub fn says(&self, words: &[&str]) -> &Self {
        let both = Run {
            code: self.0.code,
            stdout: String::new(),
            stderr: format!("{}{}", self.0.stdout, self.0.stderr),
        };
        both.says(words);
        self
    }
}
