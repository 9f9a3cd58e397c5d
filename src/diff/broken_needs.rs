//! `broken-need`: what an app needs, and the change takes away.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::removals::{Fate, Removals};
use super::sides::Sides;
use crate::finding::{Code, Finding, ObjectKey, Severity, words};
use crate::k8s::kind::{CRD, JOB, NAMESPACE};
use crate::render::GapKind;
use crate::repo::{
    self, AppFinding, AppId, NAMES_SHOWN, ObjectSummary, Part, RepoApp, UnmetNeed, Unserved, names,
};
use crate::waves::hazards::refusals::how_to_update;

const HOW_TO_ALLOW: &str = "if it now comes from outside the repository, give `--allow broken-need`, \
    or put `argocd-dag/allow: broken-need` on what needs it";

/// One finding for each provider. The copies of one in several clusters count as one.
pub fn find(sides: &Sides, removals: &Removals) -> Vec<AppFinding> {
    let mut by_provider: BTreeMap<_, Vec<UnmetNeed>> = BTreeMap::new();
    let newcomers = Newcomers::new(sides);
    for need in repo::lost_needs(sides.old, sides.new, &sides.origins) {
        if is_taken_away(sides, removals, need.provider) && !is_allowed(sides, need.user) {
            let doubt = newcomers.doubt(&need);
            let key = (
                need.evidence.provider.clone(),
                need.namespace.clone(),
                doubt,
            );
            by_provider.entry(key).or_default().push(need);
        }
    }
    let mut findings = Vec::new();
    for ((_, _, doubt), mut needs) in by_provider {
        needs.sort_by_key(|need| (severity(sides, removals, need), need.user));
        findings.push(describe(sides, removals, &newcomers, &needs, doubt));
    }
    findings.extend(lost_versions(sides));
    findings
}

/// A lookup may also come out otherwise because of what else has changed, such as a CRD that showed
/// the scope of a kind.
fn is_taken_away(sides: &Sides, removals: &Removals, provider: Part) -> bool {
    let old = &sides.old.apps[provider.app];
    match sides.after(provider.app) {
        Some(new) => {
            let is_same = Arc::ptr_eq(&old.render, &new.render) && old.cluster == new.cluster;
            !is_same && !new.render.has_lost_objects()
        }
        None => removals.is_removed(provider.app),
    }
}

fn is_allowed(sides: &Sides, user: Part) -> bool {
    let object = sides.new.object(user);
    sides.new.apps[user.app].allows(Code::BrokenNeed)
        || object.is_some_and(|it| it.allowed.contains(&Code::BrokenNeed))
}

/// Only a new cluster misses what is kept on purpose, or a Namespace that nothing deletes.
fn severity(sides: &Sides, removals: &Removals, need: &UnmetNeed) -> Severity {
    let evidence = &need.evidence;
    let is_namespace = evidence.provider.starts_with(&format!("{NAMESPACE}/"));
    let is_still_there = match removals.of(need.provider) {
        Fate::Kept => true,
        Fate::Deleted(_) => is_namespace && sides.old.object(need.provider).is_none(),
        _ => is_namespace,
    };
    if evidence.is_hard && !evidence.is_guess && !is_still_there {
        Severity::Error
    } else {
        Severity::Warning
    }
}

/// The gravest of the needs comes first.
fn describe(
    sides: &Sides,
    removals: &Removals,
    newcomers: &Newcomers,
    needs: &[UnmetNeed],
    doubt: Option<String>,
) -> AppFinding {
    let first = &needs[0];
    let mut seen = HashSet::new();
    let of_each_app = Vec::from_iter(needs.iter().filter(|need| seen.insert(need.user.app)));
    let apps = Vec::from_iter(of_each_app.iter().map(|need| need.user.app));

    let (provider, holder) = (
        &first.evidence.provider,
        &sides.old.apps[first.provider.app].name,
    );
    let verb = if apps.len() == 1 { "needs" } else { "need" };
    let cause = match sides.new_ids[first.provider.app] {
        None => format!("whose app {holder} is removed"),
        Some(id) if apps == [id] => "which it no longer has".to_owned(),
        Some(_) => format!("which {holder} no longer provides"),
    };
    let wanted = first.product.as_ref().unwrap_or(provider);
    let message = format!("{} {verb} {wanted}, {cause}", names(sides.new, &apps));
    let mut finding = Finding::new(severity(sides, removals, first), Code::BrokenNeed, message);
    for need in of_each_app.iter().take(NAMES_SHOWN) {
        let app = &sides.new.apps[need.user.app].name;
        finding = finding.note(format!("in {app}, {}", need.evidence.sentence()));
    }
    if matches!(removals.of(first.provider), Fate::Kept | Fate::Abandoned) {
        finding =
            finding.note("Argo CD leaves it in the cluster, unmanaged; a new cluster will lack it");
    }
    if let Some(doubt) = doubt {
        finding.severity = Severity::Note;
        finding = finding.note(doubt);
    }
    finding = match newcomers.successor(first.provider) {
        Some((app, successor)) => {
            let span = sides.new.apps[app].render.span_of(&successor.key());
            let help = format!(
                "if {} takes its place, name that wherever it is needed",
                successor.title()
            );
            finding.label(span, None, "this is new").help(help)
        }
        None => finding.help("keep it until nothing needs it"),
    };
    finding = finding.at(first.evidence.span.clone());

    let mut found = AppFinding::new(finding.help(HOW_TO_ALLOW), apps);
    found.parts = needs.iter().map(|need| need.user).collect();
    found.objects.push(provider.clone());
    let mut seen = HashSet::new();
    let users = needs.iter().map(|need| &need.evidence.object);
    found
        .objects
        .extend(users.filter(|&it| seen.insert(it)).cloned());
    found
}

/// What the change adds, and so what may stand in for a provider.
struct Newcomers<'a> {
    sides: &'a Sides<'a>,
    objects: Vec<(AppId, &'a ObjectSummary)>,
}

impl<'a> Newcomers<'a> {
    fn new(sides: &'a Sides<'a>) -> Self {
        let created = sides
            .old_ids
            .iter_enumerated()
            .filter(|(_, old)| old.is_none());
        let ids = created
            .map(|(id, _)| id)
            .chain(sides.rendered_twice().map(|(_, id)| id));
        let mut objects = Vec::new();
        for id in ids {
            let before = sides
                .before(id)
                .into_iter()
                .flat_map(|app| &app.contents().objects);
            let known: HashSet<ObjectKey> = before.map(ObjectSummary::key).collect();
            let now = sides.new.apps[id].contents().objects.iter();
            objects.extend(
                now.filter(|it| !known.contains(&it.key()))
                    .map(|it| (id, it)),
            );
        }
        Self { sides, objects }
    }

    /// The new object of the same kind and app whose name is most like the provider's.
    fn successor(&self, provider: Part) -> Option<(AppId, &'a ObjectSummary)> {
        let (old, app) = (
            self.sides.old.object(provider)?,
            self.sides.new_ids[provider.app]?,
        );
        let alike = self
            .objects
            .iter()
            .filter(|(id, new)| *id == app && new.kind.kind == old.kind.kind);
        let distance = |new: &ObjectSummary| strsim::levenshtein(&old.name, &new.name);
        alike
            .filter(|(_, new)| new.name != old.name)
            .min_by_key(|(_, new)| distance(new))
            .copied()
    }

    /// Why the need may be met after all, by something whose objects can't be seen from here.
    fn doubt(&self, need: &UnmetNeed) -> Option<String> {
        let sides = self.sides;
        let cluster = &sides.old.apps[need.provider.app].cluster;
        let provider = sides.new_ids[need.provider.app];
        let old = sides.old.object(need.provider);
        let own_name = old
            .filter(|it| it.is(&NAMESPACE))
            .map(|it| it.name.as_str());
        let namespace = need.namespace.as_deref().or(own_name);
        let has_address =
            |app: &RepoApp| Some(app.application()?.spec.destination.server().is_some());
        if let Some(new) = sides.after(need.provider.app)
            && new.cluster != *cluster
            && has_address(new) != has_address(&sides.old.apps[need.provider.app])
        {
            return Some(format!(
                "{cluster} and {} may be one cluster, which `--clusters` would tell",
                new.cluster
            ));
        }
        if let Some(doubt) = unread_provider(sides, cluster, namespace, provider) {
            return Some(doubt);
        }
        // An operator often names what it makes after its resource.
        let name = need.name.as_deref()?;
        let old = old?;
        let (app, maker) = self.objects.iter().find(|(app, new)| {
            sides.new.apps[*app].cluster == *cluster
                && (new.kind.is_custom() || new.is(&JOB))
                && new.provides.is_empty()
                && new.kind.kind != old.kind.kind
                && namespace.is_some_and(|it| new.namespace.as_deref() == Some(it))
                && name
                    .strip_prefix(&new.name)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
        })?;
        let app = &sides.new.apps[*app].name;
        Some(format!(
            "{} is new in {app}, and may make it",
            maker.title()
        ))
    }
}

/// A sentence on a part that was not read, has changed too, and may now hold an object.
///
/// A new part may hold anything. One that was there before is taken to keep to its own app and
/// namespace, and to what is cluster-scoped.
pub fn unread_provider(
    sides: &Sides,
    cluster: &str,
    namespace: Option<&str>,
    former_app: Option<AppId>,
) -> Option<String> {
    let apps = sides.new.apps.iter_enumerated();
    for (id, app) in apps.filter(|(_, app)| app.cluster == cluster && !app.render.gaps.is_empty()) {
        for (gap, was_there) in sides.changed_gaps(id) {
            let own_namespace = match &gap.kind {
                GapKind::Chart { namespace, .. } => namespace.as_deref(),
                _ => None,
            };
            let is_near = namespace.is_none()
                || namespace == own_namespace.or(app.destination_namespace())
                || former_app == Some(id);
            if is_near || !was_there {
                let (name, gap) = (&app.name, &gap.message);
                return Some(format!(
                    "{name} changes too, and may now provide it, but {gap}"
                ));
            }
        }
    }
    None
}

/// The versions that a CRD served, and no longer does.
fn lost_versions(sides: &Sides) -> Vec<AppFinding> {
    let mut unserved = repo::unserved_versions(sides.new);
    unserved.retain(|now| {
        let app = &sides.new.apps[now.app];
        let neighbours = sides
            .old
            .apps
            .iter()
            .filter(|old| old.cluster == app.cluster);
        let mut kinds = neighbours.flat_map(|old| &old.contents().defined_kinds);
        let was_served = kinds.any(|old| {
            (&old.group, &old.kind) == (&now.kind.group, &now.kind.kind)
                && !old.lacks_version(&now.object.version)
        });
        was_served && !is_allowed(sides, now.part())
    });
    let mut findings = Vec::new();
    for users in repo::by_version(unserved) {
        let first = &users[0];
        let (kind, holder) = (first.kind, &sides.new.apps[first.crd_app]);
        let parts = users.iter().map(Unserved::part).collect();
        findings.push(AppFinding::about_parts(
            sides.new,
            parts,
            |apps, objects| {
                let verb = if apps.len() == 1 { "needs" } else { "need" };
                let message = format!(
                    "{} {verb} {} in `{}/{}`, which its CRD in {} no longer serves",
                    names(sides.new, apps),
                    kind.kind,
                    kind.group,
                    first.object.version,
                    holder.name
                );
                let crd = ObjectKey::new(
                    CRD.group().unwrap_or_default(),
                    CRD.kind(),
                    "",
                    &kind.resource(),
                );
                let objects = words::some_of(objects.iter(), NAMES_SHOWN);
                Finding::error(Code::BrokenNeed, message)
                    .at(holder.render.span_of(&crd))
                    .note(format!("that is the version of {objects}"))
                    .help(how_to_update(kind))
            },
        ));
    }
    findings
}
