//! The Applications that the user asked about, and the commit that they are to be at.

use std::collections::{BTreeSet, HashSet};

use super::snapshot::Snapshot;
use crate::argocd::application::{AppKey, Application};
use crate::cluster::live_app::LiveApp;
use crate::finding::words;
use crate::render::repository_identity;

#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Each is `NAME` or `NAMESPACE/NAME`. An empty list means all apps.
    pub names: Vec<String>,
    /// `None` stands for any namespace.
    pub namespace: Option<String>,
    pub commit: Option<AwaitedCommit>,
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
        (None, Some(_)) if snapshot.is_by_app => "that you may see".to_owned(),
        (None, Some(_)) => "in the cluster".to_owned(),
        (None, None) => "in the files".to_owned(),
    }
}

fn help(snapshot: &Snapshot) -> &'static str {
    match snapshot.server {
        Some(_) if snapshot.is_by_app => "`argocd app list` lists those that RBAC shows you",
        Some(_) => "`kubectl get applications -A` lists them, and `-n` and `--context` say where",
        None => "add the output of `kubectl get applications -A -o json`",
    }
}

/// A commit that the chosen apps must have reached before they count as settled.
#[derive(Clone, Debug)]
pub struct AwaitedCommit {
    /// Its id, or the start of that.
    pub id: String,
    /// The apps that have been seen at it. Whatever they are at since has come after it.
    reached: BTreeSet<AppKey>,
}

impl AwaitedCommit {
    pub fn new(id: &str) -> Self {
        Self {
            id: id.to_lowercase(),
            reached: BTreeSet::new(),
        }
    }

    pub(super) fn note(&mut self, app: &Application) {
        if self.is_revision_of(app) {
            self.reached.insert(app.key().clone());
        }
    }

    fn is_revision_of(&self, app: &Application) -> bool {
        let mut revisions = app
            .revisions()
            .iter()
            .map(String::as_str)
            .chain(app.dry_revision());
        revisions.any(|revision| revision.starts_with(&self.id))
    }

    /// The chosen apps that have yet to reach it. If the user named none, it is only for the apps
    /// that may follow its branch, which is known once the first of them is there.
    pub(super) fn late<'a>(&self, chosen: &[&'a LiveApp], are_named: bool) -> HashSet<&'a AppKey> {
        let (there, late): (Vec<&LiveApp>, Vec<&LiveApp>) = chosen
            .iter()
            .partition(|app| self.reached.contains(app.key()) || self.is_revision_of(app));
        let branches: HashSet<Branch> = there.iter().flat_map(|app| followed(app)).collect();
        let may_have_it = |own: Branch| branches.iter().any(|branch| branch.may_be(&own));
        let is_concerned =
            |app: &&LiveApp| are_named || there.is_empty() || followed(app).any(may_have_it);
        late.into_iter()
            .filter(is_concerned)
            .map(|app| app.key())
            .collect()
    }
}

/// A branch or a tag in git.
#[derive(PartialEq, Eq, Hash)]
struct Branch<'a> {
    repository: String,
    name: &'a str,
}

impl Branch<'_> {
    /// Only git knows which branch `HEAD` is.
    fn may_be(&self, other: &Branch) -> bool {
        self.repository == other.repository
            && (self.name == other.name || [self.name, other.name].contains(&"HEAD"))
    }
}

/// The branches from which an app takes new commits.
fn followed(app: &Application) -> impl Iterator<Item = Branch<'_>> {
    let sources = app.spec.rendered_sources().iter();
    let moving = sources.filter(|source| !source.is_downloaded() && source.commit().is_none());
    moving.map(|source| Branch {
        repository: repository_identity(source.repo_url().unwrap_or_default()),
        name: source
            .target_revision()
            .unwrap_or("HEAD")
            .trim_start_matches("refs/heads/"),
    })
}
