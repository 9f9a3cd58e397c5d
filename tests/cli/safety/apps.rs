//! Random apps, each with a set of waves under which it syncs.

use fastrand::Rng;
use serde_json::{Value, json};

use super::model::{homes, label};
use crate::support::objects::*;

const POD: &str = "spec.template.spec";

#[derive(Default)]
pub struct App {
    pub objects: Vec<Value>,
    /// Pairs of labels: the first can't be in an earlier wave than the second.
    needs: Vec<(String, String)>,
    /// Objects that never turn healthy.
    pub sick: Vec<String>,
}

impl App {
    fn add(&mut self, object: Value, needs: &[String]) -> String {
        let own = label(&object);
        self.needs.extend(
            needs
                .iter()
                .cloned()
                .chain(homes(&object))
                .map(|need| (own.clone(), need)),
        );
        self.objects.push(object);
        own
    }

    fn tie(&mut self, one: &str, other: &str) {
        self.needs.extend([
            (one.to_owned(), other.to_owned()),
            (other.to_owned(), one.to_owned()),
        ]);
    }

    fn operator(&mut self, of: &str, group: &str, resource: &str) -> String {
        let name = format!("{of}-operator");
        let rules =
            json!([{"apiGroups": [group], "resources": [resource], "verbs": ["create", "update"]}]);
        let binding = object(&format!("ClusterRoleBinding/{name}"))
            .with("roleRef", json!({"kind": "ClusterRole", "name": name}))
            .with(
                "subjects",
                json!([{"kind": "ServiceAccount", "name": name, "namespace": "shop"}]),
            );
        let rights = [
            object(&format!("ServiceAccount/shop/{name}")),
            object(&format!("ClusterRole/{name}")).with("rules", rules),
            binding,
        ];
        let rights = rights.map(|one| self.add(one, &[]));
        self.add(
            object(&format!("Deployment/shop/{name}"))
                .with(&format!("{POD}.serviceAccountName"), name),
            &rights,
        )
    }

    /// A database operator, perhaps with its CRD and a webhook, and one database.
    fn database(&mut self, rng: &mut Rng) -> String {
        let mut needs = Vec::new();
        if rng.bool() {
            let spec = json!({
                "group": "postgresql.cnpg.io",
                "scope": "Namespaced",
                "names": {"kind": "Cluster", "plural": "clusters"},
            });
            self.add(
                object("CustomResourceDefinition/clusters.postgresql.cnpg.io").with("spec", spec),
                &[],
            );
            needs.push(self.operator("cluster", "postgresql.cnpg.io", "clusters/status"));
            if rng.bool() {
                let rule = json!({
                    "apiGroups": ["postgresql.cnpg.io"],
                    "resources": ["clusters"],
                    "operations": ["CREATE"],
                });
                let webhook = json!({
                    "clientConfig": {"service": {"name": "cluster-operator", "namespace": "shop"}},
                    "rules": [rule],
                });
                let service = self.add(object("Service/shop/cluster-operator"), &[]);
                let guard = self.add(
                    object("ValidatingWebhookConfiguration/cluster-operator")
                        .with("webhooks", json!([webhook])),
                    &[service],
                );
                self.tie(&guard, &needs[0]);
            }
        }
        self.add(object("Cluster.postgresql.cnpg.io/shop/a-db"), &needs)
    }

    pub fn random(rng: &mut Rng) -> Self {
        let mut app = Self::default();
        let mut maybe = |make: &dyn Fn(&mut Self, &mut Rng) -> String| {
            (rng.usize(..3) == 0).then(|| make(&mut app, rng))
        };
        maybe(&|app, _| app.add(object("Namespace/shop"), &[]));
        let database = maybe(&Self::database);
        let ingress =
            maybe(&|app, _| app.operator("ingress", "networking.k8s.io", "ingresses/status"));
        let balancer = maybe(&|app, _| {
            let operator = app.operator("service", "", "services/status");
            app.add(object("Pool.example.test/shop/addresses"), &[operator])
        });
        let class = maybe(&|app, _| {
            let operator = app.operator("volume", "", "persistentvolumes");
            app.add(
                object("StorageClass/fast").with("volumeBindingMode", "WaitForFirstConsumer"),
                &[operator],
            )
        });
        for name in (0..rng.usize(2..6)).map(|number| format!("app{number}")) {
            app.workload(rng, &name, [&database, &ingress, &balancer, &class]);
        }
        app
    }

    fn workload(
        &mut self,
        rng: &mut Rng,
        name: &str,
        [database, ingress, balancer, class]: [&Option<String>; 4],
    ) {
        let kind = rng
            .choice(["Deployment", "Deployment", "StatefulSet", "Job", "CronJob"])
            .unwrap();
        let (own, serves) = (format!("{kind}/{name}"), !kind.ends_with("Job"));
        let mut workload = object(&format!("{kind}/shop/{name}"));
        let (mut needs, mut sources, mut volumes) = (Vec::new(), Vec::new(), Vec::new());
        let mut chance = |one_in| rng.usize(..one_in) == 0;
        if chance(2) {
            needs.push(self.add(object(&format!("ConfigMap/shop/{name}-8b4f7c9d2k")), &[]));
            sources.push(json!({"configMapRef": {"name": format!("{name}-8b4f7c9d2k")}}));
        }
        if chance(4) {
            let issuer = self.add(object(&format!("Issuer.cert-manager.io/shop/{name}")), &[]);
            let spec = json!({"secretName": name, "issuerRef": {"name": name}});
            needs.push(self.add(
                object(&format!("Certificate.cert-manager.io/shop/{name}")).with("spec", spec),
                &[issuer],
            ));
            sources.push(json!({"secretRef": {"name": name}}));
        }
        if let Some(database) = database.clone().filter(|_| chance(2)) {
            needs.push(database);
            sources.push(json!({"secretRef": {"name": "a-db-app"}}));
        }
        let shared = self
            .objects
            .iter()
            .map(label)
            .find(|one| one.starts_with("PersistentVolumeClaim/") && !self.sick.contains(one));
        if let Some(claim) = shared.filter(|_| chance(3)) {
            volumes.push(
                json!({"persistentVolumeClaim": {"claimName": claim.split_once('/').unwrap().1}}),
            );
            needs.push(claim);
        } else if chance(2) {
            let claim = object(&format!("PersistentVolumeClaim/shop/{name}-data"))
                .with("spec.storageClassName", "fast");
            let claim = self.add(claim, class.as_slice());
            self.tie(&claim, &own);
            self.sick.extend((kind == "CronJob").then_some(claim));
            volumes.push(json!({"persistentVolumeClaim": {"claimName": format!("{name}-data")}}));
        }
        let pod = if kind == "CronJob" {
            format!("spec.jobTemplate.{POD}")
        } else {
            POD.to_owned()
        };
        workload = workload
            .with(&format!("{pod}.containers"), json!([{"envFrom": sources}]))
            .with(&format!("{pod}.volumes"), volumes);
        if kind == "CronJob" && chance(3) {
            workload = workload.with("metadata.labels.sick", "its last run failed");
            self.sick.push(own.clone());
        }
        if kind == "Deployment" && chance(12) {
            workload = workload.with("spec.paused", true);
            self.sick.push(own.clone());
        }
        self.add(workload, &needs);
        if !serves {
            return;
        }
        let balanced = balancer.is_some() && chance(2);
        let service = object(&format!("Service/shop/{name}")).with(
            "spec.type",
            if balanced {
                "LoadBalancer"
            } else {
                "ClusterIP"
            },
        );
        let service = self.add(
            service,
            &Vec::from_iter(
                balancer
                    .clone()
                    .filter(|_| balanced)
                    .into_iter()
                    .chain([own.clone()]),
            ),
        );
        let backend = json!({"service": {"name": name, "namespace": "shop"}});
        if chance(3) {
            let needs = Vec::from_iter(ingress.clone());
            self.add(
                object(&format!("Ingress/shop/{name}"))
                    .with("spec.defaultBackend", backend.clone()),
                &needs,
            );
        }
        if chance(5) {
            self.add(
                object(&format!("APIService/{name}")).with("spec", backend),
                &[service],
            );
        }
        if chance(3) {
            let mut scaler = object(&format!("HorizontalPodAutoscaler/shop/{name}"))
                .with("spec.scaleTargetRef", json!({"kind": kind, "name": name}));
            if chance(3) {
                scaler = scaler.with("metadata.labels.sick", "there are no metrics");
                self.sick.push(label(&scaler));
            }
            self.add(scaler, &[own]);
        }
    }

    /// Random waves that give each object what it needs, with the sick ones last.
    pub fn waves(&self, rng: &mut Rng) -> Vec<i64> {
        let labels: Vec<String> = self.objects.iter().map(label).collect();
        let mut waves: Vec<i64> = labels
            .iter()
            .map(|one| {
                if self.sick.contains(one) {
                    9
                } else {
                    rng.i64(0..5).min(rng.i64(0..5))
                }
            })
            .collect();
        let at = |label: &String| labels.iter().position(|one| one == label);
        let needs: Vec<(usize, usize)> = self
            .needs
            .iter()
            .filter_map(|(one, other)| at(one).zip(at(other)))
            .collect();
        while let Some(&(one, other)) = needs
            .iter()
            .find(|&&(one, other)| waves[one] < waves[other])
        {
            waves[one] = waves[other];
        }
        waves
    }
}
