//! Argo CD's API server, and the two ways in which a user of `status` and `sync` reaches Argo CD.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, Once};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::server::{argocd_command, start_api_server};
use super::{Instance, cluster, isolate};
use crate::cluster::process::{self, Process, free_port};
use crate::cluster::wait::eventually;
use crate::support::objects::{Build, object};
use crate::support::{Run, run};

pub struct ApiServer {
    namespace: String,
    port: u16,
    /// The home directory of `admin`, who has logged in with the `argocd` command.
    pub home: PathBuf,
    pub certificate: PathBuf,
    process: Mutex<Option<Process>>,
}

impl ApiServer {
    /// `policy` is the text of its RBAC.
    pub fn start(argo_cd: &Instance, policy: &str) -> Self {
        let (api, namespace) = (&cluster().api, &argo_cd.namespace);
        let rbac = object(&format!("ConfigMap/{namespace}/argocd-rbac-cm"));
        let rbac = rbac.with(
            "metadata.labels",
            json!({"app.kubernetes.io/part-of": "argocd"}),
        );
        api.create(&rbac.with("data", json!({"policy.csv": policy})));
        let (port, home) = (
            free_port(),
            cluster().workspace.directory(&format!("state/{namespace}")),
        );
        let server = Self {
            process: Mutex::new(Some(start_api_server(namespace, port))),
            namespace: namespace.clone(),
            certificate: home.join("server.crt"),
            port,
            home,
        };
        std::fs::write(
            &server.certificate,
            server.secret("argocd-secret", "tls.crt"),
        )
        .unwrap();
        let password = server.secret("argocd-initial-admin-secret", "password");
        let (address, password) = (server.address(), format!("--password={password}"));
        server.argocd(&[
            "login",
            &address,
            "--insecure",
            "--username=admin",
            &password,
        ]);
        server
    }

    fn secret(&self, name: &str, key: &str) -> String {
        let label = format!("Secret/{}/{name}", self.namespace);
        let secret = cluster()
            .api
            .until(&label, |it| it["data"][key].is_string());
        let bytes = BASE64_STANDARD.decode(secret["data"][key].as_str().unwrap());
        String::from_utf8(bytes.unwrap()).unwrap()
    }

    pub fn address(&self) -> String {
        format!("localhost:{}", self.port)
    }

    /// Runs the `argocd` command as `admin`, until it succeeds.
    pub fn argocd(&self, args: &[&str]) -> String {
        eventually(|| {
            let result = run(argocd_command(&self.home).args(args), None);
            (result.code == Some(0))
                .then_some(result.stdout)
                .ok_or(result.stderr)
        })
    }

    /// The address of its UI, with a slash at the end.
    pub fn url(&self) -> String {
        format!("https://127.0.0.1:{}/", self.port)
    }

    /// Gives every API server of this run our extension, as its init container would.
    pub fn add_extension() {
        static ADDED: Once = Once::new();
        ADDED.call_once(|| {
            let directory = Path::new("/tmp/extensions");
            std::fs::create_dir_all(directory).unwrap();
            isolate::in_memory(directory);
            std::fs::create_dir(directory.join("argocd-dag")).unwrap();
            let file = directory.join("argocd-dag/extension-argocd-dag.js");
            run(
                process::command("argocd-dag").arg("extension").arg(file),
                None,
            )
            .quiet();
        });
    }

    /// For an account that `argocd-cm` has.
    pub fn token(&self, account: &str) -> String {
        self.argocd(&["account", "generate-token", "--account", account])
    }

    /// A user with the token of an account that `argocd-cm` has.
    pub fn user(&self, account: &str) -> User {
        let token = self.token(account);
        let certificate = format!("--server-crt={}", self.certificate.display());
        User {
            variables: vec![
                ("ARGOCD_SERVER", self.address()),
                ("ARGOCD_AUTH_TOKEN", token),
            ],
            flags: vec!["--server".to_owned(), certificate],
        }
    }

    /// It is down for as long as the closure runs.
    pub fn during_outage(&self, meanwhile: impl FnOnce()) {
        let mut process = self.process.lock().unwrap();
        *process = None;
        meanwhile();
        *process = Some(start_api_server(&self.namespace, self.port));
    }
}

/// How someone runs `argocd-dag` against one Argo CD.
#[derive(Clone)]
pub struct User {
    pub variables: Vec<(&'static str, String)>,
    pub flags: Vec<String>,
}

impl User {
    pub fn with_kubeconfig(kubeconfig: PathBuf, namespace: &str) -> Self {
        Self {
            variables: vec![("KUBECONFIG", kubeconfig.display().to_string())],
            flags: vec![format!("--namespace={namespace}")],
        }
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = process::command("argocd-dag");
        command
            .envs(self.variables.clone())
            .args(args)
            .args(&self.flags);
        command
    }

    /// It also asserts that no token is printed, at any level of the log.
    pub fn run(&self, args: &[&str]) -> Run {
        let result = run(self.command(args).arg("-vv"), None);
        println!(
            "$ argocd-dag {}\n{}{}",
            args.join(" "),
            result.stderr,
            result.stdout
        );
        for (_, token) in self
            .variables
            .iter()
            .filter(|(name, _)| name.ends_with("TOKEN"))
        {
            assert!(!result.stdout.contains(token.trim()) && !result.stderr.contains(token.trim()));
        }
        result
    }

    /// The document of `-o json`, whatever the exit code.
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.run(&[args, &["-o", "json"]].concat()).stdout).unwrap()
    }
}
