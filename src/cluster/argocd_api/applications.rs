//! Lists, follows, refreshes and syncs Applications through Argo CD's API.

use std::collections::HashMap;
use std::future::{pending, ready};
use std::pin::Pin;
use std::time::Duration;

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};
use ureq::http::Method;

use super::http::{Http, path};
use super::login::{Error, Login, ServerOptions};
use super::objects;
use crate::argocd::application::Application;
use crate::argocd::kinds::APPLICATION;
use crate::cluster::collection::{APPLICATIONS, Collection};
use crate::cluster::exchange::{Failure, PATIENCE, Received, SyncRequest, Update, Updates};
use crate::cluster::live_app::pinned_retry;
use crate::k8s::json::text;
use crate::limits;

/// The server doesn't say when a stream has been subscribed, so it gets this long before the list.
const HEAD_START: Duration = Duration::from_millis(200);
/// The pause before a stream that has ended is taken up again.
const PAUSE: Duration = Duration::from_secs(1);
/// Argo CD has no stream of objects or of Events, so those are read again this often.
const POLL_INTERVAL: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct ArgoCdApi(Http);

impl ArgoCdApi {
    pub fn connect(options: &ServerOptions) -> Result<Self, Error> {
        Http::new(Login::find(options)?).map(Self)
    }

    pub fn address(&self) -> &str {
        &self.0.address
    }

    pub fn read(&self, collection: &Collection, follows: bool) -> Updates {
        let (http, collection) = (self.0.clone(), collection.clone());
        let round = move |number: usize| {
            let (http, collection) = (http.clone(), collection.clone());
            async move {
                let is_of_apps = collection.resource == APPLICATIONS;
                if number > 0 {
                    sleep(if is_of_apps { PAUSE } else { POLL_INTERVAL }).await;
                }
                match is_of_apps {
                    true if follows => list_and_follow(http, collection.namespace).await,
                    true => list(&http, &collection.namespace).await.map(as_list),
                    false => objects::list(&http, &collection).await.map(as_list),
                }
            }
        };
        stream::iter(0..).then(round).try_flatten().boxed()
    }

    pub async fn may_sync(&self, app: &Application) -> Result<bool, Failure> {
        let (project, name) = (
            app.spec.project().unwrap_or("default"),
            app.qualified_name(),
        );
        let mut segments = vec!["account", "can-i", "applications", "sync", project];
        segments.extend(name.split('/'));
        Ok(self.0.get(&path(&segments, &[])).await?["value"] == "yes")
    }

    pub async fn refresh(&self, app: &Application) -> Result<u64, Failure> {
        // The same request again would be no write, and so no reminder.
        let kind = if app.is_refreshing() {
            "hard"
        } else {
            "normal"
        };
        Ok(self.refreshed(app, kind).await?.version())
    }

    /// The server answers once the comparison is done.
    async fn refreshed(&self, app: &Application, kind: &str) -> Result<Application, Failure> {
        let key = app.key();
        let parameters = [("appNamespace", key.namespace.as_str()), ("refresh", kind)];
        let path = path(&["applications", &key.name], &parameters);
        let answer = timeout(
            limits::REFRESH_TIME,
            self.0.send(Method::GET, &path, Vec::new()),
        );
        Ok(Application::read(
            &answer.await.map_err(|_| Failure::Timeout)??,
        ))
    }

    /// Argo CD takes no revision for an automated app, and may be set to take one only with the
    /// right to `override`. Such an app is synced only while the planned revisions are its newest.
    pub async fn start_sync(&self, request: &SyncRequest) -> Result<u64, Failure> {
        let why_unpinned = if request.app.spec.sync_policy.is_automated() {
            "Argo CD accepts no other revision for an automated app"
        } else {
            match self.post_sync(request, &request.revisions).await {
                Err(Failure::Forbidden(message)) if message.contains("override") => {
                    "syncing another revision needs the `override` permission"
                }
                other => return other,
            }
        };
        let newest = self.refreshed(&request.app, "normal").await?;
        // The refresh may have started an automated sync, or have been slower than one.
        let last_start = |app: &Application| app.status.operation().map(|it| it.started_at.clone());
        if newest.operation.is_some() || last_start(&newest) != last_start(&request.app) {
            return Err(Failure::Outdated);
        }
        if newest.revisions() != request.revisions {
            return Err(Failure::Refused(format!(
                "it has a newer revision than the plan, and {why_unpinned}; run this again"
            )));
        }
        self.post_sync(request, &[]).await
    }

    async fn post_sync(&self, request: &SyncRequest, revisions: &[String]) -> Result<u64, Failure> {
        let (app, key) = (&request.app, request.app.key());
        let mut body = json!({
            "appNamespace": key.namespace,
            "prune": request.prune,
            "strategy": {"hook": {}},
        });
        if let Some(retry) = pinned_retry(app) {
            body["retryStrategy"] = retry;
        }
        if app.spec.has_source_list() {
            body["revisions"] = json!(revisions);
            body["sourcePositions"] = (1..=revisions.len()).collect();
        } else if let Some(revision) = revisions.first() {
            body["revision"] = revision.as_str().into();
        }
        let path = path(&["applications", &key.name, "sync"], &[]);
        Ok(Application::read(&self.0.post(&path, &body).await?).version())
    }
}

fn as_list(items: Vec<Received>) -> Updates {
    let updates = items.into_iter().map(Update::Found).chain([Update::Listed]);
    stream::iter(updates.map(Ok)).boxed()
}

/// The Applications that the user may see. An empty namespace means all.
async fn list(http: &Http, namespace: &str) -> Result<Vec<Received>, Failure> {
    let path = path(&["applications"], &[("appNamespace", namespace)]);
    match http.get(&path).await?["items"].take() {
        Value::Array(items) => Ok(items.into_iter().map(application).collect()),
        _ => Ok(Vec::new()),
    }
}

/// Argo CD's stream can't start at a version: it has what happens once it is open. So it is opened
/// before the list, and what the list has superseded is left out.
async fn list_and_follow(http: Http, namespace: String) -> Result<Updates, Failure> {
    // With any version at all, the server doesn't start by sending each app.
    let path = path(&["stream", "applications"], &[("resourceVersion", "1")]);
    let mut events = stream::once(http.clone().events(path))
        .try_flatten()
        .boxed()
        .peekable();
    let keep_opening = async {
        Pin::new(&mut events).peek().await;
        pending().await
    };
    let listing = async {
        sleep(HEAD_START).await;
        list(&http, &namespace).await
    };
    let apps = tokio::select! { apps = listing => apps?, never = keep_opening => never };

    let listed: HashMap<String, u64> = apps.iter().map(|app| uid_and_version(&app.json)).collect();
    let changes = until_silent(events).try_filter_map(move |mut event| {
        let app = application(event["application"].take());
        let (uid, version) = uid_and_version(&app.json);
        let is_here = namespace.is_empty() || app.json["metadata"]["namespace"] == *namespace;
        ready(Ok(match text(&event["type"]) {
            "DELETED" if is_here => Some(Update::Deleted(app)),
            _ if is_here && Some(&version) > listed.get(&uid) => Some(Update::Applied(app)),
            _ => None,
        }))
    });
    Ok(as_list(apps).chain(changes).boxed())
}

/// Ends a stream that has long been silent. A proxy may have dropped it, or the server an event.
fn until_silent<S: Stream + Unpin>(events: S) -> impl Stream<Item = S::Item> {
    stream::unfold(events, |mut events| async {
        let event = timeout(PATIENCE, events.next()).await.ok()??;
        Some((event, events))
    })
}

fn uid_and_version(app: &Value) -> (String, u64) {
    let metadata = &app["metadata"];
    let version = text(&metadata["resourceVersion"]).parse();
    (
        text(&metadata["uid"]).to_owned(),
        version.unwrap_or_default(),
    )
}

/// The stream adds each object's health as it was at that moment, and no event follows when that
/// changes. So it is taken out, and read from the tree when it is needed.
fn application(mut json: Value) -> Received {
    if json["status"]["resourceHealthSource"] == "appTree"
        && let Some(Value::Array(resources)) = json.pointer_mut("/status/resources")
    {
        for resource in resources.iter_mut().filter_map(Value::as_object_mut) {
            resource.remove("health");
        }
    }
    Received {
        group: APPLICATION.group().unwrap_or_default().to_owned(),
        kind: APPLICATION.kind().to_owned(),
        json,
        health: None,
    }
}
