//! Where an app's manifests come from, and whether its status describes its spec.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};

use crate::k8s::json::{items, text};

/// One source, with the revision that Argo CD last found there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub revision: String,
    pub target: String,
    pub repository: String,
    pub chart: String,
}

/// The sources of a spec, or of the copy of it in `status.sync.comparedTo`.
pub fn written(spec: &Value) -> Vec<Value> {
    let hydrator = &spec["sourceHydrator"];
    if hydrator.is_object() {
        let source = &hydrator["syncSource"];
        let repository = match text(&source["repoURL"]) {
            "" => text(&hydrator["drySource"]["repoURL"]),
            own => own,
        };
        let (path, branch) = (text(&source["path"]), text(&source["targetBranch"]));
        return vec![json!({"repoURL": repository, "path": path, "targetRevision": branch})];
    }
    match items(&spec["sources"]) {
        [] => vec![spec["source"].clone()],
        several => several.to_vec(),
    }
}

/// Whether Argo CD uses `sources` and `revisions` for the app, which it does for a list of one too.
pub fn is_list(spec: &Value) -> bool {
    !spec["sourceHydrator"].is_object() && !items(&spec["sources"]).is_empty()
}

/// The `revision` or the `revisions` of a status, an operation or its result.
pub fn revisions<'a>(spec: &Value, holder: &'a Value) -> Vec<&'a str> {
    if is_list(spec) {
        return items(&holder["revisions"]).iter().map(text).collect();
    }
    vec![text(&holder["revision"])]
}

pub fn resolved(spec: &Value, sync: &Value) -> Vec<Source> {
    let revisions = revisions(spec, sync);
    let mut sources = Vec::new();
    for (position, source) in written(spec).iter().enumerate() {
        let target = match text(&source["targetRevision"]) {
            "" => "HEAD",
            target => target,
        };
        let repository = text(&source["repoURL"])
            .trim_end_matches('/')
            .trim_end_matches(".git");
        sources.push(Source {
            revision: revisions
                .get(position)
                .copied()
                .unwrap_or_default()
                .to_owned(),
            target: target.to_owned(),
            repository: repository.to_owned(),
            chart: text(&source["chart"]).to_owned(),
        });
    }
    sources
}

/// The same for a spec and for Argo CD's copy of it.
pub fn fingerprint(spec: &Value) -> u64 {
    let compared = json!({
        "sources": written(spec),
        "destination": spec["destination"],
        "ignoreDifferences": spec["ignoreDifferences"],
    });
    digest(&compared, false).unwrap_or_default()
}

/// `None` for what Go leaves out of the copy. Among a chart's own values, `false` and `""` stay.
fn digest(value: &Value, in_values: bool) -> Option<u64> {
    let mut hasher = DefaultHasher::new();
    match value {
        Value::Null => return None,
        Value::Bool(false) if !in_values => return None,
        Value::String(text) if text.is_empty() && !in_values => return None,
        Value::Array(list) if list.is_empty() && !in_values => return None,
        Value::Array(list) => {
            for item in list {
                digest(item, in_values).hash(&mut hasher);
            }
        }
        Value::Object(map) => {
            let mut entries = Vec::new();
            for (key, value) in map {
                if let Some(digest) = digest(value, in_values || key == "valuesObject") {
                    entries.push((key, digest));
                }
            }
            if entries.is_empty() {
                return None;
            }
            entries.sort_unstable();
            entries.hash(&mut hasher);
        }
        scalar => scalar.to_string().hash(&mut hasher),
    }
    Some(hasher.finish())
}
