//! The needs that nothing in an app's cluster meets, and what does meet them in another cluster or
//! did in another revision.

use std::collections::HashMap;

use super::gates::GateLookup;
use super::index::{Finders, Index, LeftOut};
use super::inferred::{evidence, project_evidence, projects};
use super::lookup::Lookup;
use crate::finding::ObjectKey;
use crate::k8s::kind::Kind;
use crate::k8s::pod::ClassName;
use crate::repo::contents::{ObjectId, ObjectSummary};
use crate::repo::tree::{AppId, ByApp, Evidence, Part, RepoApp, Tree};
use crate::rules::{ObjectName, Target};
use crate::waves::catalog::Indexed;
use crate::waves::matching::OpenNeed;

pub struct UnmetNeed {
    pub user: Part,
    /// It is in another cluster, or in the tree of the other revision.
    pub provider: Part,
    pub evidence: Evidence,
    /// The name and the namespace of the object that is asked for, as far as the need gives them.
    pub name: Option<String>,
    pub namespace: Option<String>,
    /// Its title, if it is not the provider itself but something that this makes.
    pub product: Option<String>,
}

/// The hard needs for a kind or a named object that the repository has only in another cluster.
pub fn in_other_clusters(tree: &Tree, index: &Index, finders: &Finders) -> Vec<UnmetNeed> {
    let is_for_one_thing = |open: &&OpenNeed<ObjectId>| match open.need.target {
        Target::Definition | Target::StorageClass(ClassName::Named(_)) => true,
        ref other => other.object().is_some(),
    };
    let mut open = Vec::new();
    if tree
        .apps
        .iter()
        .any(|app| app.cluster != tree.apps[0].cluster)
    {
        for id in tree.apps.indices() {
            let unmet = Lookup::new(tree, index, finders, id).unmet().into_iter();
            let hard = unmet
                .filter(|it| it.need.is_hard())
                .filter(is_for_one_thing);
            open.extend(hard.map(|it| (id, it)));
        }
    }
    if open.is_empty() {
        return Vec::new();
    }
    let merged = Index::merged(tree);
    let finders = merged.finders();
    let mut needs = Vec::new();
    for (app, open) in open {
        let lookup = Lookup::new(tree, &merged, &finders, app);
        let user = (app, &tree.apps[app].contents().objects[open.needer]);
        needs.extend(met_by(tree, &lookup, open.needer, user, open));
    }
    needs.retain(|need| {
        let [user, provider] = [need.user, need.provider].map(|part| &tree.apps[part.app]);
        !need.evidence.is_guess && user.cluster != provider.cluster
    });
    needs
}

/// The needs that the old revision met and the new one doesn't. `old_ids` has the old id of each app
/// that is in both.
pub fn lost(old: &Tree, new: &Tree, old_ids: &ByApp<Option<AppId>>) -> Vec<UnmetNeed> {
    let (old_charts, new_charts) = charts_without_crds(old, new, old_ids);
    let old_index = Index::without(old, &old_charts);
    let new_index = Index::without(new, &new_charts);
    let (old_finders, new_finders) = (old_index.finders(), new_index.finders());
    let old_gates = GateLookup::new(old, &old_finders);
    let new_gates = GateLookup::new(new, &new_finders);
    let mut needs = Vec::new();
    for (id, app) in new.apps.iter_enumerated() {
        let Some(old_id) = old_ids[id] else { continue };
        let of_app = |provider, evidence| UnmetNeed {
            user: Part {
                app: id,
                object: None,
            },
            provider,
            evidence,
            name: None,
            namespace: None,
            product: None,
        };
        if let Some(spec) = &app.spec
            && projects(&new_index, spec).is_some_and(|found| found.is_empty())
            && let Some(project) = projects(&old_index, spec).into_iter().flatten().next()
        {
            needs.push(UnmetNeed {
                namespace: project.namespace().map(str::to_owned),
                ..of_app(project.part(), project_evidence(old, project, spec))
            });
        }
        if old.apps[old_id].cluster != app.cluster {
            continue;
        }
        for gate in &app.contents().gates {
            if new_gates.find(app, gate).is_none()
                && let Some(awaited) = old_gates.find(app, gate)
            {
                let whole_app = Part {
                    app: awaited.app,
                    object: None,
                };
                let provider = awaited.provider.map_or(whole_app, |it| it.part());
                needs.push(of_app(provider, awaited.evidence));
            }
        }
        let before = Lookup::new(old, &old_index, &old_finders, old_id);
        let unmet = Lookup::new(new, &new_index, &new_finders, id).unmet();
        let stand_ins = StandIns::new(before.app);
        for open in unmet {
            let user = &app.contents().objects[open.needer];
            let stand_in = stand_ins.of(user, &open.need.target);
            needs.extend(stand_in.and_then(|it| met_by(old, &before, it, (id, user), open)));
        }
    }
    needs
}

/// The unread charts that have `skipCrds` in both revisions, for the old one and for the new.
///
/// Such a chart may still have CRDs in its templates, so it counts as their provider elsewhere. But it
/// must not hide that a change removes the app that was there to bring them.
fn charts_without_crds<'a>(
    old: &Tree,
    new: &'a Tree,
    old_ids: &ByApp<Option<AppId>>,
) -> (LeftOut<'a>, LeftOut<'a>) {
    let (mut in_old, mut in_new) = (LeftOut::new(), LeftOut::new());
    for (id, app) in new.apps.iter_enumerated() {
        let Some(old_id) = old_ids[id] else { continue };
        for (name, _) in app.unread_packages() {
            if app.skips_crds_of(name) && old.apps[old_id].skips_crds_of(name) {
                in_old.insert((old_id, name));
                in_new.insert((id, name));
            }
        }
    }
    (in_old, in_new)
}

/// The objects of an old app, to take the place of its new ones in a lookup.
struct StandIns(HashMap<ObjectKey, ObjectId>);

impl StandIns {
    fn new(app: &RepoApp) -> Self {
        let mut ids = HashMap::new();
        for (id, object) in app.contents().objects.iter_enumerated() {
            ids.insert(Self::only_namespace(object), id);
            ids.insert(Self::without_name(object), id);
            ids.insert(object.key(), id);
        }
        Self(ids)
    }

    /// The same object, or else any of its kind and namespace, which is all that a lookup goes by. For
    /// a need that names what it wants, the kind plays no part either.
    fn of(&self, object: &ObjectSummary, target: &Target) -> Option<ObjectId> {
        let mut keys = vec![object.key(), Self::without_name(object)];
        if target.object().is_some() || matches!(target, Target::StorageClass(_) | Target::Host(_))
        {
            keys.push(Self::only_namespace(object));
        }
        keys.iter().find_map(|key| self.0.get(key)).copied()
    }

    fn only_namespace(object: &ObjectSummary) -> ObjectKey {
        ObjectKey {
            namespace: object.namespace.clone(),
            ..ObjectKey::default()
        }
    }

    fn without_name(object: &ObjectSummary) -> ObjectKey {
        ObjectKey {
            name: String::new(),
            ..object.key()
        }
    }
}

/// What a lookup in `tree` finds for a need of the user, which has `stand_in` in its place there.
fn met_by<'a>(
    tree: &Tree,
    lookup: &Lookup<'a>,
    stand_in: ObjectId,
    (app, user): (AppId, &ObjectSummary),
    open: &'a OpenNeed<ObjectId>,
) -> Option<UnmetNeed> {
    let (provider, found) = lookup.first(stand_in, open)?;
    let mut evidence = evidence(tree, provider, found.rule, user.title(), found.because);
    evidence.is_hard = open.need.is_hard();
    evidence.is_guess = found.is_guess;
    let name = match &open.need.target {
        Target::Reference(reference) => Some(&reference.name),
        Target::Host(host) => Some(&host.name),
        other => other.object().map(|object| &object.name),
    };
    let wanted = match &open.need.target {
        Target::Host(host) => Some(host),
        other => other.object(),
    };
    let is_made = |it: &&ObjectName| provider.object().is_some_and(|own| !own.is(&it.kind));
    Some(UnmetNeed {
        product: wanted
            .filter(is_made)
            .map(|it| format!("{}/{}", it.kind.kind(), it.name)),
        user: Part {
            app,
            object: Some(open.needer),
        },
        provider: provider.part(),
        evidence,
        name: name.cloned(),
        namespace: provider
            .namespace()
            .filter(|_| name.is_some())
            .map(str::to_owned),
    })
}

/// An object in a version that the CRD in its cluster doesn't serve.
pub struct Unserved<'a> {
    pub app: AppId,
    id: ObjectId,
    pub object: &'a ObjectSummary,
    pub kind: &'a Kind,
    pub crd_app: AppId,
}

impl Unserved<'_> {
    pub fn part(&self) -> Part {
        Part {
            app: self.app,
            object: Some(self.id),
        }
    }
}

pub fn unserved_versions(tree: &Tree) -> Vec<Unserved<'_>> {
    let mut defined: HashMap<[&str; 3], Vec<(AppId, &Kind)>> = HashMap::new();
    for (id, app) in tree.apps.iter_enumerated() {
        for kind in &app.contents().defined_kinds {
            let key = [&*app.cluster, &kind.group, &kind.kind];
            defined.entry(key).or_default().push((id, kind));
        }
    }
    let mut unserved = Vec::new();
    for (id, app) in tree.apps.iter_enumerated() {
        for (object_id, object) in app.contents().objects.iter_enumerated() {
            let key = [&*app.cluster, &object.kind.group, &object.kind.kind];
            let Some(crds) = defined.get(&key) else {
                continue;
            };
            if crds
                .iter()
                .all(|(_, kind)| kind.lacks_version(&object.version))
            {
                let (crd_app, kind) = *crds.iter().find(|(app, _)| *app == id).unwrap_or(&crds[0]);
                unserved.push(Unserved {
                    app: id,
                    id: object_id,
                    object,
                    kind,
                    crd_app,
                });
            }
        }
    }
    unserved
}
