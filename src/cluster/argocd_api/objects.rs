//! Reads the objects of one app through its resource tree, in whichever cluster they are.

use std::cmp::Reverse;

use futures_util::{StreamExt, TryStreamExt, stream};
use serde::Deserialize;
use serde_json::{Value, json};

use super::http::{Http, path};
use crate::argocd::application::{AppKey, Health, Timestamp};
use crate::argocd::kinds::APP_PROJECT;
use crate::cluster::collection::{Collection, EVENTS, PROJECTS};
use crate::cluster::exchange::{Failure, Received};
use crate::finding::ObjectKey;
use crate::k8s::json::{items, text};
use crate::yaml::read_leniently;

const CONCURRENT_REQUESTS: usize = 4;
/// Each object is a request, and a DaemonSet may have thousands of pods.
const MOST_OWNED: usize = 50;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Node {
    #[serde(rename = "$self")]
    id: ObjectKey,
    version: String,
    /// Empty for an object that doesn't exist.
    uid: String,
    parent_refs: Vec<ObjectKey>,
    /// `None` for a kind with no health check.
    health: Option<Health>,
    created_at: Timestamp,
}

impl Node {
    fn is_unhealthy(&self) -> bool {
        self.health
            .as_ref()
            .is_some_and(|it| it.status != "Healthy")
    }
}

struct Reader<'a> {
    http: &'a Http,
    app: &'a AppKey,
}

pub async fn list(http: &Http, collection: &Collection) -> Result<Vec<Received>, Failure> {
    let Some(app) = &collection.app else {
        let message = "Argo CD's API shows only the objects of the apps that you may see";
        return Err(Failure::Refused(message.to_owned()));
    };
    let reader = Reader { http, app };
    if collection.resource == PROJECTS {
        return Ok(vec![reader.project(collection).await?]);
    }
    let nodes = reader.nodes(collection).await?;
    let mut requests = Vec::new();
    for node in &nodes {
        requests.push(async {
            match collection.resource.as_str() {
                EVENTS => reader.warnings(node).await,
                _ => Ok(Vec::from_iter(reader.object(node).await?)),
            }
        });
    }
    stream::iter(requests)
        .buffered(CONCURRENT_REQUESTS)
        .try_concat()
        .await
}

impl Reader<'_> {
    async fn get(&self, part: &str, parameters: &[(&str, &str)]) -> Result<Value, Failure> {
        let parameters = [parameters, &[("appNamespace", &self.app.namespace)]].concat();
        let path = path(&["applications", &self.app.name, part], &parameters);
        self.http.get(&path).await
    }

    /// The nodes that a collection is about. Of those that others own, it keeps the ones that are
    /// most likely to be a cause.
    async fn nodes(&self, collection: &Collection) -> Result<Vec<Node>, Failure> {
        let tree = self.get("resource-tree", &[]).await?;
        let is_wanted = |node: &Node| {
            let mut address = Collection::of(&node.id).through(Some(self.app));
            if collection.resource == EVENTS && node.is_unhealthy() {
                EVENTS.clone_into(&mut address.resource);
            }
            !node.uid.is_empty() && collection.contains(&address)
        };
        let nodes = items(&tree["nodes"]).iter().map(read_leniently::<Node>);
        let (mut own, mut owned): (Vec<_>, Vec<_>) = nodes
            .filter(is_wanted)
            .partition(|it| it.parent_refs.is_empty());
        owned.sort_by_key(|node| Reverse((node.is_unhealthy(), node.created_at.time())));
        own.extend(owned.into_iter().take(MOST_OWNED));
        Ok(own)
    }

    /// `None` if it has gone since Argo CD made the tree.
    async fn object(&self, node: &Node) -> Result<Option<Received>, Failure> {
        let id = &node.id;
        let parameters = [
            ("group", id.group.as_str()),
            ("version", &node.version),
            ("kind", &id.kind),
            ("namespace", id.scope()),
            ("resourceName", &id.name),
        ];
        let Some(answer) = unless_gone(self.get("resource", &parameters).await)? else {
            return Ok(None);
        };
        Ok(Some(Received {
            group: id.group.clone(),
            kind: id.kind.clone(),
            json: serde_json::from_str(text(&answer["manifest"])).unwrap_or_default(),
            health: node.health.clone(),
        }))
    }

    async fn warnings(&self, node: &Node) -> Result<Vec<Received>, Failure> {
        let parameters = [
            ("resourceNamespace", node.id.scope()),
            ("resourceName", &node.id.name),
            ("resourceUID", &node.uid),
        ];
        let answer = unless_gone(self.get("events", &parameters).await)?.unwrap_or_default();
        let events = items(&answer["items"]).iter();
        let warnings = events.filter(|event| event["type"] == "Warning");
        let receive = |event: &Value| Received {
            group: String::new(),
            kind: "Event".to_owned(),
            json: event.clone(),
            health: None,
        };
        Ok(warnings.map(receive).collect())
    }

    /// An AppProject with nothing but the app's sync windows. To read the project itself takes
    /// another right, and it lacks the windows of global projects.
    async fn project(&self, collection: &Collection) -> Result<Received, Failure> {
        let answer = self.get("syncwindows", &[]).await?;
        let mut windows = items(&answer["assignedWindows"]).to_vec();
        for window in windows.iter_mut().filter(|it| it.is_object()) {
            let is_active = items(&answer["activeWindows"]).contains(window);
            window["state"] = json!(if is_active { "active" } else { "inactive" });
            window["applications"] = json!(["*"]);
        }
        Ok(Received {
            group: APP_PROJECT.group().unwrap_or_default().to_owned(),
            kind: APP_PROJECT.kind().to_owned(),
            json: json!({
                "metadata": {"namespace": collection.namespace, "name": collection.name},
                "spec": {"syncWindows": windows},
            }),
            health: None,
        })
    }
}

fn unless_gone(answer: Result<Value, Failure>) -> Result<Option<Value>, Failure> {
    match answer {
        Err(Failure::Refused(message) | Failure::Other(message))
            if message.contains("not found") =>
        {
            Ok(None)
        }
        other => other.map(Some),
    }
}
