//! Any object but an Application. Nothing of its data or of its containers' settings is kept.

use std::time::SystemTime;

use serde_json::Value;

use super::awaited::Awaited;
use super::fields::{owned, time};
use super::health;
use super::symptom::{Health, Stage, Symptom};
use super::timing::Timing;
use crate::declare::generated::GENERATED;
use crate::finding::ObjectKey;
use crate::k8s::json::{items, text};

/// The labels in which a Deployment and a Rollout put the end of a ReplicaSet's name.
const TEMPLATE_HASHES: [(&str, &str); 2] = [
    ("pod-template-hash", "Deployment"),
    ("rollouts-pod-template-hash", "Rollout"),
];

#[derive(Clone, Debug)]
pub struct Object {
    pub id: ObjectKey,
    pub uid: String,
    /// When it was created. For an Event, when it last happened.
    pub created: Option<SystemTime>,
    /// Its controlling owner. For an Event, the object that it is about.
    pub owner: Option<Owner>,
    pub health: Health,
    pub is_deleting: bool,
    /// It is a pod that has ended badly, and won't start again.
    pub has_failed: bool,
    pub awaited: Option<Awaited>,
    pub timing: Timing,
    /// What the manifests call it, if its name is generated.
    pub stem: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Owner {
    pub kind: String,
    pub name: String,
    /// Empty where it is not known.
    pub uid: String,
    /// The ReplicaSet that stands between them, if one does.
    pub replica_set: String,
}

impl Object {
    /// The items of a list have no type of their own, so the caller gives it.
    pub(super) fn read(group: &str, kind: &str, object: &Value) -> Self {
        let metadata = &object["metadata"];
        let id = ObjectKey::new(
            group,
            kind,
            text(&metadata["namespace"]),
            text(&metadata["name"]),
        );
        let mut read = Self {
            uid: owned(&metadata["uid"]),
            created: time(&metadata["creationTimestamp"]),
            owner: owner(metadata),
            health: health::judge(&id, object),
            is_deleting: metadata["deletionTimestamp"].is_string(),
            has_failed: kind == "Pod" && object["status"]["phase"] == "Failed",
            awaited: None,
            timing: Timing::read(&id, object),
            stem: stem(metadata),
            id,
        };
        match (group, kind) {
            ("batch", "Job") => read.awaited = Awaited::read(&object["spec"]["template"]["spec"]),
            ("", "Pod") => read.awaited = Awaited::read(&object["spec"]),
            ("", "Event") => read.fill_in_event(object),
            _ => {}
        }
        read
    }

    fn fill_in_event(&mut self, event: &Value) {
        self.owner = Some(Owner::read(&event["involvedObject"]));
        let last = time(&event["lastTimestamp"]).or(time(&event["series"]["lastObservedTime"]));
        self.created = last.or(self.created);
        if event["type"] == "Warning" {
            self.health = Health::Unhealthy(Symptom::read(Stage::Fault, event, "Warning"));
        }
    }

    pub fn symptom(&self) -> Option<&Symptom> {
        match &self.health {
            Health::Unhealthy(symptom) => Some(symptom),
            Health::Healthy | Health::Unknown(_) => None,
        }
    }
}

impl Owner {
    fn read(reference: &Value) -> Self {
        Self {
            kind: owned(&reference["kind"]),
            name: owned(&reference["name"]),
            uid: owned(&reference["uid"]),
            replica_set: String::new(),
        }
    }
}

/// A pod's labels lead past its ReplicaSet, so that none need be read.
fn owner(metadata: &Value) -> Option<Owner> {
    let references = items(&metadata["ownerReferences"]);
    let controller = references.iter().find(|it| it["controller"] == true);
    let direct = Owner::read(controller.or(references.first())?);
    for (label, kind) in TEMPLATE_HASHES {
        let suffix = format!("-{}", text(&metadata["labels"][label]));
        if direct.kind == "ReplicaSet"
            && let Some(name) = direct.name.strip_suffix(&suffix)
        {
            return Some(Owner {
                kind: kind.to_owned(),
                name: name.to_owned(),
                uid: String::new(),
                replica_set: direct.name.clone(),
            });
        }
    }
    Some(direct)
}

fn stem(metadata: &Value) -> Option<String> {
    let former = text(&metadata["annotations"][GENERATED]).strip_prefix("name=");
    let stem = former.or(metadata["generateName"].as_str())?;
    Some(stem.trim_end_matches(['-', '.']).to_owned())
}
