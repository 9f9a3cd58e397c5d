//! Pod specs, wherever they sit, and the objects that they name.

use std::sync::LazyLock;

use serde::Deserialize;

use super::{App, Id, Resource};
use crate::yaml::Value;

/// The mapping that holds a pod's `metadata` and `spec`. It is found by its shape, so it may be in a custom resource.
pub fn template(resource: &Resource) -> Option<Value<'_>> {
    const PLACES: [&str; 4] = [
        "template",
        "jobTemplate.spec.template",
        "jobTargetRef.template",
        "podTemplate",
    ];
    let root = resource.object.root();
    if resource.is("", "Pod") {
        return Some(root);
    }
    let spec = root.get("spec")?;
    PLACES
        .iter()
        .filter_map(|path| spec.at(path))
        .find(|template| template.at("spec.containers").is_some())
}

/// Whether applying it starts a pod.
pub fn starts_pods(resource: &Resource) -> bool {
    let Some(spec) = resource.object.root().get("spec") else {
        return false;
    };
    let is_set = |key| spec.get(key).and_then(Value::as_bool) == Some(true);
    let later = ["jobTemplate", "jobTargetRef"]
        .iter()
        .any(|key| spec.get(key).is_some());
    let none = spec.get("replicas").and_then(Value::as_i64) == Some(0);
    template(resource).is_some() && !later && !none && !is_set("suspend") && !is_set("paused")
}

/// Whether its pods keep running, so that they can stand behind a Service or be a controller.
pub fn serves(resource: &Resource) -> bool {
    let ends = |template: Value| {
        matches!(
            template.text_at("spec.restartPolicy"),
            Some("Never" | "OnFailure")
        )
    };
    !resource.kind.ends_with("Job") && template(resource).is_some_and(|template| !ends(template))
}

pub fn service_account(template: Value<'_>) -> &str {
    template
        .text_at("spec.serviceAccountName")
        .or_else(|| template.text_at("spec.serviceAccount"))
        .unwrap_or("default")
}

/// One way in which a pod spec names an object.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Field {
    #[serde(default)]
    group: String,
    kind: String,
    /// Paths from the pod spec; in one that starts with `container.`, from each container.
    fields: Vec<String>,
}

static FIELDS: LazyLock<Vec<Field>> = LazyLock::new(|| {
    serde_yaml::from_str(include_str!("pod.yaml")).expect("pod.yaml is part of the program")
});

/// An object that a pod spec names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Use<'a> {
    pub group: &'static str,
    pub kind: &'static str,
    pub name: &'a str,
    pub optional: bool,
}

pub fn uses(resource: &Resource) -> Vec<Use<'_>> {
    let Some(template) = template(resource) else {
        return Vec::new();
    };
    let spec = template.all("spec");
    let containers = [
        template.all("spec.containers"),
        template.all("spec.initContainers"),
    ]
    .concat();
    let mut uses = vec![Use {
        group: "",
        kind: "ServiceAccount",
        name: service_account(template),
        optional: false,
    }];
    for (row, field) in FIELDS
        .iter()
        .flat_map(|row| row.fields.iter().map(move |field| (row, field)))
    {
        let (from, path) = field
            .strip_prefix("container.")
            .map_or((&spec, field.as_str()), |path| (&containers, path));
        let (holders, key) = path.rsplit_once('.').unwrap_or(("", path));
        for holder in from.iter().flat_map(|value| value.all(holders)) {
            let optional = holder.get("optional").and_then(Value::as_bool) == Some(true);
            uses.extend(holder.text_at(key).map(|name| Use {
                group: &row.group,
                kind: &row.kind,
                name,
                optional,
            }));
        }
    }
    uses.sort();
    uses.dedup_by_key(|used| (used.kind, used.name));
    uses
}

/// The claims of this app that an object's pods mount. A StatefulSet also takes over one named for its template.
pub fn claims(app: &App, id: Id) -> Vec<Id> {
    let resource = &app[id];
    let mounted = template(resource)
        .map(|template| template.all("spec.volumes.persistentVolumeClaim.claimName"));
    let names = mounted.into_iter().flatten().filter_map(Value::text);
    let mut claims: Vec<Id> = names
        .filter_map(|name| app.find("", "PersistentVolumeClaim", resource.scope(), name))
        .collect();
    for name in resource
        .object
        .root()
        .all("spec.volumeClaimTemplates.metadata.name")
        .into_iter()
        .filter_map(Value::text)
    {
        let prefix = format!("{name}-{}-", resource.name);
        let near = app
            .index
            .within(resource.namespace.as_deref(), &prefix)
            .take_while(|one| one.name.starts_with(&prefix));
        let numbered = near
            .filter(|one| one.name[prefix.len()..].parse::<u32>().is_ok())
            .map(|one| one.id);
        claims.extend(numbered.filter(|&claim| app[claim].is("", "PersistentVolumeClaim")));
    }
    claims.sort_unstable();
    claims.dedup();
    claims
}
