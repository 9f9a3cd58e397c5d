//! The updates that the API server will refuse.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::objects::{Action, Change};
use crate::argocd::handling::Apply;
use crate::finding::{Code, Finding, Severity};
use crate::k8s::kind::{CLAIM, JOB, KindRef, RBAC, SERVICE};
use crate::waves::revision::Version;
use crate::yaml::Value;

/// `immutable.yaml` explains the fields.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Field {
    path: String,
    #[serde(default)]
    default: Json,
    #[serde(default)]
    filled: bool,
    #[serde(rename = "if")]
    condition: Option<String>,
}

static TABLE: LazyLock<BTreeMap<KindRef, Vec<Field>>> = LazyLock::new(|| {
    serde_yaml::from_str(include_str!("immutable.yaml")).expect("it is part of the program")
});

/// A finding for each object whose update will fail the sync.
pub fn refused_updates(changes: &[Change]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for change in changes {
        let object = change.object;
        // `Force=true` deletes the object if it must.
        if change.action == Action::Update
            && !object.handling.is_forced
            && let Some(field) = immutable_field(change)
            && let Some(finding) = describe(object, &field)
            && !object.allowed.contains(&finding.code)
        {
            findings.push(
                finding
                    .at(object.span().cloned())
                    .about(object.key.clone(), None),
            );
        }
    }
    findings
}

/// The path of the first changed field that can't be updated.
fn immutable_field(change: &Change) -> Option<String> {
    let key = &change.object.key;
    let (old, new) = (
        change.before?.manifest()?.root(),
        change.object.manifest()?.root(),
    );
    let (_, fields) = TABLE.iter().find(|(kind, _)| key.is(kind))?;
    for field in fields {
        let is_within = |path: &&String| {
            let rest = path.strip_prefix(&field.path);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        if let Some(path) = change.fields.iter().find(is_within)
            && field.is_refused(old, new)
        {
            return Some(path.clone());
        }
    }
    let is_headless = |service: Value| service.text_at("spec.clusterIP") == Some("None");
    if key.is(&SERVICE) && is_headless(new) && !is_headless(old) && !changes_type(old, new) {
        return Some("spec.clusterIP".to_owned());
    }
    None
}

/// A Service that turns into an `ExternalName`, or back, starts afresh.
fn changes_type(old: Value, new: Value) -> bool {
    let is_external = |service: Value| service.text_at("spec.type") == Some("ExternalName");
    is_external(old) != is_external(new)
}

impl Field {
    fn is_refused(&self, old: Value, new: Value) -> bool {
        let is_true = |path: &String| old.at(path).and_then(Value::as_bool) == Some(true);
        if !self.condition.as_ref().is_none_or(is_true) || changes_type(old, new) {
            return false;
        }
        let (before, after) = (self.value(old), self.value(new));
        // The API server keeps the address of a Service that no longer gives it.
        let is_kept = self.path == "spec.clusterIP" && after.is_null();
        before != after && !(self.filled && before.is_null()) && !is_kept
    }

    /// Its value as the API server stores it, as far as that matters here.
    fn value(&self, object: Value) -> Json {
        let mut value = object
            .at(&self.path)
            .map(Value::to_json)
            .unwrap_or_default();
        if self.path == "spec.volumeClaimTemplates" {
            for claim in value.as_array_mut().into_iter().flatten() {
                without_claim_defaults(claim);
            }
        }
        remove_empty(&mut value);
        if is_empty(&value) {
            self.default.clone()
        } else {
            value
        }
    }
}

/// People add these to a template so that Argo CD shows no difference.
fn without_claim_defaults(claim: &mut Json) {
    let Json::Object(fields) = claim else { return };
    fields.retain(|key, _| key == "metadata" || key == "spec");
    if let Some(Json::Object(spec)) = fields.get_mut("spec") {
        spec.retain(|key, value| !(key == "volumeMode" && *value == json!("Filesystem")));
    }
}

/// Go reads an empty mapping or list as an absent one.
fn remove_empty(value: &mut Json) {
    match value {
        Json::Object(map) => {
            map.values_mut().for_each(remove_empty);
            map.retain(|_, value| !is_empty(value));
        }
        Json::Array(items) => items.iter_mut().for_each(remove_empty),
        _ => {}
    }
}

fn is_empty(value: &Json) -> bool {
    value.is_null() || *value == json!({}) || *value == json!([])
}

fn describe(object: &Version, field: &str) -> Option<Finding> {
    let title = &object.title;
    let finding = if object.key.is(&JOB) {
        of_job(object, field)?
    } else if object.key.group == RBAC && object.handling.apply == Apply::ClientSide {
        // Argo CD first runs `kubectl auth reconcile`, but not for server-side apply or a replace.
        let message =
            format!("{title} changes in `{field}`, so Argo CD deletes it and creates it again");
        Finding::new(Severity::Note, Code::ImmutableField, message)
            .note("with `ServerSideApply=true` or `Replace=true` the sync would fail instead")
    } else {
        let message =
            format!("{title} changes in `{field}`, which the API server refuses to update");
        let help = if object.key.is(&CLAIM) {
            "make a claim with another name, and move the data there"
        } else {
            "give it another name, or `Force=true,Replace=true` in its sync options to recreate it"
        };
        Finding::warning(Code::ImmutableField, message)
            .note("the sync fails while the old object exists")
            .help(help)
    };
    Some(finding)
}

/// `Replace=true` on a Job has its own warning, and parts of a suspended one's template may change.
fn of_job(job: &Version, field: &str) -> Option<Finding> {
    let suspend = job.manifest()?.root().at("spec.suspend");
    if job.handling.apply == Apply::Replace || suspend.and_then(Value::as_bool) == Some(true) {
        return None;
    }
    let title = &job.title;
    let message =
        format!("{title} changes in `{field}`, so the sync fails while the old Job exists");
    let finding = Finding::warning(Code::ImmutableJob, message)
        .note("the API server refuses to change what a Job runs")
        .help(
            "give it `argocd-dag/rerun-on: change`, which gives it a new name whenever it changes",
        )
        .help("or write `Force=true,Replace=true` in its sync options to run it on every sync");
    Some(finding)
}
