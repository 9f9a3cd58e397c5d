//! A real Kubernetes control plane on loopback, with a stand-in for the kubelet.

// Each test crate uses its own part of this.
#![allow(dead_code)]

mod access;
pub mod api;
mod container;
pub mod kubelet;
pub mod objects;
pub mod process;
pub mod records;
mod servers;
pub mod wait;
pub mod workspace;

use std::sync::Mutex;

use access::Access;
use api::Api;
use kubelet::Kubelet;
use process::{Process, free_port};
use records::Records;
use servers::{start_api_server, start_controller_manager, start_etcd};
use workspace::Workspace;

/// Dropping it stops every process. The kubelet's threads end once the servers have, so it comes
/// after them.
pub struct Cluster {
    pub api: Api,
    pub records: Records,
    pub access: Access,
    api_server: Mutex<Option<Process>>,
    etcd_url: String,
    servers: Vec<Process>,
    kubelet: Kubelet,
    pub workspace: Workspace,
}

impl Cluster {
    pub fn start(workspace: Workspace) -> Self {
        let access = Access {
            port: free_port(),
            directory: workspace.directory("state/access"),
        };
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

        let kubelet = Kubelet::start(
            api.clone(),
            access.clone(),
            workspace.directory("logs/pods"),
        );
        let records = Records::new(workspace.log("audit"));
        Self {
            api,
            records,
            access,
            api_server: Mutex::new(Some(api_server)),
            etcd_url,
            servers: vec![proxy, manager, etcd],
            kubelet,
            workspace,
        }
    }

    /// Kills the API server, and waits until a new one is ready.
    pub fn restart_api_server(&self) {
        let mut server = self.api_server.lock().unwrap();
        *server = None;
        server
            .insert(start_api_server(
                &self.workspace,
                &self.access,
                &self.etcd_url,
            ))
            .wait_until(|| self.api.request("GET", "/readyz", None).is_ok());
    }

    /// What the containers of the pod printed.
    pub fn pod_log(&self, pod: &serde_json::Value) -> String {
        std::fs::read_to_string(self.kubelet.log(pod)).unwrap_or_default()
    }
}
