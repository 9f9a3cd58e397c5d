//! What becomes of each app and object that the new revision lacks: whether Argo CD deletes it, and in
//! which order.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::sides::Sides;
use crate::argocd::SyncOption;
use crate::argocd::application::AppKey;
use crate::finding::{Code, ObjectKey, Severity};
use crate::repo::{AppDefinition, AppId, ByApp, ObjectId, ObjectSummary, Part, deletes_in_reverse};

#[derive(Clone, PartialEq)]
pub enum Fate {
    /// The new revision has it too.
    Stays,
    /// It may be in something that doesn't render now.
    Unknown,
    /// The steps are the deletions that lead to its own, from the first prune down. An app that a set
    /// no longer generates has none, and nor has a root.
    Deleted(Vec<Step>),
    /// An option keeps it in the cluster.
    Kept,
    /// It stays in the cluster, since nothing deletes it.
    Abandoned,
}

/// The deletion of one object of an app.
#[derive(Clone, Copy, PartialEq)]
pub struct Step {
    pub app: AppId,
    pub object: ObjectId,
    /// Within the app, the least goes first: `PruneLast`, and then the wave.
    turn: (bool, Reverse<i64>),
}

/// All its ids are those of the old revision.
pub struct Removals<'a> {
    sides: &'a Sides<'a>,
    apps: ByApp<Fate>,
    /// For each app that was rendered twice, the keys of the objects that it has now.
    remaining: HashMap<AppId, HashSet<ObjectKey>>,
}

impl<'a> Removals<'a> {
    pub fn new(sides: &'a Sides<'a>) -> Self {
        let mut removals = Self {
            sides,
            apps: ByApp::new(),
            remaining: HashMap::new(),
        };
        for (old, new) in sides.rendered_twice() {
            let objects = sides.new.apps[new].contents().objects.iter();
            removals
                .remaining
                .insert(old, objects.map(ObjectSummary::key).collect());
        }
        // A parent has a lower id than its children.
        for id in sides.old.apps.indices() {
            let fate = removals.fate_of_app(id);
            removals.apps.push(fate);
        }
        removals
    }

    /// For an app as a whole, it is deleted only if its objects go with it.
    pub fn of(&self, part: Part) -> Fate {
        match part.object {
            Some(object) => self.of_object(part.app, object),
            None => self.apps[part.app].clone(),
        }
    }

    pub fn is_deleted(&self, part: Part) -> bool {
        matches!(self.of(part), Fate::Deleted(_))
    }

    /// Whether the new revision lacks an app for certain, whatever becomes of its objects.
    pub fn is_removed(&self, app: AppId) -> bool {
        !matches!(self.apps[app], Fate::Stays | Fate::Unknown)
    }

    /// The apps that may lose objects.
    pub fn affected_apps(&self) -> impl Iterator<Item = AppId> {
        let ids = self.apps.indices();
        ids.filter(|id| self.remaining.contains_key(id) || self.apps[*id] != Fate::Stays)
    }

    fn of_object(&self, app: AppId, id: ObjectId) -> Fate {
        let object = &self.sides.old.apps[app].contents().objects[id];
        let step = |is_last| Step {
            app,
            object: id,
            turn: (is_last, Reverse(object.wave.1)),
        };
        match &self.apps[app] {
            Fate::Stays => self.in_staying_app(app, object, step(object.handling.is_pruned_last)),
            Fate::Deleted(_) if object.handling.is_never_deleted => Fate::Kept,
            Fate::Deleted(steps)
                if object
                    .handling
                    .goes_with_app(&object.kind.group, &object.kind.kind) =>
            {
                Fate::Deleted([steps.as_slice(), &[step(false)]].concat())
            }
            Fate::Deleted(_) => Fate::Abandoned,
            other => other.clone(),
        }
    }

    fn in_staying_app(&self, app: AppId, object: &ObjectSummary, prune: Step) -> Fate {
        let (Some(remaining), Some(new)) = (self.remaining.get(&app), self.sides.after(app)) else {
            return Fate::Stays;
        };
        let options = new.application().map(|it| &it.spec.sync_policy);
        let never_prunes = options.is_some_and(|it| it.has_option(SyncOption::NoPrune.text()));
        if new.cluster != self.sides.old.apps[app].cluster {
            // Argo CD forgets what an app had in its former destination.
            Fate::Abandoned
        } else if remaining.contains(&object.key()) {
            Fate::Stays
        } else if new.render.has_lost_objects() {
            Fate::Unknown
        } else if object.handling.is_never_pruned || never_prunes {
            Fate::Kept
        } else if object.is_hook {
            Fate::Abandoned
        } else {
            Fate::Deleted(vec![prune])
        }
    }

    fn fate_of_app(&self, id: AppId) -> Fate {
        let sides = self.sides;
        let app = &sides.old.apps[id];
        if sides.new_ids[id].is_some() {
            return Fate::Stays;
        }
        if self.may_be_hidden(id) {
            return Fate::Unknown;
        }
        let Some(spec) = &app.spec else {
            return Fate::Abandoned;
        };
        let steps = match app
            .parent
            .map(|(parent, object)| self.of_object(parent, object))
        {
            Some(Fate::Deleted(steps)) => steps,
            Some(Fate::Stays) | None if never_deletes_apps(spec) => return Fate::Kept,
            Some(Fate::Stays) | None => Vec::new(),
            Some(other) => return other,
        };
        if spec.application.deletes_its_objects() {
            Fate::Deleted(steps)
        } else if spec.set.is_some() {
            // A set gives its apps the finalizer, unless it has `preserveResourcesOnDeletion`.
            Fate::Kept
        } else {
            Fate::Abandoned
        }
    }

    /// Whether an app is missing only because its root, its parent or its set can't be read now.
    fn may_be_hidden(&self, id: AppId) -> bool {
        let sides = self.sides;
        let app = &sides.old.apps[id];
        let parent = app.parent_id().and_then(|parent| sides.new_ids[parent]);
        let has_unread_parent = parent.is_some_and(|parent| {
            sides.new.apps[parent].render.may_hide_apps() && !sides.changed_gaps(parent).is_empty()
        });
        let set = app
            .set_name()
            .map(|name| AppKey::new(&app.key.namespace, name).to_set_key());
        let mut findings = sides.new.findings.iter();
        has_unread_parent
            || findings.any(|(holder, finding)| match finding.objects.first() {
                Some(object) => {
                    Some(&object.key) == set.as_ref()
                        && finding.severity <= Severity::Warning
                        && finding.code != Code::SharedObject
                }
                None => finding.is_error() && (holder.is_none() || sides.new.has_too_many_apps),
            })
    }

    /// Whether the deletion of one thing is over before that of the other starts.
    pub fn goes_before(&self, first: &[Step], second: &[Step]) -> bool {
        let shared = first
            .iter()
            .zip(second)
            .take_while(|(one, other)| one == other)
            .count();
        let (Some(one), Some(other)) = (first.get(shared), second.get(shared)) else {
            return false;
        };
        if one.app == other.app {
            return one.turn < other.turn;
        }
        // They are of two apps of one set that is deleted, or else nothing orders them.
        let set = self.sides.old.apps[one.app]
            .spec
            .as_ref()
            .and_then(|spec| spec.set.as_ref());
        shared > 0 && set.is_some_and(deletes_in_reverse)
    }
}

/// Whether the app's set leaves an Application that it no longer generates.
fn never_deletes_apps(spec: &AppDefinition) -> bool {
    let set = spec.set.as_ref();
    let policy = set.and_then(|set| set.root().text_at("spec.syncPolicy.applicationsSync"));
    matches!(policy, Some("create-only" | "create-update"))
}
