//! The tree of an app that is rendered alone, so that a change to it is judged like one to many.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::clusters::Clusters;
use super::definitions::{Written, is_set};
use crate::argocd::application::{AppKey, IN_CLUSTER};
use crate::render::{Charts, Extent, SourceMap};
use crate::repo::contents::{self, Contents};
use crate::repo::tree::{Render, RenderId, RepoApp, Tree};
use crate::waves::Outcome;
use crate::waves::revision::Revision;

/// The app comes first, and then its Applications as apps that were not read. `name` is the same for
/// both sides of a comparison.
pub fn of_one_app(
    name: &str,
    outcome: &Outcome,
    source_map: SourceMap,
    revision: Revision,
) -> Tree {
    let mut contents = Contents {
        revision: Some(revision),
        ..Contents::default()
    };
    contents::add_outcome(&mut contents, outcome, Vec::new());
    let render = Arc::new(Render {
        contents,
        extent: Extent::Whole,
        source_maps: vec![source_map],
        ..unread()
    });
    let root = RepoApp {
        key: AppKey::new("", name),
        environment: 0,
        name: name.to_owned(),
        spec: None,
        parent: None,
        cluster: IN_CLUSTER.to_owned(),
        takes: None,
        render: Arc::clone(&render),
    };
    let mut tree = Tree {
        settings: outcome.app.settings.order.clone(),
        ..Tree::default()
    };
    let root_id = tree.apps.push(root.clone());
    let children = render.contents.children.iter();
    for child in children.filter(|child| !is_set(&child.object)) {
        let namespace = render.contents.objects[child.id].namespace.as_deref();
        let written = Written {
            object: &child.object,
            namespace: namespace.unwrap_or_default(),
            argocd_cluster: IN_CLUSTER,
            declared: &child.declared,
            through_plugin: child.through_plugin,
        };
        let spec = written.application();
        tree.apps.push(RepoApp {
            key: spec.key().clone(),
            name: spec.key().name.clone(),
            parent: Some((root_id, child.id)),
            cluster: Clusters::default()
                .destination(IN_CLUSTER, &spec.application.spec.destination),
            spec: Some(spec),
            render: Arc::new(unread()),
            ..root.clone()
        });
    }
    tree
}

fn unread() -> Render {
    Render {
        id: RenderId::new(0),
        contents: Contents::default(),
        extent: Extent::No,
        gaps: Vec::new(),
        error: None,
        touched: BTreeSet::new(),
        directory: None,
        charts: Charts::default(),
        api_versions: None,
        source_maps: Vec::new(),
    }
}
