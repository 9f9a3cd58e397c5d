//! Reads and writes Applications, and reads the ConfigMap of their declarations, through the API server.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::future::ready;
use std::time::Duration;

use futures_util::{Stream, StreamExt};
use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::api::authorization::v1::SelfSubjectAccessReview;
use k8s_openapi::api::core::v1 as core;
use kube::api::{
    ApiResource, DynamicObject, GroupVersionKind, ObjectMeta, Patch, PatchParams, PostParams,
};
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Api, Resource, ResourceExt};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use super::live_app::LiveApp;
use super::login::with_causes;
use super::notice::FIELD_MANAGER;
use crate::app_deps::AppsFile;
use crate::argocd::application::AppKey;

const NAME: &str = "argocd-dag";
/// A page is in memory whole, and an app with its lists of resources can take a megabyte.
const PAGE_SIZE: u32 = 100;
const WRITE_TIMEOUT: Duration = Duration::from_secs(15);
const SET_REFRESH: &str = "argocd.argoproj.io/application-set-refresh";
const SET_POLL_INTERVAL: Duration = Duration::from_millis(500);
const SET_TIMEOUT: Duration = Duration::from_secs(60);

/// A Kubernetes Event about an Application.
pub struct Event {
    pub is_warning: bool,
    pub reason: &'static str,
    pub message: String,
}

pub enum Namespaces {
    One(String),
    All,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the Application has changed or is gone")]
    Outdated,
    #[error("ConfigMap/argocd-dag-apps has changed since the decision")]
    FileOutdated,
    #[error("{0}; `argocd-dag docs controller` says how to give the controller its rights")]
    Forbidden(String),
    #[error("the cluster has no Applications; install Argo CD first")]
    NoCrd,
    #[error("the API server did not answer in time")]
    Timeout,
    #[error("the write changed nothing; see whether an admission webhook undoes it")]
    Undone,
    #[error("it has not run its generators; see its conditions, and whether its controller runs")]
    SetSilent,
    #[error("{0}")]
    Other(String),
}

impl From<kube::Error> for Error {
    fn from(error: kube::Error) -> Self {
        match error {
            kube::Error::Api(status) if status.code == 403 => Self::Forbidden(status.message),
            kube::Error::Api(status) if [404, 409].contains(&status.code) => Self::Outdated,
            kube::Error::Api(status) => Self::Other(status.message),
            other => Self::Other(with_causes(&other)),
        }
    }
}

pub enum WatchEvent {
    /// The watch has lost its place. What came before is void, and a list of all the apps follows.
    Restarted,
    /// The list that followed `Restarted` is complete.
    Listed,
    Applied(Box<LiveApp>),
    Deleted(Box<LiveApp>),
}

/// The resource version and the text of the ConfigMap of the apps, by namespace.
pub type FileVersions = BTreeMap<String, (String, Option<String>)>;

#[derive(Clone)]
pub struct Client(kube::Client);

impl Client {
    pub fn new(client: kube::Client) -> Self {
        Self(client)
    }

    /// Watches the Applications. It is a single watch, so its events are in the order of the
    /// changes. It goes on after an error.
    pub fn watch(
        &self,
        namespaces: &Namespaces,
    ) -> impl Stream<Item = Result<WatchEvent, Error>> + use<> {
        let api: Api<Watched> = match namespaces {
            Namespaces::One(namespace) => Api::namespaced(self.0.clone(), namespace),
            Namespaces::All => Api::all(self.0.clone()),
        };
        let config = watcher::Config::default().page_size(PAGE_SIZE);
        watcher(api, config)
            .default_backoff()
            .map(|event| match event {
                Ok(watcher::Event::Init) => Ok(WatchEvent::Restarted),
                Ok(watcher::Event::InitDone) => Ok(WatchEvent::Listed),
                Ok(watcher::Event::InitApply(one) | watcher::Event::Apply(one)) => {
                    Ok(WatchEvent::Applied(one.app))
                }
                Ok(watcher::Event::Delete(one)) => Ok(WatchEvent::Deleted(one.app)),
                Err(error) => Err(watch_error(error)),
            })
    }

    /// Gives all the ConfigMaps of the apps whenever one changes. It goes on after an error.
    pub fn watch_files(
        &self,
        namespaces: &Namespaces,
    ) -> impl Stream<Item = Result<FileVersions, Error>> + use<> {
        let api: Api<core::ConfigMap> = match namespaces {
            Namespaces::One(namespace) => Api::namespaced(self.0.clone(), namespace),
            Namespaces::All => Api::all(self.0.clone()),
        };
        let config =
            watcher::Config::default().fields(&format!("metadata.name={}", AppsFile::NAME));
        let mut all = FileVersions::new();
        let events = watcher(api, config).default_backoff();
        events.filter_map(move |event| {
            ready(match event {
                Ok(event) => note_file(&mut all, event).then(|| Ok(all.clone())),
                Err(error) => Some(Err(watch_error(error))),
            })
        })
    }

    /// Fails unless the ConfigMap of the apps is at this version, or with `None` is absent. Nothing
    /// orders its watch against that of the Applications, so it may lag behind them.
    pub async fn require_file(&self, namespace: &str, version: Option<&str>) -> Result<(), Error> {
        let api: Api<core::ConfigMap> = Api::namespaced(self.0.clone(), namespace);
        let found = match in_time(api.get_metadata_opt(AppsFile::NAME)).await {
            Err(Error::Forbidden(_)) if version.is_none() => None,
            answer => answer?.and_then(|it| it.metadata.resource_version),
        };
        if found.as_deref() != version {
            return Err(Error::FileOutdated);
        }
        Ok(())
    }

    /// Applies a JSON merge patch that was made for one resource version, and returns the new one.
    pub async fn patch(
        &self,
        key: &AppKey,
        resource_version: &str,
        patch: &Value,
    ) -> Result<String, Error> {
        let version = in_time(self.merge(key, patch)).await?;
        if version == resource_version {
            return Err(Error::Undone);
        }
        Ok(version)
    }

    /// Applies a JSON merge patch to an Application, and returns its new resource version.
    pub(super) async fn merge(&self, key: &AppKey, patch: &Value) -> kube::Result<String> {
        let api: Api<Watched> = Api::namespaced(self.0.clone(), &key.namespace);
        let (params, patch) = (patch_params(), Patch::Merge(patch));
        let answer = api.patch_metadata(&key.name, &params, &patch).await?;
        Ok(answer.metadata.resource_version.unwrap_or_default())
    }

    /// Has an ApplicationSet run its generators, and returns once it has made its apps.
    pub async fn refresh_set(&self, set: &AppKey) -> Result<(), Error> {
        let kind = GroupVersionKind::gvk("argoproj.io", "v1alpha1", "ApplicationSet");
        let resource = ApiResource::from_gvk(&kind);
        let api: Api<DynamicObject> =
            Api::namespaced_with(self.0.clone(), &set.namespace, &resource);
        let patch = Patch::Merge(json!({"metadata": {"annotations": {SET_REFRESH: "true"}}}));
        let refresh = async {
            let mut seen = api
                .patch_metadata(&set.name, &patch_params(), &patch)
                .await?;
            while seen.annotations().contains_key(SET_REFRESH) {
                sleep(SET_POLL_INTERVAL).await;
                seen = api.get_metadata(&set.name).await?;
            }
            Ok(())
        };
        match timeout(SET_TIMEOUT, refresh).await {
            // A set that is gone makes no app.
            Ok(Err(Error::Outdated)) => Ok(()),
            Ok(result) => result,
            Err(_) => Err(Error::SetSilent),
        }
    }

    /// Asks the API server whether this account may use a verb on Applications.
    pub async fn require_right(&self, namespaces: &Namespaces, verb: &str) -> Result<(), Error> {
        let namespace = match namespaces {
            Namespaces::One(namespace) => namespace.as_str(),
            Namespaces::All => "",
        };
        if in_time(self.has_right(namespace, "", verb)).await? {
            return Ok(());
        }
        Err(Error::Forbidden(format!("its account may not {verb} them")))
    }

    /// Whether this account may use a verb on an Application. An empty namespace or name means all.
    pub(super) async fn has_right(
        &self,
        namespace: &str,
        name: &str,
        verb: &str,
    ) -> kube::Result<bool> {
        let question = json!({"spec": {"resourceAttributes": {
            "group": Watched::group(&()),
            "resource": Watched::plural(&()),
            "namespace": namespace,
            "name": name,
            "verb": verb,
        }}});
        let review: SelfSubjectAccessReview = object(question)?;
        let (api, params) = (Api::all(self.0.clone()), PostParams::default());
        let answer = api.create(&params, &review).await?;
        Ok(answer.status.is_some_and(|status| status.allowed))
    }

    /// No Application names Argo CD's release. But the CRD has `retry.refresh` from 3.2 on, and a dry
    /// run shows that with no right to read CRDs.
    pub async fn is_argocd_too_old(&self, any_app: &AppKey) -> Result<bool, Error> {
        let api: Api<Watched> = Api::namespaced(self.0.clone(), &any_app.namespace);
        let params = patch_params().dry_run().validation_strict();
        let patch = Patch::Merge(json!({"spec": {"syncPolicy": {"retry": {"refresh": true}}}}));
        match in_time(api.patch_metadata(&any_app.name, &params, &patch)).await {
            Ok(_) => Ok(false),
            Err(Error::Other(message)) if message.contains("unknown field") => {
                Ok(message.contains("retry.refresh"))
            }
            Err(error) => Err(error),
        }
    }

    pub async fn record(
        &self,
        key: &AppKey,
        uid: &str,
        timestamp: &str,
        event: &Event,
    ) -> Result<(), Error> {
        let event = json!({
            "metadata": {"generateName": format!("{}-", key.name)},
            "involvedObject": {
                "apiVersion": Watched::api_version(&()),
                "kind": Watched::kind(&()),
                "namespace": key.namespace,
                "name": key.name,
                "uid": uid,
            },
            "type": if event.is_warning { "Warning" } else { "Normal" },
            "reason": event.reason,
            "message": event.message,
            "source": {"component": NAME},
            "firstTimestamp": timestamp,
            "lastTimestamp": timestamp,
            "count": 1,
        });
        let event: core::Event = object(event)?;
        let api = Api::namespaced(self.0.clone(), &key.namespace);
        let params = PostParams::default();
        in_time(api.create(&params, &event)).await?;
        Ok(())
    }
}

/// Returns whether `all` is complete, which it is not in the middle of a list.
fn note_file(all: &mut FileVersions, event: watcher::Event<core::ConfigMap>) -> bool {
    let is_complete = !matches!(event, watcher::Event::Init | watcher::Event::InitApply(_));
    match event {
        watcher::Event::Init => all.clear(),
        watcher::Event::InitApply(map) | watcher::Event::Apply(map) => {
            let text = map.data.and_then(|mut data| data.remove(AppsFile::KEY));
            let version = map.metadata.resource_version.unwrap_or_default();
            all.insert(map.metadata.namespace.unwrap_or_default(), (version, text));
        }
        watcher::Event::Delete(map) => _ = all.remove(&map.namespace().unwrap_or_default()),
        watcher::Event::InitDone => {}
    }
    is_complete
}

fn patch_params() -> PatchParams {
    PatchParams {
        field_manager: Some(FIELD_MANAGER.to_owned()),
        ..PatchParams::default()
    }
}

fn object<T: DeserializeOwned>(fields: Value) -> kube::Result<T> {
    serde_json::from_value(fields).map_err(kube::Error::SerdeError)
}

async fn in_time<T>(request: impl Future<Output = kube::Result<T>>) -> Result<T, Error> {
    let answer = timeout(WRITE_TIMEOUT, request).await;
    Ok(answer.map_err(|_| Error::Timeout)??)
}

fn watch_error(error: watcher::Error) -> Error {
    match error {
        watcher::Error::InitialListFailed(kube::Error::Api(status)) if status.code == 404 => {
            Error::NoCrd
        }
        watcher::Error::InitialListFailed(error)
        | watcher::Error::WatchStartFailed(error)
        | watcher::Error::WatchFailed(error) => error.into(),
        watcher::Error::WatchError(status) => Error::Other(status.message),
        other => Error::Other(other.to_string()),
    }
}

/// An Application, cut down as soon as it is parsed.
#[derive(Clone, Debug)]
struct Watched {
    /// Only what the watch needs to keep its place.
    metadata: ObjectMeta,
    app: Box<LiveApp>,
}

impl<'de> Deserialize<'de> for Watched {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let object = serde_json_borrow::Value::deserialize(deserializer)?;
        let mut app = Box::new(LiveApp::read(&object));
        app.application.shrink();
        let resource_version = Some(app.metadata.resource_version.clone());
        Ok(Self {
            metadata: ObjectMeta {
                resource_version,
                ..ObjectMeta::default()
            },
            app,
        })
    }
}

impl Resource for Watched {
    type DynamicType = ();
    type Scope = NamespaceResourceScope;

    fn kind((): &()) -> Cow<'_, str> {
        "Application".into()
    }

    fn group((): &()) -> Cow<'_, str> {
        "argoproj.io".into()
    }

    fn version((): &()) -> Cow<'_, str> {
        "v1alpha1".into()
    }

    fn plural((): &()) -> Cow<'_, str> {
        "applications".into()
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}
