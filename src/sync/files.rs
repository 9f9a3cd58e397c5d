//! The declarations that are not on the apps: the cluster's ConfigMaps, and those of the command line.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};

use crate::app_deps::AppsFile;
use crate::cluster::Connection;
use crate::cluster::exchange::Failure;
use crate::cluster::live_app::LiveApp;
use crate::finding::{Code, Finding};
use crate::status::snapshot::Snapshot;

const CONCURRENT_READS: usize = 16;
const RETRY_PAUSE: Duration = Duration::from_secs(3);
/// What `--infer-apps` stands for.
const INFER_ALL: &str = r#""*": {infer-apps: "true"}"#;

#[derive(Default)]
pub struct Files {
    /// The files of `--declarations`. One with no namespace is for each.
    pub(super) given: Vec<AppsFile>,
    infers: bool,
    /// By namespace.
    in_cluster: BTreeMap<String, Reading>,
    /// It rises whenever one of those has changed.
    pub(super) generation: usize,
}

struct Reading {
    /// The version of the app that applies the ConfigMap, if one does.
    writer_version: Option<u64>,
    /// When to try again, after a failure that may pass.
    retry: Option<Instant>,
    /// `None` if there is no such ConfigMap.
    result: Result<Option<serde_json::Value>, Failure>,
}

impl Files {
    pub fn new(given: Vec<AppsFile>, infers: bool) -> Self {
        Self {
            given,
            infers,
            ..Self::default()
        }
    }

    /// Reads each namespace's ConfigMap at first, and again whenever the app that applies it has
    /// changed. A watch would not do, since its events may come after those of the apps.
    pub(super) async fn update(&mut self, connection: &Connection, snapshot: &Snapshot) {
        let namespaces: BTreeSet<&str> = snapshot
            .apps
            .keys()
            .map(|it| it.namespace.as_str())
            .collect();
        let mut reads = Vec::new();
        for namespace in namespaces {
            let writer_version = snapshot
                .writer_of_apps_file(namespace)
                .map(|it| it.version());
            if self.in_cluster.get(namespace).is_some_and(|it| {
                it.writer_version == writer_version
                    && it.retry.is_none_or(|due| Instant::now() < due)
            }) {
                continue;
            }
            reads.push(async move {
                let found = match snapshot.place_of_apps_file(namespace) {
                    Some(place) => connection.get(place).await,
                    None => Ok(None),
                };
                let result = found.map(|found| found.map(|object| object.json));
                let may_pass = result
                    .as_ref()
                    .is_err_and(|it| !matches!(it, Failure::Forbidden(_)));
                let retry = may_pass.then(|| Instant::now() + RETRY_PAUSE);
                (
                    namespace,
                    Reading {
                        writer_version,
                        retry,
                        result,
                    },
                )
            });
        }
        let readings: Vec<_> = stream::iter(reads)
            .buffer_unordered(CONCURRENT_READS)
            .collect()
            .await;
        for (namespace, mut reading) in readings {
            match self.in_cluster.remove(namespace) {
                Some(old) if old.result == reading.result => {}
                // An outage doesn't change what was declared.
                Some(old) if reading.result.is_err() && matches!(old.result, Ok(Some(_))) => {
                    reading.result = old.result;
                }
                _ => self.generation += 1,
            }
            self.in_cluster.insert(namespace.to_owned(), reading);
        }
    }

    /// Whether the user may not look for a namespace's ConfigMap.
    pub(super) fn is_hidden(&self, namespace: &str) -> bool {
        let reading = self.in_cluster.get(namespace);
        reading.is_some_and(|it| matches!(it.result, Err(Failure::Forbidden(_))))
    }

    /// The files for a namespace's apps, each of which wins over those before it.
    pub(super) fn of_namespace(&self, namespace: &str, writer: Option<&LiveApp>) -> Vec<AppsFile> {
        let mut files = Vec::new();
        if self.infers {
            files.push(AppsFile::parse(namespace, "--infer-apps", INFER_ALL.into()));
        }
        let exists = writer.is_some_and(has_applied_file);
        match self.in_cluster.get(namespace).map(|it| &it.result) {
            Some(Ok(Some(object))) => files.push(AppsFile::of_object(namespace, object)),
            // The user's own file stands in for one that can't be read.
            _ if !self.given.is_empty() => {}
            Some(Err(Failure::Forbidden(_))) if !exists => {}
            Some(Err(failure)) => files.push(unreadable(namespace, &failure.to_string())),
            _ if exists => files.push(unreadable(
                namespace,
                "an app has applied it, but it isn't there",
            )),
            _ => {}
        }
        let given = self.given.iter();
        for file in given.filter(|it| it.namespace.is_empty() || it.namespace == namespace) {
            files.push(AppsFile {
                namespace: namespace.to_owned(),
                ..file.clone()
            });
        }
        files
    }
}

/// Whether the app that has the ConfigMap among its objects has applied it as it is in git.
pub fn has_applied_file(writer: &LiveApp) -> bool {
    let mut resources = writer.status.resources.iter();
    writer.status.is_synced() || resources.any(|it| AppsFile::is(&it.id) && it.status == "Synced")
}

fn unreadable(namespace: &str, why: &str) -> AppsFile {
    let fault = Finding::error(Code::BadSetting, why).help("give a copy with `--declarations`");
    AppsFile::unreadable(namespace, fault)
}
