//! Which Applications the user asked about.

use super::snapshot::Snapshot;
use crate::argocd::application::{AppKey, IN_CLUSTER};
use crate::cluster::live_app::LiveApp;
use crate::finding::words;

#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Each is `NAME` or `NAMESPACE/NAME`. An empty list means all apps.
    pub names: Vec<String>,
    /// `None` stands for any namespace.
    pub namespace: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum SelectionError {
    #[error("there is no Application {place}; {help}")]
    Empty { place: String, help: &'static str },
    #[error("there is no Application `{name}` {place}; {help}")]
    Unknown {
        name: String,
        place: String,
        help: String,
    },
    #[error("several Applications are called `{name}`; write one of {choices}")]
    Ambiguous { name: String, choices: String },
}

impl Selection {
    pub fn names(&self, key: &AppKey) -> bool {
        self.names.iter().any(|name| self.matches(name, key))
    }

    fn matches(&self, name: &str, key: &AppKey) -> bool {
        match name.split_once('/') {
            Some((namespace, name)) => key.namespace == namespace && key.name == name,
            None => key.name == name && self.is_in_namespace(key),
        }
    }

    fn is_in_namespace(&self, key: &AppKey) -> bool {
        let namespace = self.namespace.as_ref();
        namespace.is_none_or(|namespace| *namespace == key.namespace)
    }

    /// The apps, sorted. To find none is an error, or a pipeline would take it for success.
    pub fn resolve<'a>(&self, snapshot: &'a Snapshot) -> Result<Vec<&'a LiveApp>, SelectionError> {
        for name in &self.names {
            let found = snapshot.apps.keys().filter(|key| self.matches(name, key));
            let found: Vec<String> = found.map(AppKey::to_string).collect();
            match found.len() {
                0 => return Err(self.unknown(name, snapshot)),
                1 => {}
                _ => {
                    return Err(SelectionError::Ambiguous {
                        name: name.clone(),
                        choices: words::some_of(found.iter(), 5),
                    });
                }
            }
        }
        let is_chosen = |app: &&LiveApp| match self.names.is_empty() {
            true => self.is_in_namespace(app.key()),
            false => self.names(app.key()),
        };
        let apps: Vec<_> = snapshot.apps.values().filter(is_chosen).collect();
        if apps.is_empty() {
            return Err(SelectionError::Empty {
                place: place(self.namespace.as_deref(), snapshot),
                help: help(snapshot),
            });
        }
        Ok(apps)
    }

    fn unknown(&self, name: &str, snapshot: &Snapshot) -> SelectionError {
        let (namespace, name) = match name.split_once('/') {
            Some((namespace, name)) => (Some(namespace), name),
            None => (self.namespace.as_deref(), name),
        };
        let keys = snapshot.apps.keys();
        let near = keys.filter(|key| namespace.is_none_or(|it| it == key.namespace));
        SelectionError::Unknown {
            name: name.to_owned(),
            place: place(namespace, snapshot),
            help: match words::nearest(name, near.map(|key| key.name.as_str())) {
                Some(nearest) => format!("did you mean `{nearest}`?"),
                None => help(snapshot).to_owned(),
            },
        }
    }
}

fn place(namespace: Option<&str>, snapshot: &Snapshot) -> String {
    match (namespace, &snapshot.server) {
        (Some(namespace), Some(_)) => format!("in the namespace `{namespace}`"),
        (Some(namespace), None) => format!("of the namespace `{namespace}` in the files"),
        (None, Some(_)) => "in the cluster".to_owned(),
        (None, None) => "in the files".to_owned(),
    }
}

fn help(snapshot: &Snapshot) -> &'static str {
    match snapshot.server {
        Some(_) => "`kubectl get applications -A` lists them, and `-n` and `--context` say where",
        None => "add the output of `kubectl get applications -A -o json`",
    }
}

/// The destination that the snapshot's objects are in. Saved ones may be from any cluster, and are
/// taken to be from that of the chosen apps if they all have the same.
pub fn cluster_of_objects<'a>(snapshot: &Snapshot, chosen: &[&'a LiveApp]) -> &'a str {
    let mut destinations = chosen.iter().map(|it| it.spec.destination.cluster());
    match destinations.next() {
        Some(first) if snapshot.server.is_none() && destinations.all(|it| it == first) => first,
        _ => IN_CLUSTER,
    }
}
