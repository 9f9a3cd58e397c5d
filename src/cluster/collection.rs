//! The lists of objects that can be read from a cluster.

use crate::app_deps::AppsFile;
use crate::argocd::application::{AppKey, Application};
use crate::finding::ObjectKey;

pub const APPLICATIONS: &str = "applications.argoproj.io";
pub const EVENTS: &str = "events";
pub const PODS: &str = "pods";
pub const PROJECTS: &str = "appprojects.argoproj.io";

/// What one list or watch gives.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Collection {
    /// The app that the objects belong to, for a connection that reads them an app at a time.
    pub app: Option<AppKey>,
    /// The resource type, as `plural.group`.
    pub resource: String,
    /// Empty for the whole cluster.
    pub namespace: String,
    /// Empty for all names.
    pub name: String,
}

impl Collection {
    pub fn new(resource: &str, namespace: &str) -> Self {
        Self {
            app: None,
            resource: resource.to_owned(),
            namespace: namespace.to_owned(),
            name: String::new(),
        }
    }

    /// The collection with only that object in it.
    pub fn of(id: &ObjectKey) -> Self {
        Self::new(&id.resource(), id.scope()).named(&id.name)
    }

    /// The collection with only the app's AppProject in it.
    pub fn of_project(app: &Application) -> Self {
        let name = app.spec.project().unwrap_or("default");
        Self::new(PROJECTS, app.argocd_namespace()).named(name)
    }

    /// The collection with only the ConfigMap of a namespace's apps in it.
    pub fn of_apps_file(namespace: &str) -> Self {
        Self::of(&ObjectKey::new("", "ConfigMap", namespace, AppsFile::NAME))
    }

    pub fn named(mut self, name: &str) -> Self {
        name.clone_into(&mut self.name);
        self
    }

    pub fn through(self, app: Option<&AppKey>) -> Self {
        Self {
            app: app.cloned(),
            ..self
        }
    }

    /// This collection and those that contain it, the widest first.
    pub fn with_wider(&self) -> [Self; 3] {
        [
            Self::new(&self.resource, "").through(self.app.as_ref()),
            self.clone().named(""),
            self.clone(),
        ]
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.app == other.app
            && self.resource == other.resource
            && (self.namespace.is_empty() || self.namespace == other.namespace)
            && (self.name.is_empty() || self.name == other.name)
    }
}
