//! A connection through the Kubernetes API, with the user's kubeconfig.

use std::borrow::Cow;
use std::future::ready;
use std::sync::Arc;
use std::time::SystemTime;

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use k8s_openapi::api::authentication::v1::SelfSubjectReview;
use kube::Api;
use kube::api::{ApiResource, ObjectMeta, PostParams};
use kube::core::DynamicResourceScope;
use kube::discovery::{self, Scope};
use kube::runtime::watcher::{self, Event, watcher};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::client::Client;
use super::collection::{APPLICATIONS, Collection, EVENTS, PROJECTS};
use super::exchange::{CONNECT_TIMEOUT, Failure, Received, SyncRequest, Update, Updates, in_time};
use super::kubeconfig::{self, Access};
use super::live_app::manual_sync;
use super::login::with_causes;
use crate::argocd::application::{Application, REFRESH};
use crate::finding::ObjectKey;
use crate::k8s::kind;

/// The same page size as kubectl's. Each page is a round trip, and somebody is waiting.
const PAGE_SIZE: u32 = 500;

#[derive(Clone)]
pub struct Kubernetes {
    client: kube::Client,
    pub(super) address: String,
    /// The namespace of the kubeconfig's context.
    pub(super) namespace: String,
    username: Arc<OnceCell<String>>,
}

impl Kubernetes {
    pub fn connect(mut access: Access) -> Result<Self, kubeconfig::Error> {
        access.set_connect_timeout(CONNECT_TIMEOUT);
        Ok(Self {
            address: access.server().trim_end_matches('/').to_owned(),
            namespace: access.namespace().to_owned(),
            client: access.connect()?,
            username: Arc::default(),
        })
    }

    /// The watch starts only if the stream is read past its list.
    pub(super) fn read(&self, collection: &Collection) -> Updates {
        let (client, collection) = (self.client.clone(), collection.clone());
        let watch = async move {
            let source = Source::find(client, &collection).await?;
            Ok::<_, Failure>(source.watch(collection))
        };
        stream::once(watch).try_flatten().boxed()
    }

    pub(super) async fn may_sync(&self, app: &Application) -> Result<bool, Failure> {
        let (client, key) = (Client::new(self.client.clone()), app.key());
        in_time(client.has_right(&key.namespace, &key.name, "patch")).await
    }

    pub(super) async fn refresh(&self, app: &Application) -> Result<u64, Failure> {
        let mut patch = json!({"metadata": {"annotations": {REFRESH: "normal"}}});
        // The same annotation again would be no write. Argo CD no longer uses this field.
        if app.is_refreshing() {
            let now = humantime::format_rfc3339_seconds(SystemTime::now());
            patch = json!({"status": {"observedAt": now.to_string()}});
        }
        self.patch(app, &patch).await
    }

    pub(super) async fn start_sync(&self, request: &SyncRequest) -> Result<u64, Failure> {
        let username = self.username.get_or_try_init(|| self.who_am_i()).await?;
        let patch = json!({
            "metadata": {"resourceVersion": request.app.metadata.resource_version},
            "operation": manual_sync(request, username),
            // Otherwise the list of resources of an earlier selective sync would apply to this one.
            "status": {"operationState": null},
        });
        self.patch(&request.app, &patch).await
    }

    async fn patch(&self, app: &Application, patch: &Value) -> Result<u64, Failure> {
        let client = Client::new(self.client.clone());
        match in_time(client.merge(app.key(), patch)).await {
            Ok(version) => Ok(version.parse().unwrap_or_default()),
            Err(Failure::NoType) => Err(Failure::Outdated),
            Err(failure) => Err(failure),
        }
    }

    async fn who_am_i(&self) -> Result<String, Failure> {
        let api = Api::all(self.client.clone());
        let (params, question) = (PostParams::default(), SelfSubjectReview::default());
        match in_time(api.create(&params, &question)).await {
            Ok(answer) => {
                let user = answer.status.and_then(|status| status.user_info?.username);
                Ok(user.unwrap_or_default())
            }
            // Kubernetes can be asked from 1.28 on, and a proxy may not let the question through.
            Err(Failure::NoType | Failure::Forbidden(_)) => Ok("unknown".to_owned()),
            Err(failure) => Err(failure),
        }
    }
}

impl From<kube::Error> for Failure {
    fn from(error: kube::Error) -> Self {
        const REJECTED: &str =
            "the cluster doesn't accept the kubeconfig's credentials; log in again";
        match error {
            kube::Error::Api(status) => match status.code {
                401 => Self::Unauthorized(REJECTED.to_owned()),
                403 => Self::Forbidden(status.message),
                404 => Self::NoType,
                409 => Self::Outdated,
                400 | 422 => Self::Refused(status.message),
                _ => Self::Other(status.message),
            },
            other => Self::Other(with_causes(&other)),
        }
    }
}

/// Where the API server has a collection.
struct Source {
    api: Api<Raw>,
    group: String,
    kind: String,
}

impl Source {
    async fn find(client: kube::Client, collection: &Collection) -> Result<Self, Failure> {
        let id = ObjectKey::in_resource(&collection.resource, "", "");
        let plural = collection.resource.split('.').next().unwrap_or_default();
        let known = |version: &str| {
            let kind = kube::api::GroupVersionKind::gvk(&id.group, version, &id.kind);
            ApiResource::from_gvk_with_plural(&kind, plural)
        };
        let (resource, is_global) = match id.group.as_str() {
            _ if [APPLICATIONS, PROJECTS].contains(&collection.resource.as_str()) => {
                (known("v1alpha1"), false)
            }
            // `autoscaling/v1` has no conditions.
            "autoscaling" => (known("v2"), false),
            _ if !id.is_custom() => (known("v1"), id.has_cluster_scoped_kind()),
            group => {
                let served = match discovery::group(&client, group).await {
                    Ok(group) => group.resources_by_stability(),
                    Err(kube::Error::Discovery(_)) => return Err(Failure::NoType),
                    Err(error) => return Err(error.into()),
                };
                let mut served = served.into_iter();
                let Some((resource, abilities)) =
                    served.find(|(it, _)| it.plural == plural || kind::plural(&it.kind) == plural)
                else {
                    return Err(Failure::NoType);
                };
                (resource, abilities.scope == Scope::Cluster)
            }
        };
        let api = match collection.namespace.as_str() {
            namespace if namespace.is_empty() || is_global => Api::all_with(client, &resource),
            namespace => Api::namespaced_with(client, namespace, &resource),
        };
        Ok(Self {
            api,
            group: resource.group,
            kind: resource.kind,
        })
    }

    fn watch(self, collection: Collection) -> impl Stream<Item = Result<Update, Failure>> {
        let events = watcher(self.api.clone(), config(&collection));
        let receive = move |mut raw: Raw| {
            // A gate may have taken a cluster-scoped object to be in a namespace.
            if raw.json["metadata"].is_object() && raw.json["metadata"]["namespace"].is_null() {
                raw.json["metadata"]["namespace"] = collection.namespace.as_str().into();
            }
            Received {
                group: self.group.clone(),
                kind: self.kind.clone(),
                json: raw.json,
                health: None,
            }
        };
        events.filter_map(move |event| {
            ready(match event {
                Ok(Event::Init) => None,
                Ok(Event::InitApply(raw)) => Some(Ok(Update::Found(receive(raw)))),
                Ok(Event::InitDone) => Some(Ok(Update::Listed)),
                Ok(Event::Apply(raw)) => Some(Ok(Update::Applied(receive(raw)))),
                Ok(Event::Delete(raw)) => Some(Ok(Update::Deleted(receive(raw)))),
                // The watch has lost its place, and lists again by itself.
                Err(watcher::Error::WatchError(status)) if status.code == 410 => None,
                Err(error) => Some(Err(watch_failure(error))),
            })
        })
    }
}

fn config(collection: &Collection) -> watcher::Config {
    let config = watcher::Config::default().page_size(PAGE_SIZE);
    match (collection.resource.as_str(), collection.name.as_str()) {
        (EVENTS, _) => config.fields("type=Warning"),
        (_, "") => config,
        (_, name) => config.fields(&format!("metadata.name={name}")),
    }
}

fn watch_failure(error: watcher::Error) -> Failure {
    match error {
        watcher::Error::InitialListFailed(error) => error.into(),
        watcher::Error::WatchStartFailed(error) | watcher::Error::WatchFailed(error) => {
            match error.into() {
                Failure::Forbidden(_) => Failure::NoWatch,
                other => other,
            }
        }
        watcher::Error::WatchError(status) if status.code == 403 => Failure::NoWatch,
        watcher::Error::WatchError(status) => Failure::Other(status.message),
        other => Failure::Other(other.to_string()),
    }
}

/// An object as it came. Unlike `DynamicObject` it is parsed once, and no field can fail it.
#[derive(Clone, Debug)]
struct Raw {
    /// Only what a watch needs to keep its place.
    metadata: ObjectMeta,
    json: Value,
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
