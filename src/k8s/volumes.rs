//! The claims that an object is or makes.

use super::manifest::Object;
use super::pod::PodSpec;
use super::well_known::CLAIM;
use crate::yaml::Value;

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
        let names = root.all("spec.volumeClaimTemplates.metadata.name");
        Self {
            template_names: names
                .into_iter()
                .filter_map(Value::text)
                .map(str::to_owned)
                .collect(),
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
