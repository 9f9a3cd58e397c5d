//! Stands in for cert-manager, a Crossplane provider and Argo Rollouts. A resource is ready only
//! when what it names is there and ready; Argo CD's own health checks read the result.

use std::sync::Once;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;

use serde_json::{Value, json};

use super::{App, cluster};
use crate::cluster::api::{has_condition, items, named, path};
use crate::cluster::objects::crd;
use crate::cluster::wait::TICK;
use crate::support::name;
use crate::support::objects::{Build, object};

pub const ISSUER: &str = "Issuer.cert-manager.io";
pub const CERTIFICATE: &str = "Certificate.cert-manager.io";
pub const PROVIDER_CONFIG: &str = "ProviderConfig.gcp.m.upbound.io";
pub const BUCKET: &str = "Bucket.storage.gcp.m.upbound.io";
pub const TEMPLATE: &str = "AnalysisTemplate.argoproj.io";
pub const ROLLOUT: &str = "Rollout.argoproj.io";

/// From a namespace and one of its objects to that object's status.
type Reconcile = fn(&str, &Value) -> Value;

const CONTROLLERS: [(&str, Reconcile); 4] = [
    (ISSUER, issuer),
    (CERTIFICATE, certificate),
    (BUCKET, bucket),
    (ROLLOUT, rollout),
];

/// They look after one namespace until this is dropped.
pub struct Operators {
    _running: Sender<()>,
}

impl Operators {
    pub fn start(app: &App) -> Self {
        static INSTALL: Once = Once::new();
        INSTALL.call_once(install_crds);
        let namespace = app.name.clone();
        let (running, stopped) = mpsc::channel();
        thread::spawn(move || {
            while stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                reconcile_all(&namespace);
            }
        });
        Self { _running: running }
    }
}

fn install_crds() {
    for kind in [
        ISSUER,
        CERTIFICATE,
        PROVIDER_CONFIG,
        BUCKET,
        TEMPLATE,
        ROLLOUT,
    ] {
        let sample = named(&format!("{kind}/any"));
        let api_version = sample["apiVersion"].as_str().unwrap();
        let (group, version) = api_version.split_once('/').unwrap();
        let mut definition = crd(sample["kind"].as_str().unwrap(), group, version);
        if kind == BUCKET {
            // Argo CD calls one with no status Healthy, so the result would rest on who is first.
            let status = json!({
                "type": "object",
                "x-kubernetes-preserve-unknown-fields": true,
                "default": {"atProvider": {}},
            });
            let schema = &mut definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
            schema["properties"]["status"] = status;
        }
        cluster().api.install(&definition);
    }
}

fn reconcile_all(namespace: &str) {
    let api = &cluster().api;
    for (kind, reconcile) in CONTROLLERS {
        for resource in api.list(&format!("{kind}/{namespace}/*")) {
            let status = reconcile(namespace, &resource);
            if status != resource["status"] {
                let patch = json!({"status": status});
                api.request("PATCH", &path(&resource), Some(&patch))
                    .unwrap();
            }
        }
    }
}

fn find(kind: &str, namespace: &str, name: &Value) -> Option<Value> {
    let name = name.as_str().unwrap();
    cluster().api.find(&format!("{kind}/{namespace}/{name}"))
}

fn condition(name: &str, holds: bool, message: &str) -> Value {
    json!({"type": name, "status": if holds { "True" } else { "False" }, "message": message})
}

fn issuer(namespace: &str, issuer: &Value) -> Value {
    let secret = &issuer["spec"]["ca"]["secretName"];
    if secret.is_string() && find("Secret", namespace, secret).is_none() {
        let message = format!("the CA's Secret of {} is missing", name(issuer));
        return json!({"conditions": [condition("Ready", false, &message)]});
    }
    json!({"conditions": [condition("Ready", true, "it can sign")]})
}

fn certificate(namespace: &str, certificate: &Value) -> Value {
    let spec = &certificate["spec"];
    let issuer = find(ISSUER, namespace, &spec["issuerRef"]["name"]);
    if !issuer.is_some_and(|issuer| has_condition(&issuer, "Ready")) {
        let issuing = condition("Issuing", true, "its issuer is not ready");
        return json!({"conditions": [issuing, condition("Ready", false, "it has no Secret")]});
    }
    if find("Secret", namespace, &spec["secretName"]).is_none() {
        let secret = object(&format!("Secret/{namespace}/any"));
        cluster()
            .api
            .create(&secret.with("metadata.name", spec["secretName"].clone()));
    }
    json!({"conditions": [condition("Ready", true, "it is issued")]})
}

fn bucket(namespace: &str, bucket: &Value) -> Value {
    let config = &bucket["spec"]["providerConfigRef"]["name"];
    let conditions = match find(PROVIDER_CONFIG, namespace, config) {
        Some(_) => json!([condition("Synced", true, ""), condition("Ready", true, "")]),
        None => json!([condition("Synced", false, "its ProviderConfig is missing")]),
    };
    json!({"atProvider": {}, "conditions": conditions})
}

fn rollout(namespace: &str, rollout: &Value) -> Value {
    for step in items(&rollout["spec"]["strategy"]["canary"]["steps"]) {
        for template in items(&step["analysis"]["templates"]) {
            if find(TEMPLATE, namespace, &template["templateName"]).is_none() {
                return json!({"phase": "Degraded", "message": "its AnalysisTemplate is missing"});
            }
        }
    }
    json!({"phase": "Healthy", "message": ""})
}
