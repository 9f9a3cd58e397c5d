//! The command lines of the control plane. Every address in them is on loopback.

use super::process::{self, Process, free_port};
use super::workspace::Workspace;
use super::{Access, records};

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

pub fn start_etcd(workspace: &Workspace) -> (Process, String) {
    let port = free_port();
    let [clients, peers] = [port, free_port()].map(|port| format!("http://127.0.0.1:{port}"));
    let mut command = process::command("etcd");
    command
        .arg("--data-dir")
        .arg(workspace.directory("state/etcd"))
        .args([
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

pub fn start_api_server(workspace: &Workspace, access: &Access, etcd: &str) -> Process {
    std::fs::write(access.directory.join("tokens.csv"), access.token_file()).unwrap();
    std::fs::write(access.directory.join("audit-policy.yaml"), records::POLICY).unwrap();
    let mut command = process::command("kube-apiserver");
    command
        .current_dir(&access.directory)
        .arg("--audit-log-path")
        .arg(workspace.log("audit"))
        .args([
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

pub fn start_controller_manager(workspace: &Workspace, access: &Access) -> Process {
    let mut command = process::command("kube-controller-manager");
    command
        .arg("--kubeconfig")
        .arg(access.of_user("controller-manager"))
        .args([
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
