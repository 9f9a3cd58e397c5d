//! Stands in for the scheduler, the kubelet and a storage driver. The rest is up to Kubernetes' own
//! controllers.
//!
//! A pod starts once what it mounts exists. Containers of the kubectl image really run. Any other
//! is taken to be ready, or in a Job to have finished, after a delay.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, SystemTime};

use serde_json::{Value, json};

use super::api::{Api, Error, items, path};
use super::wait::TICK;
use super::{Access, container};
use crate::support::objects::{Build, object};
use crate::support::{annotation, name};

/// On a pod: how long it takes to start, such as `3s`.
pub const TAKES: &str = "stand-in/takes";
/// On a pod, with any value: it fails once it has started.
pub const FAILS: &str = "stand-in/fails";
const USUAL_START: Duration = Duration::from_secs(1);
const SHUTDOWN: Duration = Duration::from_secs(1);

pub struct Kubelet {
    logs: PathBuf,
    stopped: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Kubelet {
    pub fn start(api: Api, access: Access, logs: PathBuf) -> Self {
        let stopped = Arc::new(AtomicBool::new(false));
        let node = Node {
            api,
            access,
            logs: logs.clone(),
            stopped: stopped.clone(),
        };
        Self {
            logs,
            stopped,
            thread: Some(thread::spawn(move || node.run())),
        }
    }

    pub fn log(&self, pod: &Value) -> PathBuf {
        log(&self.logs, pod)
    }
}

impl Drop for Kubelet {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::Relaxed);
        _ = self.thread.take().map(JoinHandle::join);
    }
}

fn log(logs: &Path, pod: &Value) -> PathBuf {
    logs.join(format!("{}.{}.log", namespace(pod), name(pod)))
}

pub fn namespace(pod: &Value) -> &str {
    pod["metadata"]["namespace"].as_str().unwrap()
}

struct Node {
    api: Api,
    access: Access,
    logs: PathBuf,
    stopped: Arc<AtomicBool>,
}

impl Node {
    /// Gives each pod a thread.
    fn run(&self) {
        let mut pods: HashMap<String, Arc<AtomicBool>> = HashMap::new();
        thread::scope(|scope| {
            while !self.stopped.load(Ordering::Relaxed) {
                for mut event in self.api.watch("/api/v1/pods").into_iter().flatten() {
                    let object = event["object"].take();
                    let Some(uid) = object["metadata"]["uid"].as_str() else {
                        break;
                    };
                    let is_deleted = event["type"] == "DELETED"
                        || object["metadata"]["deletionTimestamp"].is_string();
                    let deleted = pods.entry(uid.to_owned()).or_insert_with(|| {
                        let deleted = Arc::new(AtomicBool::new(is_deleted));
                        let pod = Pod {
                            node: self,
                            object,
                            deleted: deleted.clone(),
                        };
                        scope.spawn(move || pod.live());
                        deleted
                    });
                    deleted.store(is_deleted, Ordering::Relaxed);
                }
                thread::sleep(TICK);
            }
        });
    }
}

struct Pod<'a> {
    node: &'a Node,
    object: Value,
    deleted: Arc<AtomicBool>,
}

impl Pod<'_> {
    fn live(&self) {
        if let Err(error) = self.start() {
            _ = std::fs::write(
                log(&self.node.logs, &self.object).with_extension("error"),
                error.to_string(),
            );
        }
        while self.sleep(TICK) {}
        thread::sleep(SHUTDOWN);
        // A StatefulSet gives the next pod the same name.
        let options = json!({
            "gracePeriodSeconds": 0,
            "preconditions": {"uid": self.object["metadata"]["uid"]},
        });
        _ = self
            .node
            .api
            .request("DELETE", &path(&self.object), Some(&options));
    }

    fn start(&self) -> Result<(), Error> {
        let Node {
            api, access, logs, ..
        } = self.node;
        // Only a pod that is on a node keeps its claims from being deleted.
        let binding =
            object(&format!("Binding/{}", name(&self.object))).with("target.name", "stand-in");
        api.request(
            "POST",
            &format!("{}/binding", path(&self.object)),
            Some(&binding),
        )?;
        while !self.mount()? {
            if !self.sleep(TICK) {
                return Ok(());
            }
        }
        let succeeded = if container::is_kubectl(&self.object) {
            container::run_all(api, access, &self.object, &log(logs, &self.object), || {
                self.is_wanted()
            })?
        } else {
            let takes = annotation(&self.object, TAKES)
                .map(|text| humantime::parse_duration(text).unwrap());
            self.sleep(takes.unwrap_or(USUAL_START)) && annotation(&self.object, FAILS).is_none()
        };
        if self.is_wanted() {
            self.report(succeeded)
        } else {
            Ok(())
        }
    }

    /// Whether all the volumes are there.
    fn mount(&self) -> Result<bool, Error> {
        let mut mounted = true;
        for volume in items(&self.object["spec"]["volumes"]) {
            let find = |kind: &str, name: &Value| {
                let label = format!("{kind}/{}/{}", namespace(&self.object), name.as_str()?);
                Some(
                    self.node
                        .api
                        .request("GET", &path(&object(&label)), None)
                        .ok(),
                )
            };
            let plain = find("ConfigMap", &volume["configMap"]["name"]);
            let plain = plain.or_else(|| find("Secret", &volume["secret"]["secretName"]));
            mounted &= plain.is_none_or(|found| found.is_some());
            mounted &= match find(
                "PersistentVolumeClaim",
                &volume["persistentVolumeClaim"]["claimName"],
            ) {
                Some(Some(claim)) => self.provision(&claim)?,
                Some(None) => false,
                None => true,
            };
        }
        Ok(mounted)
    }

    /// Makes a volume for a claim, as a driver with `WaitForFirstConsumer` does. Says whether it is
    /// bound yet.
    fn provision(&self, claim: &Value) -> Result<bool, Error> {
        let (spec, uid) = (&claim["spec"], claim["metadata"]["uid"].as_str().unwrap());
        let volume = json!({
            "capacity": spec["resources"]["requests"],
            "accessModes": spec["accessModes"],
            "storageClassName": spec["storageClassName"],
            "claimRef": {"namespace": namespace(claim), "name": name(claim), "uid": uid},
            "csi": {"driver": "stand-in", "volumeHandle": uid},
        });
        match self
            .node
            .api
            .try_create(&object(&format!("PersistentVolume/{uid}")).with("spec", volume))
        {
            Ok(_) | Err(Error::Refused { code: 409, .. }) => {
                Ok(claim["status"]["phase"] == "Bound")
            }
            Err(error) => Err(error),
        }
    }

    fn report(&self, succeeded: bool) -> Result<(), Error> {
        let now = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let status = match (succeeded, self.object["spec"]["restartPolicy"] == "Always") {
            (true, true) => {
                json!({
                    "phase": "Running",
                    "conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": now}],
                })
            }
            (true, false) => json!({"phase": "Succeeded"}),
            (false, _) => json!({"phase": "Failed"}),
        };
        self.node.api.request(
            "PATCH",
            &format!("{}/status", path(&self.object)),
            Some(&json!({"status": status})),
        )?;
        Ok(())
    }

    fn is_wanted(&self) -> bool {
        !self.deleted.load(Ordering::Relaxed) && !self.node.stopped.load(Ordering::Relaxed)
    }

    /// False if the pod was deleted meanwhile.
    fn sleep(&self, duration: Duration) -> bool {
        let end = Instant::now() + duration;
        while self.is_wanted() && Instant::now() < end {
            thread::sleep(TICK.min(end.saturating_duration_since(Instant::now())));
        }
        self.is_wanted()
    }
}
