//! A real Kubernetes control plane on loopback, with a stand-in for the kubelet.

// Each test crate uses its own part of this.
#![allow(dead_code)]

pub mod api;
mod container;
pub mod kubelet;
pub mod objects;
pub mod process;
pub mod records;
pub mod wait;
pub mod workspace;

use std::path::PathBuf;
use std::process::Command;

use serde_json::json;

use api::Api;
use kubelet::Kubelet;
use process::{Process, free_port};
use records::Records;
use workspace::Workspace;

/// Users with every right. They differ so that the records say who wrote what.
const USERS: [&str; 3] = ["tests", "argocd", "controller-manager"];

/// No controller that looks after nodes is among these, since there are none.
const CONTROLLERS: [&str; 13] = [
    "deployment-controller",
    "garbage-collector-controller",
    "horizontal-pod-autoscaler-controller",
    "job-controller",
    "namespace-controller",
    "persistentvolume-binder-controller",
    "persistentvolume-protection-controller",
    "persistentvolumeclaim-protection-controller",
    "replicaset-controller",
    "root-ca-certificate-publisher-controller",
    "serviceaccount-controller",
    "statefulset-controller",
    "ttl-after-finished-controller",
];

/// Dropping it stops every process. The kubelet's threads end once the servers have, so it comes after them.
pub struct Cluster {
    pub api: Api,
    pub records: Records,
    pub access: Access,
    servers: Vec<Process>,
    kubelet: Kubelet,
    pub workspace: Workspace,
}

impl Cluster {
    pub fn start(workspace: Workspace) -> Self {
        let access = Access { port: free_port(), directory: workspace.directory("state/access") };
        let (etcd, etcd_url) = start_etcd(&workspace);
        let mut api_server = start_api_server(&workspace, &access, &etcd_url);
        api_server.wait_for_port(access.port);

        // The tests' HTTP client has no TLS.
        let port = free_port();
        let mut kubectl = access.kubectl(&access.of_user("tests"));
        let mut proxy = Process::start(
            kubectl.args(["proxy", "--address=127.0.0.1", &format!("--port={port}")]),
            workspace.log("proxy"),
        );
        proxy.wait_for_port(port);
        let api = Api::new(port);
        api_server.wait_until(|| api.request("GET", "/readyz", None).is_ok());

        let mut manager = start_controller_manager(&workspace, &access);
        manager.wait_until(|| api.find("ServiceAccount/default/default").is_some());

        let kubelet = Kubelet::start(api.clone(), access.clone(), workspace.directory("logs/pods"));
        let records = Records::new(workspace.log("audit"));
        Self { api, records, access, servers: vec![proxy, manager, api_server, etcd], kubelet, workspace }
    }

    /// What the containers of the pod printed.
    pub fn pod_log(&self, pod: &serde_json::Value) -> String {
        std::fs::read_to_string(self.kubelet.log(pod)).unwrap_or_default()
    }
}

/// How a program reaches the API server.
#[derive(Clone)]
pub struct Access {
    port: u16,
    directory: PathBuf,
}

impl Access {
    pub fn of_user(&self, user: &str) -> PathBuf {
        self.kubeconfig(&self.token(user), if user == "argocd" { "argocd" } else { "default" })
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
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", "namespace": namespace}}],
        });
        let home = self.directory.join(format!("home-{:x}", fastrand::u64(..)));
        std::fs::create_dir(&home).unwrap();
        std::fs::write(home.join("kubeconfig"), config.to_string()).unwrap();
        home.join("kubeconfig")
    }

    /// kubectl, with the discovery cache of that kubeconfig file alone.
    pub fn kubectl(&self, kubeconfig: &std::path::Path) -> Command {
        let mut command = process::command("kubectl");
        command.env("KUBECONFIG", kubeconfig).env("HOME", kubeconfig.parent().unwrap());
        command
    }

    fn token(&self, user: &str) -> String {
        format!("{user}-{}", self.port)
    }
}

fn start_etcd(workspace: &Workspace) -> (Process, String) {
    let port = free_port();
    let [clients, peers] = [port, free_port()].map(|port| format!("http://127.0.0.1:{port}"));
    let mut command = process::command("etcd");
    command.arg("--data-dir").arg(workspace.directory("state/etcd")).args([
        format!("--listen-client-urls={clients}"),
        format!("--advertise-client-urls={clients}"),
        format!("--listen-peer-urls={peers}"),
        format!("--initial-advertise-peer-urls={peers}"),
        format!("--initial-cluster=default={peers}"),
    ]);
    let mut etcd = Process::start(&mut command, workspace.log("etcd"));
    etcd.wait_for_port(port);
    (etcd, clients)
}

fn start_api_server(workspace: &Workspace, access: &Access, etcd: &str) -> Process {
    let tokens = USERS.map(|user| format!("{},{user},{user},system:masters\n", access.token(user)));
    std::fs::write(access.directory.join("tokens.csv"), tokens.concat()).unwrap();
    std::fs::write(access.directory.join("audit-policy.yaml"), records::POLICY).unwrap();
    let mut command = process::command("kube-apiserver");
    command.current_dir(&access.directory).arg("--audit-log-path").arg(workspace.log("audit")).args([
        &format!("--etcd-servers={etcd}"),
        &format!("--secure-port={}", access.port),
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--service-cluster-ip-range=127.1.0.0/16",
        "--authorization-mode=RBAC",
        "--token-auth-file=tokens.csv",
        "--audit-policy-file=audit-policy.yaml",
        "--audit-log-maxsize=10000",
        // The server makes itself a key for TLS, which does for signing tokens too.
        "--cert-dir=.",
        "--service-account-key-file=apiserver.key",
        "--service-account-signing-key-file=apiserver.key",
        "--service-account-issuer=https://127.0.0.1",
    ]);
    Process::start(&mut command, workspace.log("kube-apiserver"))
}

fn start_controller_manager(workspace: &Workspace, access: &Access) -> Process {
    let mut command = process::command("kube-controller-manager");
    command.arg("--kubeconfig").arg(access.of_user("controller-manager")).args([
        &format!("--controllers={}", CONTROLLERS.join(",")),
        "--bind-address=127.0.0.1",
        "--secure-port=0",
        "--leader-elect=false",
        "--kube-api-qps=200",
        "--kube-api-burst=400",
        "--pvclaimbinder-sync-period=1s",
    ]);
    Process::start(&mut command, workspace.log("kube-controller-manager"))
}
