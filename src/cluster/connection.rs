//! The one interface through which `status` and `sync` reach Applications and their objects.

use futures_util::TryStreamExt;

use super::argocd_api::ArgoCdApi;
use super::collection::Collection;
use super::exchange::{Failure, Received, SyncRequest, Update, Updates, in_time};
use super::kubernetes::Kubernetes;
use crate::argocd::application::Application;
use crate::argocd::windows::Windows;

#[derive(Clone)]
pub enum Connection {
    Kubernetes(Kubernetes),
    ArgoCd(ArgoCdApi),
}

impl Connection {
    /// The server's address, which has no credentials in it.
    pub fn address(&self) -> &str {
        match self {
            Self::Kubernetes(cluster) => &cluster.address,
            Self::ArgoCd(server) => server.address(),
        }
    }

    /// Where to look for Applications first. `None` is everywhere.
    pub fn namespace(&self) -> Option<&str> {
        match self {
            Self::Kubernetes(cluster) => Some(&cluster.namespace),
            Self::ArgoCd(_) => None,
        }
    }

    /// Whether it reads objects an app at a time, in any cluster. Otherwise it reads any object of
    /// the one cluster that has the Applications.
    pub fn reads_by_app(&self) -> bool {
        matches!(self, Self::ArgoCd(_))
    }

    /// Lists a collection, and with `follows` goes on to its changes.
    pub fn read(&self, collection: &Collection, follows: bool) -> Updates {
        match self {
            Self::Kubernetes(cluster) => cluster.read(collection),
            Self::ArgoCd(server) => server.read(collection, follows),
        }
    }

    /// Reads the one object of a collection. `None` if it doesn't exist.
    pub async fn get(&self, collection: Collection) -> Result<Option<Received>, Failure> {
        match in_time(self.read(&collection, false).try_next()).await? {
            Some(Update::Found(object)) => Ok(Some(object)),
            _ => Ok(None),
        }
    }

    /// The sync windows of an app's project.
    pub async fn windows(&self, app: &Application) -> Result<Windows, Failure> {
        let collection =
            Collection::of_project(app).through(self.reads_by_app().then(|| app.key()));
        let project = self.get(collection).await?;
        Ok(project.map_or_else(Windows::default, |it| Windows::read(&it.json["spec"])))
    }

    /// Whether RBAC lets the user sync an app.
    pub async fn may_sync(&self, app: &Application) -> Result<bool, Failure> {
        match self {
            Self::Kubernetes(cluster) => cluster.may_sync(app).await,
            Self::ArgoCd(server) => server.may_sync(app).await,
        }
    }

    /// Asks Argo CD to compare an app with its newest revisions. It has done so once the app is at
    /// the returned version or a later one, and is not refreshing.
    ///
    /// Argo CD can miss a request. To ask again for an app that is refreshing reminds it.
    pub async fn refresh(&self, app: &Application) -> Result<u64, Failure> {
        match self {
            Self::Kubernetes(cluster) => cluster.refresh(app).await,
            Self::ArgoCd(server) => server.refresh(app).await,
        }
    }

    /// Starts a sync as `argocd app sync` does, and returns the version of the app that has it.
    pub async fn start_sync(&self, request: &SyncRequest) -> Result<u64, Failure> {
        match self {
            Self::Kubernetes(cluster) => cluster.start_sync(request).await,
            Self::ArgoCd(server) => server.start_sync(request).await,
        }
    }
}
