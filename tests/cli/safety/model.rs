//! A model of Argo CD's sync, and of when each kind turns healthy. It shares nothing with the
//! planner's rules.
//!
//! What no manifest shows is given by convention: a Deployment `X-operator` runs the kind `X` in
//! lower case, a Cluster makes the Secret `NAME-app`, and the label `sick` marks an object that is
//! Degraded whatever happens.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::support::{annotation, name, wave};

const KIND_ORDER: &str = "Namespace ServiceAccount Secret ConfigMap StorageClass \
    PersistentVolumeClaim CustomResourceDefinition ClusterRole ClusterRoleBinding Service \
    Deployment HorizontalPodAutoscaler StatefulSet Job CronJob Ingress APIService";

pub fn label(object: &Value) -> String {
    format!("{}/{}", kind(object), name(object))
}

fn kind(object: &Value) -> &str {
    object["kind"].as_str().unwrap()
}

/// Each string under a key of this name, at any depth.
fn strings<'a>(value: &'a Value, path: &[&str]) -> Vec<&'a str> {
    let own = path.iter().fold(value, |value, key| &value[key]).as_str();
    let inner: Vec<&Value> = value
        .as_array()
        .into_iter()
        .flatten()
        .chain(value.as_object().into_iter().flat_map(|map| map.values()))
        .collect();
    own.into_iter()
        .chain(inner.into_iter().flat_map(|value| strings(value, path)))
        .collect()
}

fn runs_pods(object: &Value) -> bool {
    matches!(kind(object), "Deployment" | "StatefulSet" | "Job") && object["spec"]["paused"] != true
}

#[derive(Clone, Default)]
pub struct Cluster {
    live: BTreeMap<String, Value>,
    /// Every object of the commit being synced. What is not among them is taken to be in the
    /// cluster already.
    wanted: BTreeSet<String>,
    healthy: BTreeSet<String>,
}

struct Task {
    /// Phase, then wave.
    step: (u8, i64),
    object: Value,
    prunes: bool,
}

impl Cluster {
    /// Syncs a commit, with pruning. An error says why it hangs or fails.
    pub fn sync(&mut self, objects: &[Value]) -> Result<(), String> {
        self.wanted = objects.iter().map(label).collect();
        let tasks = self.tasks(objects);
        let steps: Vec<&[Task]> = tasks
            .chunk_by(|one, other| one.step == other.step)
            .collect();
        for (number, step) in steps.iter().enumerate() {
            step.iter()
                .filter(|task| !task.prunes)
                .try_for_each(|task| self.apply(&task.object))?;
            for task in step.iter().filter(|task| task.prunes) {
                let uses = |user: &&Value| {
                    runs_pods(user)
                        && user["spec"]
                            .to_string()
                            .contains(&format!("\"{}\"", name(&task.object)))
                };
                if let Some(user) = self.live.values().find(uses) {
                    return Err(format!(
                        "{} is pruned while {} uses it",
                        label(&task.object),
                        label(user)
                    ));
                }
                self.live.remove(&label(&task.object));
            }
            self.settle();
            if number + 1 < steps.len() || step.iter().any(|task| hook(&task.object).is_some()) {
                let stuck = step
                    .iter()
                    .find(|task| !task.prunes && !self.healthy.contains(&label(&task.object)));
                stuck.map_or(Ok(()), |task| {
                    Err(format!(
                        "step {:?} waits for {}",
                        task.step,
                        label(&task.object)
                    ))
                })?;
            }
        }
        Ok(())
    }

    fn tasks(&self, objects: &[Value]) -> Vec<Task> {
        let phase = |object| {
            hook(object).map_or(1, |hook| {
                ["PreSync", "Sync", "PostSync"]
                    .iter()
                    .position(|one| *one == hook)
                    .unwrap() as u8
            })
        };
        let mut tasks: Vec<Task> = objects
            .iter()
            .map(|one| Task {
                step: (phase(one), wave(one)),
                object: one.clone(),
                prunes: false,
            })
            .collect();
        // A Namespace or CRD is pulled forward to its first user.
        for at in 0..tasks.len() {
            let users = tasks
                .iter()
                .filter(|user| homes(&user.object).contains(&label(&tasks[at].object)));
            tasks[at].step = users.map(|user| user.step).fold(tasks[at].step, Ord::min);
        }
        let gone: Vec<&Value> = self
            .live
            .values()
            .filter(|one| !self.wanted.contains(&label(one)) && hook(one).is_none())
            .collect();
        let waves: Vec<i64> = gone
            .iter()
            .map(|one| wave(one))
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect();
        let last = tasks
            .iter()
            .filter(|task| task.step.0 == 1)
            .map(|task| task.step.1)
            .chain(waves.clone())
            .max()
            .unwrap_or(0);
        for object in gone {
            let mirrored = waves[waves.len() - 1 - waves.binary_search(&wave(object)).unwrap()];
            let is_last = annotation(object, "argocd.argoproj.io/sync-options")
                .is_some_and(|all| all.contains("PruneLast=true"));
            tasks.push(Task {
                step: (1, if is_last { last + 1 } else { mirrored }),
                object: object.clone(),
                prunes: true,
            });
        }
        let rank = |task: &Task| {
            KIND_ORDER
                .split(' ')
                .position(|one| one == kind(&task.object))
                .unwrap_or(usize::MAX)
        };
        tasks.sort_by_key(|task| (task.step, rank(task), name(&task.object).to_owned()));
        tasks
    }

    fn apply(&mut self, object: &Value) -> Result<(), String> {
        let plural = format!("{}s", kind(object).to_lowercase());
        let guards = |guard: &&Value| guard["webhooks"][0]["rules"][0]["resources"][0] == plural;
        if let Some(guard) = self
            .live
            .values()
            .filter(guards)
            .find(|guard| !self.answers(strings(guard, &["service", "name"])[0]))
        {
            return Err(format!("{} rejects {}", label(guard), label(object)));
        }
        self.live.insert(label(object), object.clone());
        Ok(())
    }

    fn settle(&mut self) {
        self.healthy.clear();
        while let Some(next) = self
            .live
            .iter()
            .find(|(label, object)| !self.healthy.contains(*label) && self.is_healthy(object))
        {
            self.healthy.insert(next.0.clone());
        }
    }

    fn has(&self, label: String) -> bool {
        self.live.contains_key(&label) || !self.wanted.contains(&label)
    }

    fn is_up(&self, label: String) -> bool {
        self.healthy.contains(&label) || !self.wanted.contains(&label)
    }

    fn answers(&self, service: &str) -> bool {
        let Some(service) = self.live.get(&format!("Service/{service}")) else {
            return false;
        };
        let app = &service["spec"]["selector"]["app"];
        self.healthy
            .iter()
            .any(|one| self.live[one]["spec"]["template"]["metadata"]["labels"]["app"] == *app)
    }

    fn is_healthy(&self, object: &Value) -> bool {
        let spec = &object["spec"];
        let all = |path: &[&str], holds: &dyn Fn(&str) -> bool| {
            strings(spec, path).into_iter().all(holds)
        };
        let operated = self.is_up(format!(
            "Deployment/{}-operator",
            kind(object).to_lowercase()
        ));
        match kind(object) {
            _ if object["metadata"]["labels"]["sick"].is_string() || spec["paused"] == true => {
                false
            }
            "Deployment" | "StatefulSet" | "Job" => {
                let secret = |name: &str| {
                    self.has(format!("Secret/{name}"))
                        && self.is_up(format!("Certificate/{name}"))
                        && self.is_up(format!("Cluster/{}", name.trim_end_matches("-app")))
                };
                let rights = |name: &str| {
                    ["ServiceAccount", "ClusterRole", "ClusterRoleBinding"]
                        .iter()
                        .all(|kind| self.has(format!("{kind}/{name}")))
                };
                all(&["configMapRef", "name"], &|name| self.has(format!("ConfigMap/{name}")))
                    && all(&["secretRef", "name"], &secret)
                    && all(&["claimName"], &|name| self
                        .is_up(format!("PersistentVolumeClaim/{name}")))
                    && all(&["serviceAccountName"], &rights)
                    // An operator patches its own webhook configuration before it is ready.
                    && self.has(format!("ValidatingWebhookConfiguration/{}", name(object)))
            }
            "PersistentVolumeClaim" => {
                self.live.values().any(|user| {
                    runs_pods(user) && strings(user, &["claimName"]).contains(&name(object))
                }) && all(&["storageClassName"], &|name| {
                    self.has(format!("StorageClass/{name}"))
                        && self.is_up("Deployment/volume-operator".to_owned())
                })
            }
            "HorizontalPodAutoscaler" => self.live.contains_key(&format!(
                "{}/{}",
                spec["scaleTargetRef"]["kind"].as_str().unwrap(),
                spec["scaleTargetRef"]["name"].as_str().unwrap()
            )),
            "APIService" => all(&["service", "name"], &|name| self.answers(name)),
            "Certificate" => {
                operated
                    && all(&["issuerRef", "name"], &|name| {
                        self.is_up(format!("Issuer/{name}"))
                    })
            }
            "Service" if spec["type"] == "LoadBalancer" => {
                operated && self.has("Pool/addresses".to_owned())
            }
            "Ingress" | "Cluster" => operated,
            _ => true,
        }
    }
}

fn hook(object: &Value) -> Option<&str> {
    annotation(object, "argocd.argoproj.io/hook")
}

/// The Namespace and the CRD of an object.
pub fn homes(object: &Value) -> [String; 2] {
    let group = object["apiVersion"]
        .as_str()
        .unwrap()
        .split('/')
        .next()
        .unwrap();
    let namespace = object["metadata"]["namespace"].as_str().unwrap_or_default();
    [
        format!("Namespace/{namespace}"),
        format!(
            "CustomResourceDefinition/{}s.{group}",
            kind(object).to_lowercase()
        ),
    ]
}
