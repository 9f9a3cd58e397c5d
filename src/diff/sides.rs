//! The two revisions of a repository, with each app paired with itself.

use std::collections::HashMap;
use std::sync::Arc;

use super::changed_paths::ChangedPaths;
use crate::render::{Extent, Gap, GapKind};
use crate::repo::{AppId, ByApp, RepoApp, Tree};

pub struct Sides<'a> {
    pub old: &'a Tree,
    pub new: &'a Tree,
    /// For each app of the new revision, its id in the old.
    pub old_ids: ByApp<Option<AppId>>,
    pub new_ids: ByApp<Option<AppId>>,
    /// Like `old_ids`, but a new app that takes over the objects of a removed one has that one's.
    pub origins: ByApp<Option<AppId>>,
    changed: &'a ChangedPaths<'a>,
}

impl<'a> Sides<'a> {
    pub fn new(old: &'a Tree, new: &'a Tree, changed: &'a ChangedPaths) -> Self {
        let (old_ids, new_ids) = (ids_in(old, new), ids_in(new, old));
        let mut orphans = HashMap::new();
        for (id, app) in old
            .apps
            .iter_enumerated()
            .filter(|(id, _)| new_ids[*id].is_none())
        {
            let objects = app.contents().objects.iter();
            orphans.extend(objects.map(|object| ((&app.cluster, object.key()), id)));
        }
        let origin = |(id, app): (AppId, &RepoApp)| {
            let mut objects = app.contents().objects.iter();
            old_ids[id]
                .or_else(|| objects.find_map(|it| orphans.get(&(&app.cluster, it.key())).copied()))
        };
        Self {
            origins: new.apps.iter_enumerated().map(origin).collect(),
            old,
            new,
            old_ids,
            new_ids,
            changed,
        }
    }

    /// An app of the new revision, as it was.
    pub fn before(&self, app: AppId) -> Option<&'a RepoApp> {
        Some(&self.old.apps[self.old_ids[app]?])
    }

    /// An app of the old revision, as it is now.
    pub fn after(&self, app: AppId) -> Option<&'a RepoApp> {
        Some(&self.new.apps[self.new_ids[app]?])
    }

    /// The old and the new id of each app that is in both revisions, and had to be rendered in each.
    pub fn rendered_twice(&self) -> impl Iterator<Item = (AppId, AppId)> {
        let pairs = self.old_ids.iter_enumerated();
        let pairs = pairs.filter_map(|(new, &old)| Some((old?, new)));
        pairs.filter(|&(old, new)| {
            !Arc::ptr_eq(&self.old.apps[old].render, &self.new.apps[new].render)
        })
    }

    /// Whether an app of the new revision reads a file that differs.
    pub fn reads_a_change(&self, app: AppId) -> bool {
        self.changed.reach(&self.new.apps[app].render.touched)
    }

    /// The parts of an app of the new revision that were not read, and may differ from before. Each
    /// comes with whether the app had such a part at all.
    pub fn changed_gaps(&self, id: AppId) -> Vec<(&'a Gap, bool)> {
        let app = &self.new.apps[id];
        let Some(old) = self.before(id) else {
            return app.render.gaps.iter().map(|gap| (gap, false)).collect();
        };
        let mut changed = Vec::new();
        for gap in &app.render.gaps {
            let is_like = |other: &Gap| match gap.package_name() {
                Some(name) => other.package_name() == Some(name),
                None => other.kind == gap.kind,
            };
            if !old.render.gaps.contains(gap) || self.has_new_input(gap, old, id) {
                changed.push((gap, old.render.gaps.iter().any(is_like)));
            }
        }
        changed
    }

    fn has_new_input(&self, gap: &Gap, old: &RepoApp, id: AppId) -> bool {
        let new = &self.new.apps[id];
        match &gap.kind {
            GapKind::Chart { name, .. } => {
                let uses = |app: &RepoApp| {
                    let charts = app.render.charts.used.iter();
                    Vec::from_iter(charts.filter(|chart| chart.name == *name).cloned())
                };
                uses(old) != uses(new)
            }
            GapKind::Base { .. } => false,
            // Where the files of another plugin could be rendered without it, they show the change.
            _ => {
                new.render.extent == Extent::No
                    && (self.reads_a_change(id) || sources(old) != sources(new))
            }
        }
    }
}

/// Gives each cluster of the old revision the name that it has in the new. A change may add or rename
/// its Secret, and leave the destinations of its apps as they are.
pub fn align_clusters(old: &mut Tree, new: &Tree) {
    let written = |app: &RepoApp| Some(app.application()?.spec.destination.cluster().to_owned());
    let mut names = HashMap::new();
    for (before, id) in old.apps.iter().zip(ids_in(new, old)) {
        if let Some(after) = id
            .map(|id| &new.apps[id])
            .filter(|it| written(it) == written(before))
        {
            names.insert(before.cluster.clone(), after.cluster.clone());
        }
    }
    for app in &mut old.apps {
        let argocd_cluster = app.spec.as_mut().map(|spec| &mut spec.argocd_cluster);
        for cluster in argocd_cluster.into_iter().chain([&mut app.cluster]) {
            if let Some(name) = names.get(cluster) {
                cluster.clone_from(name);
            }
        }
    }
}

/// For each app of `tree`, its id in `other`.
fn ids_in(other: &Tree, tree: &Tree) -> ByApp<Option<AppId>> {
    let apps = other.apps.iter_enumerated();
    let ids: HashMap<_, AppId> = apps.map(|(id, app)| (app.identity(), id)).collect();
    let apps = tree.apps.iter();
    apps.map(|app| ids.get(&app.identity()).copied()).collect()
}

fn sources(app: &RepoApp) -> Vec<serde_json::Value> {
    let sources = app.application().map(|it| it.spec.rendered_sources());
    let sources = sources.unwrap_or_default().iter();
    sources.map(|source| source.verbatim.to_json()).collect()
}
