//! How a program reaches the API server.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use super::process;

/// Users with every right. They differ so that the records say who wrote what.
const USERS: [&str; 3] = ["tests", "argocd", "controller-manager"];

#[derive(Clone)]
pub struct Access {
    pub port: u16,
    /// Where the API server keeps its certificate.
    pub directory: PathBuf,
}

impl Access {
    pub fn of_user(&self, user: &str) -> PathBuf {
        self.kubeconfig(
            &self.token(user),
            if user == "argocd" {
                "argocd"
            } else {
                "default"
            },
        )
    }

    /// The address and the `config` with which Argo CD can reach this API server as another cluster.
    pub fn as_remote_cluster(&self) -> (String, Value) {
        let tls = json!({"insecure": true});
        let config = json!({"bearerToken": self.token("argocd"), "tlsClientConfig": tls});
        (format!("https://127.0.0.1:{}", self.port), config)
    }

    /// Writes a kubeconfig file.
    pub fn kubeconfig(&self, token: &str, namespace: &str) -> PathBuf {
        let cluster = json!({
            "server": format!("https://127.0.0.1:{}", self.port),
            "certificate-authority": self.directory.join("apiserver.crt"),
        });
        let config = json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [
                {
                    "name": "test",
                    "context": {"cluster": "test", "user": "test", "namespace": namespace},
                },
            ],
        });
        let home = self.directory.join(format!("home-{:x}", fastrand::u64(..)));
        std::fs::create_dir(&home).unwrap();
        std::fs::write(home.join("kubeconfig"), config.to_string()).unwrap();
        home.join("kubeconfig")
    }

    /// kubectl, with the discovery cache of that kubeconfig file alone.
    pub fn kubectl(&self, kubeconfig: &Path) -> Command {
        let mut command = process::command("kubectl");
        command
            .env("KUBECONFIG", kubeconfig)
            .env("HOME", kubeconfig.parent().unwrap());
        command
    }

    /// The content of the API server's `--token-auth-file`.
    pub fn token_file(&self) -> String {
        USERS
            .map(|user| format!("{},{user},{user},system:masters\n", self.token(user)))
            .concat()
    }

    fn token(&self, user: &str) -> String {
        format!("{user}-{}", self.port)
    }
}
