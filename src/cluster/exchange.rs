//! What goes into and comes out of a `Connection`, whichever way it takes.

use std::time::Duration;

use futures_util::stream::BoxStream;
use serde_json::Value;

use crate::argocd::application::{Application, Health};

/// How long a server may take over one answer.
pub const PATIENCE: Duration = Duration::from_secs(30);
pub(super) const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// An object as it came.
pub struct Received {
    pub group: String,
    pub kind: String,
    pub json: Value,
    /// What Argo CD makes of its health, if that can be seen.
    pub health: Option<Health>,
}

pub enum Update {
    /// An item of a list.
    Found(Received),
    /// The list is complete, and replaces all that came before it.
    Listed,
    Applied(Received),
    Deleted(Received),
}

/// It starts with a list, and is of no use after its first error.
pub type Updates = BoxStream<'static, Result<Update, Failure>>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error("the cluster doesn't serve the type")]
    NoType,
    #[error("{0}")]
    Forbidden(String),
    /// The collection may be listed, but not watched.
    #[error("no right to watch")]
    NoWatch,
    #[error("{0}")]
    Unauthorized(String),
    #[error("no answer in {} s", PATIENCE.as_secs())]
    Timeout,
    /// The app has changed since it was read, or has a sync already.
    #[error("the Application has changed")]
    Outdated,
    /// The server has understood the request, and won't do it.
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Other(String),
}

pub(super) async fn in_time<T, E>(request: impl Future<Output = Result<T, E>>) -> Result<T, Failure>
where
    Failure: From<E>,
{
    let answer = tokio::time::timeout(PATIENCE, request).await;
    Ok(answer.map_err(|_| Failure::Timeout)??)
}

/// A sync that a person asks for.
pub struct SyncRequest {
    pub app: Application,
    /// The revision of each source.
    pub revisions: Vec<String>,
    pub prune: bool,
}
