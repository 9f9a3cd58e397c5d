//! What a change does to each app.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::objects::{self, Action};
use crate::argocd::application::AppKey;
use crate::render::Extent;
use crate::repo::{AllApps, AppDefinition, AppId, Render, RepoApp, Tree};
use crate::waves::revision::Revision;

pub struct AppChange {
    pub name: String,
    /// `None` for an app that is deleted.
    pub app: Option<AppId>,
    pub action: AppAction,
    /// Whether its Application differs.
    pub has_new_spec: bool,
    /// Its files changed, and what they feed was not read.
    pub may_differ_unseen: bool,
    /// The titles of its objects.
    pub created: Vec<String>,
    pub updated: Vec<String>,
    pub pruned: Vec<String>,
    /// These leave the app, but `Prune=false` keeps them in the cluster.
    pub kept: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AppAction {
    Create,
    Update,
    Delete,
}

impl AppAction {
    pub fn name(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::Update => "update",
            Self::Delete => "delete",
        }
    }
}

/// What an app is known by in both revisions: the cluster of its Argo CD, and its key. `None` for a
/// root that was given as paths.
type Identity<'a> = Option<(&'a str, &'a AppKey)>;

fn identity(spec: Option<&AppDefinition>) -> Identity<'_> {
    spec.map(|spec| (spec.argocd_cluster.as_str(), spec.key()))
}

/// The apps of the new revision, and which of them read a file that differs in the old.
pub struct NewSide<'a> {
    by_identity: HashMap<Identity<'a>, &'a RepoApp>,
    changed: HashSet<&'a Path>,
    /// The directories that hold those. For a render, a directory stands for its entries.
    parents: HashSet<&'a Path>,
}

impl<'a> NewSide<'a> {
    /// The paths are absolute, and in the new revision's checkout.
    pub fn new(tree: &'a Tree, changed: &'a [PathBuf]) -> Self {
        let apps = tree.apps.iter();
        Self {
            by_identity: apps.map(|app| (identity(app.spec.as_ref()), app)).collect(),
            changed: changed.iter().map(PathBuf::as_path).collect(),
            parents: changed.iter().filter_map(|path| path.parent()).collect(),
        }
    }

    /// A render notes each path that it looks at, even in vain. If all of them are the same in the
    /// old revision, it would take the same course there. A directory above one may have been a
    /// link, or be a submodule.
    fn reads_a_change(&self, render: &Render) -> bool {
        render.touched.iter().any(|path| {
            self.parents.contains(path.as_path())
                || path.ancestors().any(|above| self.changed.contains(above))
        })
    }

    /// The new render of an app, if the old one can't differ from it.
    pub fn same_render(&self, old: &AppDefinition) -> Option<Arc<Render>> {
        let new = self.by_identity.get(&identity(Some(old)))?;
        let is_same = !self.reads_a_change(&new.render) && !has_new_source(old, new.spec.as_ref()?);
        is_same.then(|| Arc::clone(&new.render))
    }

    /// In the order in which the apps can get ready. Those that are deleted come last.
    pub fn changes_since(&self, old: &Tree, new: &AllApps) -> Vec<AppChange> {
        let mut old_apps: BTreeMap<Identity, &RepoApp> = old
            .apps
            .iter()
            .map(|app| (identity(app.spec.as_ref()), app))
            .collect();
        let mut ids: Vec<AppId> = new.tree.apps.indices().collect();
        ids.sort_by_key(|&id| (new.schedule.true_steps[id], new.name(id)));

        let mut changes = Vec::new();
        for id in ids {
            let app = &new.tree.apps[id];
            let before = old_apps.remove(&identity(app.spec.as_ref()));
            let mut change = compare(before, Some(app));
            change.app = Some(id);
            let is_known = app.render.extent == Extent::Whole && app.render.error.is_none();
            change.may_differ_unseen = !is_known && self.reads_a_change(&app.render);
            if change.is_any() {
                changes.push(change);
            }
        }
        changes.extend(old_apps.into_values().map(|app| compare(Some(app), None)));
        changes
    }
}

impl AppChange {
    fn is_any(&self) -> bool {
        let lists = [&self.created, &self.updated, &self.pruned, &self.kept];
        self.action != AppAction::Update
            || self.has_new_spec
            || self.may_differ_unseen
            || lists.iter().any(|list| !list.is_empty())
    }
}

fn has_new_source(old: &AppDefinition, new: &AppDefinition) -> bool {
    let spec = |app: &AppDefinition| app.object.root().get("spec").map(|spec| spec.to_json());
    spec(old) != spec(new)
}

fn compare(old: Option<&RepoApp>, new: Option<&RepoApp>) -> AppChange {
    let manifest = |app: &RepoApp| app.spec.as_ref().map(AppDefinition::to_json);
    let (action, has_new_spec) = match (old, new) {
        (Some(old), Some(new)) => (AppAction::Update, manifest(old) != manifest(new)),
        (None, _) => (AppAction::Create, false),
        (_, None) => (AppAction::Delete, false),
    };
    let mut change = AppChange {
        name: new.or(old).map(|app| app.name.clone()).unwrap_or_default(),
        app: None,
        action,
        has_new_spec,
        may_differ_unseen: false,
        created: Vec::new(),
        updated: Vec::new(),
        pruned: Vec::new(),
        kept: Vec::new(),
    };
    // Argo CD changes nothing for an app that doesn't render.
    if new.is_some_and(|new| new.render.error.is_some()) {
        return change;
    }
    let empty = Revision::default();
    let [old, new] = [old, new].map(|app| app.map_or(&empty, |app| &app.contents().revision));
    let mut edits = objects::between(old, new);
    edits.sort_by_key(|edit| {
        let key = &edit.object.key;
        (&key.kind, &key.name, key)
    });
    // A hook of several phases runs in each.
    edits.dedup_by_key(|edit| &edit.object.key);
    for edit in edits {
        let list = match edit.edit {
            Some(Action::Create) => &mut change.created,
            Some(Action::Update | Action::Move) => &mut change.updated,
            // `Prune=false` doesn't keep an object when its whole app is deleted.
            Some(Action::Keep) if action != AppAction::Delete => &mut change.kept,
            Some(Action::Keep | Action::Prune) => &mut change.pruned,
            Some(Action::Run) | None => continue,
        };
        list.push(edit.object.key.to_string());
    }
    change
}
