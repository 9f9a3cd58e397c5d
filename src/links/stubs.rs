//! Writes Applications as the manifests of one app, so that the plugin's code can read them.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::key::AppKey;
use super::profile::Linkable;
use crate::app::{self, App};
use crate::argocd::kinds::{APPLICATION, APPLICATION_SET};
use crate::k8s::json;
use crate::k8s::manifest::{Input, InputKind, Manifests};

/// The apps with nothing but their names, labels and declarations, and the sets that they are of.
pub fn read(apps: &[Linkable]) -> App {
    let mut text = String::new();
    let mut sets = BTreeSet::new();
    for Linkable { key, profile } in apps {
        push(
            &mut text,
            APPLICATION.kind(),
            key,
            &profile.labels,
            &profile.annotations,
        );
        if let Some(set) = &profile.set {
            sets.insert(AppKey::new(&key.namespace, set));
        }
    }
    for set in sets {
        push(&mut text, APPLICATION_SET.kind(), &set, &[], &[]);
    }
    let input = Input {
        name: "cluster".to_owned(),
        bytes: text.into(),
        kind: InputKind::Stream,
    };
    let mut findings = Vec::new();
    let objects = Manifests::default().read(vec![input], &mut findings);
    for finding in findings {
        tracing::error!(
            "Applications that can't be read stay held: {}",
            finding.message
        );
    }
    app::unordered(objects)
}

type Pairs = [(String, String)];

fn push(text: &mut String, kind: &str, key: &AppKey, labels: &Pairs, annotations: &Pairs) {
    let map = |pairs: &Pairs| -> Map<String, Value> {
        pairs
            .iter()
            .map(|(key, value)| (key.clone(), value.as_str().into()))
            .collect()
    };
    let metadata = json!({
        "namespace": key.namespace,
        "name": key.name,
        "labels": map(labels),
        "annotations": map(annotations),
    });
    let object = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": kind, "metadata": metadata});
    text.push_str(&json::to_yaml(&object));
    text.push_str("\n---\n");
}
