//! Which app applies which other app's manifest, going by what they list and by Argo CD's marks.

use std::collections::HashMap;

use super::app::{AppKey, Application, Tracking};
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
        let unknown: HashMap<(&str, &str), &Application> = apps
            .clone()
            .filter(|app| app.status.is_unknown())
            .map(|app| ((&*app.key().namespace, &*app.key().name), app))
            .collect();
        let mut parents = HashMap::new();
        for child in apps {
            let key = child.key();
            let listers = |name: &'a str, is_set: bool| {
                let listers = listing.get(&(key.namespace.as_str(), name, is_set));
                listers.map_or(&[][..], Vec::as_slice)
            };
            let parent = child
                .set_name()
                .and_then(|set| parent_of_set(listers(set, true), key))
                .or_else(|| parent_of_app(listers(&key.name, false), child))
                .or_else(|| unlisting_parent(&unknown, child));
            parents.extend(parent.map(|parent| (key, parent)));
        }
        Self(parents)
    }

    /// The app whose own objects include this Application.
    pub fn direct(&self, child: &AppKey) -> Option<&'a AppKey> {
        let parent = self.0.get(child).filter(|parent| !parent.is_through_set)?;
        Some(parent.app.key())
    }

    /// The first of its `ancestors`.
    pub fn nearest(&self, child: &AppKey) -> Option<&Parent<'a>> {
        self.0.get(child).filter(|parent| parent.app.key() != child)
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

/// Sets are not read, so there is no mark to go by. Argo CD's own cluster may have any name, so an
/// app that seems to deploy elsewhere counts if no other lists the set.
fn parent_of_set<'a>(listers: &[Parent<'a>], child: &AppKey) -> Option<Parent<'a>> {
    let neighbours = listers
        .iter()
        .filter(|it| it.app.key().namespace == child.namespace);
    neighbours
        .max_by_key(|it| it.app.spec.destination.is_in_cluster())
        .copied()
}

/// What an app lists may be a namesake in another cluster, or belong to another tenant. The child's
/// tracking mark settles that.
fn parent_of_app<'a>(listers: &[Parent<'a>], child: &Application) -> Option<Parent<'a>> {
    let is_marked = |mark: &str, parent: &Parent| {
        let AppKey { namespace, name } = parent.app.key();
        mark == name || mark.split_once('_') == Some((namespace, name))
    };
    let is_beside = |parent: &&Parent| {
        parent.app.key().namespace == child.key().namespace
            && parent.app.spec.destination.is_in_cluster()
    };
    let mut listers = listers.iter();
    let parent = match child.tracking() {
        Tracking::Certain(mark) => listers.rfind(|it| is_marked(mark, it)),
        Tracking::Labels(marks) => listers
            .clone()
            .rfind(|it| marks.iter().any(|mark| is_marked(mark, it)))
            .or_else(|| listers.rfind(is_beside)),
    };
    parent.copied()
}

/// An app that Argo CD can't compare may list nothing at all, and is then known only by the mark.
fn unlisting_parent<'a>(
    unknown: &HashMap<(&str, &str), &'a Application>,
    child: &Application,
) -> Option<Parent<'a>> {
    let Tracking::Certain(mark) = child.tracking() else {
        return None;
    };
    let own_namespace = (child.key().namespace.as_str(), mark);
    let app = unknown.get(&mark.split_once('_').unwrap_or(own_namespace))?;
    app.status.resources.is_empty().then_some(Parent {
        app,
        is_through_set: false,
        has_applied: false,
    })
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
                json!({"labels": {"app.kubernetes.io/instance": "chart", "x.io/instance": owner}}),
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

    #[test]
    fn a_parent_that_fails_to_render_is_remembered() {
        let id = "root:argoproj.io/Application:argocd/web";
        let web = json!({"metadata": {
            "namespace": "argocd", "name": "web",
            "annotations": {"argocd.argoproj.io/tracking-id": id},
        }});
        let listed = json!({
            "group": "argoproj.io", "kind": "Application", "namespace": "argocd", "name": "web",
            "requiresPruning": true,
        });
        for (status, resources, expected) in [
            ("Unknown", json!([listed]), true),
            ("Unknown", json!([]), true),
            ("OutOfSync", json!([listed]), false),
        ] {
            let root = json!({
                "metadata": {"namespace": "argocd", "name": "root"},
                "status": {"sync": {"status": status}, "resources": resources},
            });
            let apps = [&root, &web].map(Application::read);
            let parent = Parents::new(apps.iter()).direct(apps[1].key());
            assert_eq!(parent.is_some(), expected, "{root}");
        }
    }

    #[test]
    fn a_set_has_a_parent_whatever_the_cluster_is_called() {
        let listed = json!({"group": "argoproj.io", "kind": "ApplicationSet", "namespace": "argocd", "name": "all"});
        let lister = |name: &str, cluster: &str| {
            json!({
                "metadata": {"namespace": "argocd", "name": name},
                "spec": {"destination": {"name": cluster}},
                "status": {"resources": [listed]},
            })
        };
        let owners = json!([{"kind": "ApplicationSet", "name": "all"}]);
        let web =
            json!({"metadata": {"namespace": "argocd", "name": "web", "ownerReferences": owners}});
        let apps =
            [&web, &lister("own", "in-cluster"), &lister("root", "main")].map(Application::read);
        let parent = |apps: &[&Application]| {
            let parents = Parents::new(apps.iter().copied());
            parents.ancestors(apps[0].key())[0].app.key().name.clone()
        };
        assert_eq!(parent(&[&apps[0], &apps[2]]), "root");
        assert_eq!(parent(&[&apps[0], &apps[1], &apps[2]]), "own");
    }
}
