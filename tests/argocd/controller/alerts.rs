//! `deploy/controller-alerts`, in a Prometheus that scrapes the controller and Argo CD.

use std::collections::BTreeSet;

use super::releases::*;
use crate::cluster::api::Api;
use crate::cluster::process::{self, Process, free_port};
use crate::cluster::wait::eventually;
use crate::harness::*;
use crate::install::{Controller, NAME};

struct Prometheus {
    http: Api,
    _process: Process,
}

fn shipped(file: &str) -> Value {
    let text = std::fs::read_to_string(project("deploy/controller-alerts").join(file)).unwrap();
    serde_yaml::from_str::<Value>(&text).unwrap()["spec"].take()
}

impl Prometheus {
    /// Each target gets the label `namespace` of its pod, as from the Prometheus Operator.
    fn start(argo_cd: &Instance, controller: &Controller) -> Self {
        let job = |name: &str, port: u16, honor_labels: &Value| {
            let target =
                json!({"targets": [format!("127.0.0.1:{port}")], "labels": {"namespace": "pods"}});
            json!({"job_name": name, "honor_labels": honor_labels, "static_configs": [target]})
        };
        let endpoint = &shipped("monitor.yaml")["podMetricsEndpoints"][0];
        let config = json!({
            "global": {"scrape_interval": "2s", "evaluation_interval": "2s"},
            "rule_files": ["rules.yaml"],
            "scrape_configs": [
                job("controller", controller.port, &endpoint["honorLabels"]),
                job("renamed", argo_cd.metrics_port, &json!(false)),
                job("honoured", argo_cd.metrics_port, &json!(true)),
            ],
        });
        let directory = cluster().workspace.directory("state/prometheus");
        for (name, content) in [
            ("prometheus.yaml", config),
            ("rules.yaml", shipped("rules.yaml")),
        ] {
            std::fs::write(directory.join(name), content.to_string()).unwrap();
        }
        let port = free_port();
        let mut command = process::command("prometheus");
        command.current_dir(directory).args([
            "--config.file=prometheus.yaml",
            "--storage.tsdb.path=data",
            &format!("--web.listen-address=127.0.0.1:{port}"),
        ]);
        let mut process = Process::start(&mut command, cluster().workspace.log("prometheus"));
        process.wait_for_port(port);
        Self {
            http: Api::new(port),
            _process: process,
        }
    }

    /// Waits until just these alerts are pending or firing, each followed by its app's name.
    #[track_caller]
    fn until_alerts(&self, wanted: &[&str]) {
        eventually(|| {
            let answer = self.http.request("GET", "/api/v1/alerts", None);
            let answer = answer.map_err(|error| error.to_string())?;
            let mut found = BTreeSet::new();
            for alert in items(&answer["data"]["alerts"]) {
                assert!(!alert.to_string().contains("error expanding"), "{alert}");
                let words = ["alertname", "name"].map(|it| alert["labels"][it].as_str());
                found.insert(words.into_iter().flatten().collect::<Vec<_>>().join(" "));
            }
            let is_so = found.iter().eq(wanted);
            is_so
                .then_some(())
                .ok_or(format!("the alerts are {found:?}"))
        });
    }
}

#[test]
#[ignore = "needs Argo CD"]
fn a_wait_raises_no_alert_and_each_fault_raises_its_own() {
    let argo_cd = Instance::new("alert", &json!({}));
    let controller = argo_cd.start_controller();
    let prometheus = Prometheus::start(&argo_cd, &controller);
    let [db, api] = hold_second(chain("alert", ["db", "api"]).map(|app| argo_cd.adopt(app)));
    // The control is OutOfSync like the held app, since it may not prune.
    let stale = argo_cd.adopt(member("alert-stale", &Repository::new("alert-stale")));
    let stale = stale.with("spec.syncPolicy.automated.prune", false);
    let [stale] = install([stale.holding(&[release(1), object("ConfigMap/old")])]);
    stale.push(&[release(1)]);
    prometheus.until_alerts(&["ArgoCDAppOutOfSync alert-stale"]);
    cluster().api.delete(&stale.label());

    let mut conditions = api.waits_for(&db, "is Progressing")["status"]["conditions"].take();
    for condition in conditions.as_array_mut().unwrap() {
        condition["lastTransitionTime"] = "2020-01-01T00:00:00Z".into();
    }
    api.patch(&json!({"status": {"conditions": conditions}}));
    db.patch(&json!({}).needs("absent"));
    prometheus.until_alerts(&[
        "ArgoCDDagAppCondition alert-db",
        "ArgoCDDagAppHeldLong alert-api",
    ]);

    // That revokes its token, but its watch stays open.
    let account = format!("ServiceAccount/{}/{NAME}", argo_cd.namespace);
    cluster().api.delete(&account);
    controller.until_metric("argocd_dag_can_watch 0");
    let why = controller.until_not_ready();
    assert!(why.starts_with("can't watch: "), "{why}");
    let down = ["ArgoCDAppOutOfSync alert-api", "ArgoCDDagControllerDown"];
    prometheus.until_alerts(&down);
}
