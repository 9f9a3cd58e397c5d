//! Pod specs, wherever they sit, with the objects that they name and the claims that they make.

use std::sync::LazyLock;

use serde::Deserialize;

use super::kind::{CLAIM, KindRef, POD, SERVICE_ACCOUNT};
use super::manifest::Object;
use crate::yaml::Value;

/// Where a pod template may sit. It is found by its shape, so it may be in a custom resource.
const TEMPLATE_PATHS: [&str; 4] = [
    "spec.template",
    "spec.jobTemplate.spec.template",
    "spec.jobTargetRef.template",
    "spec.podTemplate",
];

/// What the pods of one object are like.
#[derive(Clone, Debug)]
pub struct PodSpec {
    /// The path of the mapping that holds the pod's `metadata` and `spec`. `None` in a Pod itself.
    template_path: Option<&'static str>,
    /// Whether applying the object starts a pod.
    pub starts: bool,
    /// Whether its pods keep running, so that they can stand behind a Service or be a controller.
    pub serves: bool,
    pub service_account: String,
    /// Sorted, with each object once.
    pub uses: Vec<Use>,
}

/// An object that a pod spec names.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Use {
    pub kind: KindRef,
    pub name: String,
    pub optional: bool,
}

impl PodSpec {
    pub fn read(object: &Object) -> Option<Self> {
        let root = object.root();
        let kind = object.kind();
        let (template_path, template) = if POD.matches(object.group(), kind) {
            (None, root)
        } else {
            find_template(root).map(|(path, template)| (Some(path), template))?
        };
        let service_account = template
            .text_at("spec.serviceAccountName")
            .or_else(|| template.text_at("spec.serviceAccount"))
            .unwrap_or("default");
        let ends = matches!(
            template.text_at("spec.restartPolicy"),
            Some("Never" | "OnFailure")
        );
        Some(Self {
            template_path,
            starts: root.get("spec").is_some_and(starts_at_once),
            serves: !kind.ends_with("Job") && !ends,
            service_account: service_account.to_owned(),
            uses: read_uses(template, service_account, &claim_template_names(root)),
        })
    }

    /// The mapping with the pod's `metadata` and `spec`, in the object that this was read from.
    pub fn template<'a>(&self, object: &'a Object) -> Value<'a> {
        let root = object.root();
        self.template_path
            .and_then(|path| root.at(path))
            .unwrap_or(root)
    }
}

fn find_template(root: Value<'_>) -> Option<(&'static str, Value<'_>)> {
    for path in TEMPLATE_PATHS {
        if let Some(template) = root.at(path)
            && template.at("spec.containers").is_some()
        {
            return Some((path, template));
        }
    }
    None
}

fn starts_at_once(spec: Value) -> bool {
    let is_set = |key| spec.get(key).and_then(Value::as_bool) == Some(true);
    let starts_later = spec.get("jobTemplate").is_some() || spec.get("jobTargetRef").is_some();
    let has_no_replicas = spec.get("replicas").and_then(Value::as_i64) == Some(0);
    !starts_later && !has_no_replicas && !is_set("suspend") && !is_set("paused")
}

/// A row of `pod.yaml`: the ways in which a pod spec names objects of one kind.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Row {
    kind: KindRef,
    /// Paths from the pod spec; in one that starts with `container.`, from each container.
    fields: Vec<String>,
}

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
    serde_yaml::from_str(include_str!("pod.yaml")).expect("pod.yaml is part of the program")
});

fn claim_template_names(root: Value<'_>) -> Vec<&str> {
    let names = root.all("spec.volumeClaimTemplates.metadata.name");
    names.into_iter().filter_map(Value::text).collect()
}

/// A claim template takes the place of the pod's volume of the same name.
fn read_uses(template: Value, service_account: &str, replaced_volumes: &[&str]) -> Vec<Use> {
    let spec = template.all("spec");
    let mut volumes = template.all("spec.volumes");
    volumes.retain(|it| {
        it.text_at("name")
            .is_none_or(|name| !replaced_volumes.contains(&name))
    });
    let containers = [
        template.all("spec.containers"),
        template.all("spec.initContainers"),
    ]
    .concat();
    let mut uses = vec![Use {
        kind: SERVICE_ACCOUNT,
        name: service_account.to_owned(),
        optional: false,
    }];
    for row in ROWS.iter() {
        for field in &row.fields {
            let (starts, path) = match field.split_once('.') {
                Some(("container", path)) => (&containers, path),
                Some(("volumes", path)) => (&volumes, path),
                _ => (&spec, field.as_str()),
            };
            // `optional` stands beside the name.
            let (parent_path, key) = path.rsplit_once('.').unwrap_or(("", path));
            for parent in starts.iter().flat_map(|start| start.all(parent_path)) {
                let Some(name) = parent.text_at(key) else {
                    continue;
                };
                let optional = parent.get("optional").and_then(Value::as_bool) == Some(true);
                uses.push(Use {
                    kind: row.kind.clone(),
                    name: name.to_owned(),
                    optional,
                });
            }
        }
    }
    // A required use sorts ahead of an optional one of the same object, and so is the one kept.
    uses.sort();
    uses.dedup_by(|later, first| later.kind == first.kind && later.name == first.name);
    uses
}

/// The StorageClass that the spec of a claim asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClassName {
    Named(String),
    Default,
}

#[derive(Clone, Debug, Default)]
pub struct Volumes {
    /// The names of its `volumeClaimTemplates`.
    pub template_names: Vec<String>,
    /// For a claim its class; for a workload, those of its claim templates and ephemeral volumes.
    pub classes: Vec<ClassName>,
    /// Whether it is a claim that names its PersistentVolume.
    pub is_prebound: bool,
}

impl Volumes {
    pub fn read(object: &Object, pod: Option<&PodSpec>) -> Self {
        let root = object.root();
        let is_claim = CLAIM.matches(object.group(), object.kind());
        let mut specs = root.all(if is_claim {
            "spec"
        } else {
            "spec.volumeClaimTemplates.spec"
        });
        if let Some(pod) = pod {
            let template = pod.template(object);
            specs.extend(template.all("spec.volumes.ephemeral.volumeClaimTemplate.spec"));
        }
        let names = claim_template_names(root).into_iter();
        Self {
            template_names: names.map(str::to_owned).collect(),
            classes: specs.into_iter().map(class_name).collect(),
            is_prebound: is_claim && root.text_at("spec.volumeName").is_some(),
        }
    }
}

fn class_name(spec: Value) -> ClassName {
    match spec.get("storageClassName").and_then(Value::as_str) {
        Some(name) => ClassName::Named(name.to_owned()),
        None => ClassName::Default,
    }
}
