//! What a change does to each app.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::objects::{self, Action};
use super::removals::Removals;
use super::sides::Sides;
use crate::argocd::kinds::is_argocd;
use crate::finding::ObjectKey;
use crate::render::Extent;
use crate::repo::{AllApps, AppId, Part, RepoApp};
use crate::waves::revision::{Revision, changed_fields};

pub struct AppChange {
    pub name: String,
    /// `None` for an app that is deleted.
    pub app: Option<AppId>,
    pub action: AppAction,
    /// Whether its Application differs.
    pub has_new_spec: bool,
    /// The paths of the fields in which it does.
    pub application_fields: Vec<String>,
    /// Its files changed, and what they feed was not read.
    pub may_differ_unseen: bool,
    /// Whether its sync has more to do than to update its own children.
    pub has_own_work: bool,
    /// It is new, or none of its files changed. So it syncs only once its Application is applied.
    pub comes_through_parent: bool,
    /// The titles of its objects.
    pub created: Vec<String>,
    pub updated: Vec<String>,
    pub pruned: Vec<String>,
    /// These leave the app, but stay in the cluster.
    pub kept: Vec<String>,
    /// The paths of the fields that differ, by the title of each updated object.
    pub fields: BTreeMap<String, Vec<String>>,
    pub charts: Vec<ChartChange>,
}

/// A chart that the app had in other versions before.
pub struct ChartChange {
    pub name: String,
    pub old_version: String,
    pub new_version: String,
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

/// In the order in which the apps can get ready. Those that are deleted come last.
pub fn app_changes(sides: &Sides, removals: &Removals, new: &AllApps) -> Vec<AppChange> {
    let mut ids: Vec<AppId> = new.tree.apps.indices().collect();
    ids.sort_by_key(|&id| (new.schedule.true_steps[id], new.name(id)));
    let mut changes = Vec::from_iter(ids.into_iter().map(|id| of_present(sides, id)));
    changes.retain(AppChange::is_any);

    let mut deleted = Vec::from_iter(
        sides
            .old
            .apps
            .indices()
            .filter_map(|id| of_deleted(sides, removals, id)),
    );
    deleted.sort_by(|one, other| one.name.cmp(&other.name));
    changes.extend(deleted);
    changes
}

impl AppChange {
    fn new(app: &RepoApp, action: AppAction) -> Self {
        Self {
            name: app.name.clone(),
            app: None,
            action,
            has_new_spec: false,
            application_fields: Vec::new(),
            may_differ_unseen: false,
            has_own_work: false,
            comes_through_parent: false,
            created: Vec::new(),
            updated: Vec::new(),
            pruned: Vec::new(),
            kept: Vec::new(),
            fields: BTreeMap::new(),
            charts: Vec::new(),
        }
    }

    fn is_any(&self) -> bool {
        let lists = [&self.created, &self.updated, &self.pruned, &self.kept];
        self.action != AppAction::Update
            || self.has_new_spec
            || self.may_differ_unseen
            || !self.charts.is_empty()
            || lists.iter().any(|list| !list.is_empty())
    }

    fn add_edits(&mut self, old: &Revision, new: &Revision) {
        let mut edits = objects::between(old, new);
        edits.sort_by_key(|edit| listing_order(&edit.object.key));
        // A hook of several phases runs in each.
        edits.dedup_by_key(|edit| &edit.object.key);
        for edit in edits {
            let key = &edit.object.key;
            let list = match edit.edit {
                Some(Action::Create) => &mut self.created,
                Some(Action::Update | Action::Move) => &mut self.updated,
                Some(Action::Keep) => &mut self.kept,
                Some(Action::Prune) => &mut self.pruned,
                Some(Action::Run) | None => continue,
            };
            list.push(key.to_string());
            self.has_own_work |= !is_argocd(&key.group, &key.kind);
            if !edit.fields.is_empty() {
                self.fields.entry(key.to_string()).or_insert(edit.fields);
            }
        }
    }
}

fn listing_order(key: &ObjectKey) -> (&String, &String, &ObjectKey) {
    (&key.kind, &key.name, key)
}

fn of_present(sides: &Sides, id: AppId) -> AppChange {
    let (old, new) = (sides.before(id), &sides.new.apps[id]);
    let action = if old.is_some() {
        AppAction::Update
    } else {
        AppAction::Create
    };
    let mut change = AppChange::new(new, action);
    change.app = Some(id);
    let is_known = new.render.extent == Extent::Whole && new.render.error.is_none();
    change.may_differ_unseen = !is_known && sides.reads_a_change(id);
    change.comes_through_parent =
        old.is_none() || (new.parent.is_some() && !sides.reads_a_change(id));
    change.has_own_work = change.may_differ_unseen || !sides.changed_gaps(id).is_empty();
    let Some(old) = old else {
        let mut keys = Vec::from_iter(new.contents().objects.iter().map(|it| it.key()));
        keys.sort_by(|one, other| listing_order(one).cmp(&listing_order(other)));
        change.has_own_work |= keys.iter().any(|key| !is_argocd(&key.group, &key.kind));
        if new.render.error.is_none() {
            change.created = keys.iter().map(ObjectKey::to_string).collect();
        }
        return change;
    };
    if let (Some(before), Some(after)) = (&old.spec, &new.spec) {
        change.has_new_spec = before.to_json() != after.to_json();
        change.application_fields = changed_fields(before.object.root(), after.object.root());
    }
    // Argo CD changes nothing for an app that doesn't render.
    if new.render.error.is_none()
        && !Arc::ptr_eq(&old.render, &new.render)
        && let (Some(before), Some(after)) = (&old.contents().revision, &new.contents().revision)
    {
        change.add_edits(before, after);
        change.charts = chart_changes(old, new);
    }
    change
}

fn chart_changes(old: &RepoApp, new: &RepoApp) -> Vec<ChartChange> {
    let versions = |app: &RepoApp, name: &str| {
        let charts = app
            .render
            .charts
            .used
            .iter()
            .filter(|chart| chart.name == name);
        let versions = BTreeSet::from_iter(charts.map(|chart| chart.version.as_str()));
        Vec::from_iter(versions).join(", ")
    };
    let mut changes = Vec::new();
    for name in BTreeSet::from_iter(new.render.charts.used.iter().map(|chart| &chart.name)) {
        let (old_version, new_version) = (versions(old, name), versions(new, name));
        if !old_version.is_empty() && old_version != new_version {
            changes.push(ChartChange {
                name: name.clone(),
                old_version,
                new_version,
            });
        }
    }
    changes
}

/// `None` for an app that stays, or may.
fn of_deleted(sides: &Sides, removals: &Removals, id: AppId) -> Option<AppChange> {
    let part = |object| Part { app: id, object };
    if !removals.is_removed(id) {
        return None;
    }
    let app = &sides.old.apps[id];
    let mut change = AppChange::new(app, AppAction::Delete);
    let objects = app
        .contents()
        .objects
        .iter_enumerated()
        .filter(|(_, it)| !it.is_hook);
    let mut objects = Vec::from_iter(objects.map(|(id, object)| (object.key(), id)));
    objects.sort_by(|(one, _), (other, _)| listing_order(one).cmp(&listing_order(other)));
    for (key, object) in objects {
        let list = match removals.is_deleted(part(Some(object))) {
            true => &mut change.pruned,
            false => &mut change.kept,
        };
        list.push(key.to_string());
    }
    Some(change)
}
