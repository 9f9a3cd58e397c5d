//! A control plane with no Argo CD, and accounts to run `status` with. The audit log has every
//! request of an account.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::cluster::Cluster;
use crate::cluster::api::path;
use crate::cluster::objects::{Workload, crd};
use crate::cluster::process;
use crate::cluster::records::Record;
use crate::cluster::wait::eventually;
use crate::cluster::workspace::Workspace;
use crate::fixtures::{stuck, waiting};
use crate::support::objects::{Build, object};
use crate::support::{Run, run};

const ACCOUNTS: &str = "system:serviceaccount:default:";

pub struct Server {
    pub cluster: Cluster,
}

pub struct Account<'a> {
    server: &'a Server,
    user: String,
    pub kubeconfig: PathBuf,
}

impl Server {
    /// It has the CRD of Applications.
    pub fn start() -> Self {
        let server = Self::without_applications();
        let crd = crd("Application", "argoproj.io", "v1alpha1");
        server.cluster.api.install(&crd);
        server
    }

    pub fn without_applications() -> Self {
        let cluster = Cluster::start(Workspace::of_this_test());
        cluster.api.create(&object("Namespace/argocd"));
        Self { cluster }
    }

    /// It has every right, so that nothing but `status` itself keeps it from writing.
    pub fn admin(&self, name: &str) -> Account<'_> {
        self.account(name, &["*"], &["*"])
    }

    pub fn account(&self, name: &str, resources: &[&str], verbs: &[&str]) -> Account<'_> {
        let api = &self.cluster.api;
        let group = "rbac.authorization.k8s.io";
        let rule = json!({"apiGroups": ["*"], "resources": resources, "verbs": verbs});
        let subject = json!({"kind": "ServiceAccount", "namespace": "default", "name": name});
        let role = json!({"apiGroup": group, "kind": "ClusterRole", "name": format!("for-{name}")});
        let binding = object(&format!("ClusterRoleBinding/for-{name}")).with("roleRef", role);
        api.create(&object(&format!("ServiceAccount/default/{name}")));
        api.create(&object(&format!("ClusterRole/for-{name}")).with("rules", json!([rule])));
        api.create(&binding.with("subjects", json!([subject])));

        let user = format!("{ACCOUNTS}{name}");
        let request = json!({"verb": verbs[0], "resource": resources[0]});
        let review = json!({"spec": {"user": user, "resourceAttributes": request}});
        let reviews = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
        eventually(|| {
            let answer = api.request("POST", reviews, Some(&review)).unwrap();
            let is_allowed = answer["status"]["allowed"] == true;
            is_allowed.then_some(()).ok_or("the role is not in force")
        });
        let token = api.token("default", name, None).unwrap();
        Account {
            server: self,
            user,
            kubeconfig: self.cluster.access.kubeconfig(&token, "default"),
        }
    }

    /// An app that waits for a real Deployment, whose pod can't pull its image.
    pub fn create_stuck(&self, name: &str) {
        let api = &self.cluster.api;
        api.create(&object(&format!("Namespace/{name}")));
        api.create(&object(&format!("Deployment/{name}/db")).starts_in("1h"));
        self.set_pod(name, waiting("ImagePullBackOff", name));
        api.create(&stuck(name)[0]);
    }

    /// Sets the status of a namespace's one pod.
    pub fn set_pod(&self, namespace: &str, status: Value) {
        let api = &self.cluster.api;
        let pod = eventually(|| {
            api.list(&format!("Pod/{namespace}/*"))
                .pop()
                .ok_or("no pod")
        });
        let pod = pod.with("apiVersion", "v1").with("kind", "Pod");
        let patch = json!({"status": status});
        api.request("PATCH", &format!("{}/status", path(&pod)), Some(&patch))
            .unwrap();
    }
}

/// Whatever a test is about, `status` must have written nothing and read no Secret.
impl Drop for Server {
    fn drop(&mut self) {
        if std::thread::panicking() {
            return;
        }
        let records = &self.cluster.records;
        let requests = records.matching(|record| record.user.starts_with(ACCOUNTS));
        assert!(!requests.is_empty());
        for request in requests {
            let is_read = ["get", "list", "watch"].contains(&request.verb.as_str());
            assert!(is_read && request.resource != "secrets", "{request:?}");
        }
    }
}

impl Account<'_> {
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = process::command("argocd-dag");
        command.env("KUBECONFIG", &self.kubeconfig);
        command.arg("status").args(args);
        command
    }

    pub fn status(&self, args: &[&str]) -> Run {
        run(&mut self.command(args), None)
    }

    /// Its requests of one verb so far.
    pub fn requests(&self, verb: &str) -> Vec<Arc<Record>> {
        let records = &self.server.cluster.records;
        records.matching(|record| record.user == self.user && record.verb == verb)
    }

    /// Waits until the audit log has that many such requests.
    #[track_caller]
    pub fn until_it_has(&self, count: usize, verb: &str, resource: &str) {
        eventually(|| {
            let requests = self.requests(verb);
            let found = requests.iter().filter(|it| it.resource == resource).count();
            (found == count)
                .then_some(())
                .ok_or(format!("{requests:#?}"))
        });
    }
}
