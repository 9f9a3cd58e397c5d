//! The API of one collection, whatever its type.

use std::borrow::Cow;

use kube::Api;
use kube::api::{ApiResource, ObjectMeta};
use kube::core::DynamicResourceScope;
use kube::discovery::{self, Scope};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::cluster::status::snapshot::{APPLICATIONS, Collection};
use crate::finding::ObjectKey;
use crate::k8s::kind;

pub struct Source {
    pub api: Api<Raw>,
    pub group: String,
    pub kind: String,
}

impl Source {
    /// `None` if the cluster doesn't serve the type.
    pub async fn find(
        client: kube::Client,
        collection: &Collection,
    ) -> Result<Option<Self>, kube::Error> {
        let id = ObjectKey::in_resource(&collection.resource, "", "");
        let plural = collection.resource.split('.').next().unwrap_or_default();
        let known = |version: &str| {
            let kind = kube::api::GroupVersionKind::gvk(&id.group, version, &id.kind);
            ApiResource::from_gvk_with_plural(&kind, plural)
        };
        let (resource, is_global) = match id.group.as_str() {
            _ if collection.resource == APPLICATIONS => (known("v1alpha1"), false),
            // `autoscaling/v1` has no conditions.
            "autoscaling" => (known("v2"), false),
            _ if !id.is_custom() => (known("v1"), id.has_cluster_scoped_kind()),
            group => {
                let served = match discovery::group(&client, group).await {
                    Ok(group) => group.resources_by_stability(),
                    Err(kube::Error::Discovery(_)) => return Ok(None),
                    Err(error) => return Err(error),
                };
                let mut served = served.into_iter();
                let Some((resource, abilities)) =
                    served.find(|(it, _)| it.plural == plural || kind::plural(&it.kind) == plural)
                else {
                    return Ok(None);
                };
                (resource, abilities.scope == Scope::Cluster)
            }
        };
        let api = match collection.namespace.as_str() {
            namespace if namespace.is_empty() || is_global => Api::all_with(client, &resource),
            namespace => Api::namespaced_with(client, namespace, &resource),
        };
        Ok(Some(Self {
            api,
            group: resource.group,
            kind: resource.kind,
        }))
    }
}

/// An object as it came. Unlike `DynamicObject` it is parsed once, and no field can fail it.
#[derive(Clone, Debug)]
pub struct Raw {
    /// Only what a watch needs to keep its place.
    metadata: ObjectMeta,
    pub json: Value,
}

impl<'de> Deserialize<'de> for Raw {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Value::deserialize(deserializer)?;
        let version = json["metadata"]["resourceVersion"].as_str();
        let metadata = ObjectMeta {
            resource_version: version.map(str::to_owned),
            ..ObjectMeta::default()
        };
        Ok(Self { metadata, json })
    }
}

impl kube::Resource for Raw {
    type DynamicType = ApiResource;
    type Scope = DynamicResourceScope;

    fn kind(resource: &ApiResource) -> Cow<'_, str> {
        Cow::from(&resource.kind)
    }

    fn group(resource: &ApiResource) -> Cow<'_, str> {
        Cow::from(&resource.group)
    }

    fn version(resource: &ApiResource) -> Cow<'_, str> {
        Cow::from(&resource.version)
    }

    fn plural(resource: &ApiResource) -> Cow<'_, str> {
        Cow::from(&resource.plural)
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}
