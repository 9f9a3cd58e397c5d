//! A rendered gate, put in a namespace that enforces the `restricted` level of Pod Security.

use std::time::Duration;

use serde_json::{Value, json};

use crate::cluster::Cluster;
use crate::cluster::api::has_condition;
use crate::cluster::wait::eventually;
use crate::support::objects::*;
use crate::support::*;

pub struct Gate<'a> {
    cluster: &'a Cluster,
    namespace: &'a str,
    pub job: Value,
}

impl<'a> Gate<'a> {
    /// Creates the namespace and all of the gate but its Job.
    pub fn prepare(cluster: &'a Cluster, namespace: &'a str, item: &str, args: &[&str]) -> Self {
        Self::prepare_knowing(cluster, None, namespace, item, args)
    }

    /// `apis` is what Argo CD tells the plugin that the cluster serves.
    pub fn prepare_knowing(
        cluster: &'a Cluster,
        apis: Option<&str>,
        namespace: &'a str,
        item: &str,
        args: &[&str],
    ) -> Self {
        let restricted = json!({"pod-security.kubernetes.io/enforce": "restricted"});
        cluster
            .api
            .create(&object(&format!("Namespace/{namespace}")).with("metadata.labels", restricted));
        cluster
            .api
            .until(&format!("ServiceAccount/{namespace}/default"), |_| true);
        let refusal = cluster
            .api
            .try_create(&object(&format!("Pod/{namespace}/ordinary")))
            .unwrap_err();
        assert!(
            refusal.to_string().contains("violates PodSecurity"),
            "{refusal}"
        );

        let waiter = object("ConfigMap/waiter").dag("wait-for", item);
        let mut command = dag(&["render", "-", "-n", namespace]);
        command
            .args(args)
            .envs(apis.map(|apis| ("KUBE_API_VERSIONS", apis)));
        let rendered = run(&mut command, Some(stream(&[waiter]).as_bytes())).ok();
        let emitted = read_in_go(&rendered.stdout)
            .into_iter()
            .filter(|object| name(object) != "waiter");
        let (jobs, others): (Vec<Value>, Vec<Value>) =
            emitted.partition(|object| object["kind"] == "Job");
        for object in &others {
            cluster.api.create(object);
        }
        let [job] = jobs.try_into().expect("one Job");
        Self {
            cluster,
            namespace,
            job,
        }
    }

    pub fn start(self) -> Self {
        self.cluster.api.create(&self.job);
        self
    }

    pub fn account(&self) -> &str {
        self.job["spec"]["template"]["spec"]["serviceAccountName"]
            .as_str()
            .unwrap()
    }

    /// The gate has asked for the object, has been told that there is none, and keeps asking.
    #[track_caller]
    pub fn polls(&self, resource: &str, name: &str) {
        self.is_held_after(2, "get", resource, name, 404);
    }

    /// The gate has started this many watches on the object, one for each condition, and stays in
    /// the last.
    #[track_caller]
    pub fn watches(&self, resource: &str, name: &str, count: usize) {
        self.is_held_after(count, "watch", resource, name, 200);
    }

    #[track_caller]
    fn is_held_after(&self, count: usize, verb: &str, resource: &str, name: &str, code: u64) {
        let user = format!(
            "system:serviceaccount:{}:{}",
            self.namespace,
            self.account()
        );
        eventually(|| {
            self.assert_running();
            let mut requests = self.cluster.records.matching(|record| {
                (
                    &*record.user,
                    &*record.verb,
                    &*record.resource,
                    &*record.name,
                ) == (&user, verb, resource, name)
                    && record.code == code
            });
            // A watch is logged when it starts and again when it ends.
            requests.dedup_by_key(|record| record.at);
            (requests.len() >= count)
                .then_some(())
                .ok_or_else(|| format!("no {verb} of {name}:\n{}", self.log()))
        });
        self.assert_held();
    }

    /// The gate has logged these words, and keeps waiting.
    #[track_caller]
    pub fn says(&self, words: &str) {
        self.until_logged(words);
        self.assert_held();
    }

    #[track_caller]
    pub fn until_logged(&self, words: &str) {
        eventually(|| match self.log() {
            log if log.contains(words) => Ok(()),
            log => Err(format!("no {words:?} in:\n{log}")),
        });
    }

    #[track_caller]
    fn assert_held(&self) {
        // Time for a gate that is wrongly satisfied to show it.
        std::thread::sleep(Duration::from_secs(1));
        self.assert_running();
    }

    #[track_caller]
    fn assert_running(&self) {
        assert!(
            self.pods()
                .iter()
                .all(|pod| pod["status"]["phase"] == "Pending"),
            "the gate ended:\n{}",
            self.log()
        );
    }

    /// The Job completes with its first pod, so no retry hides a command that failed.
    #[track_caller]
    pub fn passes(&self) {
        assert!(has_condition(&self.outcome(), "Complete"), "{}", self.log());
        assert_eq!(self.pods().len(), 1, "{}", self.log());
    }

    /// The Job, once it is over.
    #[track_caller]
    pub fn outcome(&self) -> Value {
        let is_over = |job: &Value| has_condition(job, "Complete") || has_condition(job, "Failed");
        self.cluster.api.until(
            &format!("Job/{}/{}", self.namespace, name(&self.job)),
            is_over,
        )
    }

    fn pods(&self) -> Vec<Value> {
        self.cluster
            .api
            .list(&format!("Pod/{}/wait-*", self.namespace))
    }

    pub fn log(&self) -> String {
        self.pods()
            .iter()
            .map(|pod| self.cluster.pod_log(pod))
            .collect()
    }
}
