//! Which Application in a cluster applies which.

use crate::argocd::application::model::AppKey;
use std::collections::HashMap;

use super::model::Application;
use crate::argocd::kinds::{APPLICATION, APPLICATION_SET};

#[derive(Clone, Copy)]
pub struct Parent<'a> {
    pub app: &'a Application,
    /// Whether it applies the child's ApplicationSet, and not the child itself.
    pub is_through_set: bool,
    /// Whether it lists the child, or the child's set, as Synced.
    pub has_applied: bool,
}

/// The parent of each app that has one.
pub struct Parents<'a>(HashMap<&'a AppKey, Parent<'a>>);

impl<'a> Parents<'a> {
    pub fn new(apps: impl Iterator<Item = &'a Application> + Clone) -> Self {
        // By the namespace and name of each Application or set: the apps that list it.
        let mut listing: HashMap<(&str, &str, bool), Vec<Parent>> = HashMap::new();
        for app in apps.clone() {
            for resource in app.status.wanted_resources() {
                let (id, is_set) = (&resource.id, resource.id.is(&APPLICATION_SET));
                if is_set || id.is(&APPLICATION) {
                    listing
                        .entry((id.scope(), &id.name, is_set))
                        .or_default()
                        .push(Parent {
                            app,
                            is_through_set: is_set,
                            // A hook has no sync status.
                            has_applied: resource.status == "Synced" || resource.is_hook,
                        });
                }
            }
        }
        let mut parents = HashMap::new();
        for child in apps {
            let key = child.key();
            let find = |name: &'a str, is_set: bool| {
                let mut candidates = listing.get(&(key.namespace.as_str(), name, is_set))?.iter();
                candidates
                    .rfind(|parent| parent.is_confirmed_for(child))
                    .copied()
            };
            let through_set = child.set_name().and_then(|set| find(set, true));
            if let Some(parent) = through_set.or_else(|| find(&key.name, false)) {
                parents.insert(key, parent);
            }
        }
        Self(parents)
    }

    /// The app whose own objects include this Application.
    pub fn direct(&self, child: &AppKey) -> Option<&'a AppKey> {
        let parent = self.0.get(child).filter(|parent| !parent.is_through_set)?;
        Some(parent.app.key())
    }

    /// An app's parent, that one's parent, and so on. It stops at an app that manages itself.
    pub fn ancestors(&self, app: &AppKey) -> Vec<Parent<'a>> {
        let mut ancestors: Vec<Parent> = Vec::new();
        let mut key = app;
        while let Some(&parent) = self.0.get(key) {
            key = parent.app.key();
            if key == app || ancestors.iter().any(|known| known.app.key() == key) {
                break;
            }
            ancestors.push(parent);
        }
        ancestors
    }
}

impl Parent<'_> {
    /// Whether this app really is the child's parent. What it lists may be a namesake in another
    /// cluster, or belong to another tenant, and the child's tracking mark settles that. Sets are
    /// not read, so they have no mark to go by.
    fn is_confirmed_for(&self, child: &Application) -> bool {
        let AppKey { namespace, name } = self.app.key();
        match child.tracked_by().filter(|_| !self.is_through_set) {
            Some(mark) => mark == name || mark.split_once('_') == Some((namespace, name)),
            None => {
                *namespace == child.key().namespace && self.app.spec.destination.is_in_cluster()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::*;

    /// Whether `root`, which deploys to a cluster and lists `web`, is the parent of this `web`.
    fn is_parent(cluster: &str, mut child_metadata: Json) -> bool {
        let listed = json!({"group": "argoproj.io", "kind": "Application", "namespace": "argocd", "name": "web"});
        let root = json!({
            "metadata": {"namespace": "argocd", "name": "root"},
            "spec": {"destination": {"name": cluster}},
            "status": {"resources": [listed]},
        });
        child_metadata["namespace"] = "argocd".into();
        child_metadata["name"] = "web".into();
        let apps = [&root, &json!({"metadata": child_metadata})].map(Application::read);
        Parents::new(apps.iter()).direct(apps[1].key()) == Some(apps[0].key())
    }

    #[test]
    fn each_way_of_tracking_names_the_parent() {
        for (owner, expected) in [("root", true), ("argocd_root", true), ("other", false)] {
            let id = format!("{owner}:argoproj.io/Application:argocd/web");
            for metadata in [
                json!({"annotations": {"argocd.argoproj.io/tracking-id": id}}),
                json!({"labels": {"argocd.argoproj.io/instance": owner}}),
                json!({"labels": {"app.kubernetes.io/instance": owner}}),
            ] {
                assert_eq!(is_parent("main", metadata.clone()), expected, "{metadata}");
            }
        }
    }

    #[test]
    fn an_untracked_app_has_a_parent_only_in_argo_cds_own_cluster() {
        assert!(is_parent("in-cluster", json!({})));
        assert!(!is_parent("edge", json!({})));
    }
}
