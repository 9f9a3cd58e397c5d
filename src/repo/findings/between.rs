//! Findings between apps: declarations that are wrong or do nothing, needs that are reversed or
//! unenforced, and objects that several apps own.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::finding::{AppFinding, NAMES_SHOWN, Reach, names};
use crate::argocd::application::{AppKey, NotHeld};
use crate::finding::{Code, Finding, ObjectKey, Severity, Span, words};
use crate::limits;
use crate::render::Gap;
use crate::repo::needs::{ClusterIndex, Declared, Index};
use crate::repo::tree::{AppId, AppNeed, Held, Tree, deletes_in_reverse};
use crate::settings::MissingRefs;
use crate::waves::catalog::Indexed;

const STEPS_SHOWN: usize = 20;

pub fn cycles(tree: &Tree, needs: &[AppNeed], cycles: &[Vec<AppId>]) -> Vec<AppFinding> {
    let name = |app: AppId| tree.apps[app].name.as_str();
    let mut findings = Vec::new();
    for cycle in cycles {
        let mut shown: Vec<&str> = cycle.iter().take(STEPS_SHOWN).map(|&it| name(it)).collect();
        let more = format!("({} more)", cycle.len().saturating_sub(STEPS_SHOWN));
        if cycle.len() > STEPS_SHOWN {
            shown.push(&more);
        }
        let message = format!("dependency cycle: {} -> {}", shown.join(" -> "), shown[0]);
        let mut finding = Finding::error(Code::Cycle, message);
        for (position, &app) in cycle.iter().enumerate().take(STEPS_SHOWN) {
            let next = cycle[(position + 1) % cycle.len()];
            let need = needs.binary_search_by_key(&(app, next), |need| (need.app, need.on));
            let evidence = need.iter().flat_map(|&found| &needs[found].evidence);
            finding = match evidence.filter_map(|it| it.span.clone()).next() {
                Some(span) => {
                    finding.label(span, None, format!("{} is after {}", name(app), name(next)))
                }
                None if tree.is_ancestor(next, app) => {
                    finding.note(format!("{} creates {}", name(next), name(app)))
                }
                None => finding.note(format!("{} waits for {}", name(app), name(next))),
            };
        }
        findings.push(AppFinding::new(
            finding.help("remove one of these"),
            cycle.clone(),
        ));
    }
    findings
}

/// The faults in each app's declarations. The apps of a set share its template, and so one finding.
/// So do those of one entry of the ConfigMap.
pub fn faults(tree: &Tree, declared: Declared) -> Vec<AppFinding> {
    let mut findings: Vec<AppFinding> = Vec::new();
    if declared.controller_edges.len().max(declared.demands.len()) > limits::APP_NEEDS {
        let limit = limits::APP_NEEDS;
        let message =
            format!("the declarations stand for more than the limit of {limit} pairs of apps");
        let finding =
            Finding::error(Code::Limit, message).help("check one cluster's root at a time");
        findings.push(AppFinding::new(finding, Vec::new()));
    }
    for mut finding in declared.stray_entries {
        if finding.code == Code::MissingReference {
            finding = weigh_missing(tree, finding);
        }
        findings.push(AppFinding {
            reach: Reach::Broken,
            ..AppFinding::new(finding, Vec::new())
        });
    }
    let mut by_place: HashMap<(Code, String, Option<String>), usize> = HashMap::new();
    for (app, mut finding) in declared.findings {
        if let Some(label) = finding
            .labels
            .first()
            .filter(|it| is_shared(tree, app, &it.span))
        {
            let place = (finding.code, label.span.to_string(), label.focus.clone());
            let position = *by_place.entry(place).or_insert(findings.len());
            if let Some(first) = findings.get_mut(position) {
                first
                    .apps
                    .extend(Some(app).filter(|it| first.apps.last() != Some(it)));
                continue;
            }
        }
        if finding.code == Code::MissingReference {
            finding = weigh_missing(tree, finding);
        }
        findings.push(AppFinding {
            reach: Reach::Broken,
            ..AppFinding::new(finding, vec![app])
        });
    }
    for found in findings.iter_mut().filter(|found| found.apps.len() > 1) {
        let others = words::count(found.apps.len() - 1, "other app");
        found
            .finding
            .notes
            .push(format!("the same goes for {others}"));
    }
    findings
}

/// Whether a line may declare for other apps too, since it is not in the app's own manifest.
fn is_shared(tree: &Tree, app: AppId, span: &Span) -> bool {
    let spec = tree.apps[app].spec.as_ref();
    spec.is_some_and(|it| !Arc::ptr_eq(it.object.span().text(), span.text()))
}

fn weigh_missing(tree: &Tree, mut finding: Finding) -> Finding {
    if !tree.has_all_apps {
        finding.severity = Severity::Warning;
        return finding.note("it may be among the apps that couldn't be found from here");
    }
    if tree.settings.missing_refs == MissingRefs::Warn {
        finding.severity = Severity::Warning;
        return finding;
    }
    finding.help("if it belongs to another root, give that too, or set `missing-refs: warn`")
}

pub fn unenforced(tree: &Tree, declared: &Declared, needs: &[AppNeed]) -> Vec<AppFinding> {
    // By the line to edit, which the apps of a set share.
    let mut by_place: BTreeMap<(String, Obstacle), AppFinding> = BTreeMap::new();
    let mut report = |app: AppId, obstacle: Obstacle, span: Span| {
        let finding = Finding::warning(Code::Unenforced, "").at(span.clone());
        let found = by_place.entry((span.to_string(), obstacle));
        let found = found.or_insert_with(|| AppFinding::new(finding, Vec::new()));
        if found.apps.last() != Some(&app) {
            found.apps.push(app);
        }
    };
    let mut recorded: BTreeMap<Obstacle, Vec<AppId>> = BTreeMap::new();
    for need in needs.iter().filter(|need| need.held == Held::No) {
        let terms = &declared.terms[need.app];
        let span = need.evidence.iter().find_map(|it| it.span.clone());
        let (Some(why), Some(span)) = (Obstacle::of(terms.why_not_held), span) else {
            continue;
        };
        // The ConfigMap records the order of all the apps, also of those that a set syncs.
        if terms.is_ordered && !terms.is_ordered_by_annotation {
            recorded.entry(why).or_default().push(need.app);
        } else {
            report(need.app, why, span);
        }
    }
    for (id, app) in tree.apps.iter_enumerated() {
        let Some(spec) = &app.spec else { continue };
        if let Some(span) = spec.declared.infer_apps.as_ref()
            && let Some(why) = Obstacle::of(spec.application.why_not_held())
        {
            report(id, why, spec.in_users_files(span));
        }
        let is_dropped = spec.declared.in_spec.is_some() && !spec.through_plugin;
        if is_dropped && let Some(entry) = spec.depends_on_field() {
            report(id, Obstacle::InSpec, spec.in_users_files(&entry.span()));
        }
        if declared.terms[id].relies_on_parent
            && has_native_parent(tree, id)
            && let Some(item) = spec.declared.depends_on.first()
        {
            report(id, Obstacle::NativeParent, spec.in_users_files(&item.span));
        }
    }

    let mut findings = Vec::new();
    for ((_, obstacle), mut found) in by_place {
        let (why, help) = obstacle.words();
        let apps = names(tree, &found.apps);
        found.finding.message = format!("nothing enforces the dependencies of {apps}: {why}");
        found.finding.help.push(help.to_owned());
        findings.push(found);
    }
    for (why, mut apps) in recorded {
        apps.dedup();
        let (why, help) = why.words();
        let message = format!(
            "nothing enforces the dependencies of {}: {why}",
            names(tree, &apps)
        );
        let finding = Finding::new(Severity::Note, Code::Unenforced, message);
        findings.push(AppFinding::new(finding.help(help), apps));
    }
    findings
}

/// Whether the app's parent is known to be rendered by no plugin. Another plugin may pipe its output
/// through this one.
fn has_native_parent(tree: &Tree, id: AppId) -> bool {
    let app = &tree.apps[id];
    let (Some(spec), Some((parent, _))) = (&app.spec, app.parent) else {
        return false;
    };
    let parent = &tree.apps[parent];
    !spec.through_plugin && parent.spec.is_some() && !parent.render.gaps.iter().any(Gap::is_plugin)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Obstacle {
    OptedOut,
    RollingSync,
    InSpec,
    NativeParent,
}

impl Obstacle {
    /// An app that is synced by hand has none, since `argocd-dag sync` heeds what it declares.
    fn of(why_not_held: Option<NotHeld>) -> Option<Self> {
        match why_not_held? {
            NotHeld::OptedOut => Some(Self::OptedOut),
            NotHeld::RollingSync => Some(Self::RollingSync),
            NotHeld::Manual => None,
        }
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::OptedOut => (
                "`hold: \"false\"` keeps the controller off",
                "remove `argocd-dag/hold`, or the dependencies",
            ),
            Self::RollingSync => (
                "the controller doesn't hold the syncs of `RollingSync`",
                "remove the set's `strategy`, or the dependencies",
            ),
            Self::InSpec => (
                "Argo CD drops `spec.dependsOn`",
                "write the annotation `argocd-dag/depends-on`, or render the parent with the plugin",
            ),
            Self::NativeParent => (
                "one of them is no Application, and Argo CD renders the parent without the plugin",
                "name the Application that brings the object, or render the parent with the plugin",
            ),
        }
    }
}

/// One finding for each app that runs before what it needs. A need that is part of a declared cycle
/// is reported as that cycle.
pub fn reversed(tree: &Tree, needs: &[AppNeed], cycles: &[Vec<AppId>]) -> Vec<AppFinding> {
    let in_cycles: HashSet<AppId> = cycles.iter().flatten().copied().collect();
    let is_new = |need: &&AppNeed| !(in_cycles.contains(&need.app) && in_cycles.contains(&need.on));
    let reversed = needs
        .iter()
        .filter(|need| need.is_hard() && need.held == Held::Reversed);
    let reversed: Vec<&AppNeed> = reversed.filter(is_new).collect();

    let mut findings = Vec::new();
    for of_app in reversed.chunk_by(|left, right| left.app == right.app) {
        let (app, first) = (&tree.apps[of_app[0].app], of_app[0]);
        let providers: Vec<AppId> = of_app.iter().map(|need| need.on).collect();
        let (name, others) = (&app.name, names(tree, &providers));
        let verb = if providers.len() == 1 { "is" } else { "are" };
        let message = format!("{name} needs {others}, which {verb} made to wait for {name}");
        let mut evidence = of_app.iter().flat_map(|need| &need.evidence);
        let is_certain = evidence.any(|it| it.is_hard && !it.is_guess);
        let severity = if is_certain {
            Severity::Warning
        } else {
            Severity::Note
        };
        let mut finding = Finding::new(severity, Code::ReversedNeed, message)
            .at(first.evidence[0].span.clone().or_else(|| app.span()))
            .at(tree.apps[first.on].span());
        for need in of_app.iter().take(NAMES_SHOWN) {
            finding = finding.note(need.evidence[0].sentence());
        }
        let help = if first.evidence[0].is_declared() {
            format!("a first sync hangs; put {name} in a later wave, or remove the dependency")
        } else {
            format!(
                "let {name} go after {others}, or move the object to the app that has what it needs"
            )
        };
        findings.push(AppFinding {
            objects: of_app
                .iter()
                .map(|need| need.evidence[0].object.clone())
                .collect(),
            ..AppFinding::new(finding.help(help), vec![first.app])
        });
    }
    findings
}

/// One finding for each provider that nothing makes its users wait for, the most needed first.
/// Retries often succeed, so it is only a note.
pub fn unheld(tree: &Tree, needs: &[AppNeed]) -> Vec<AppFinding> {
    let mut by_provider: BTreeMap<AppId, Vec<&AppNeed>> = BTreeMap::new();
    for need in needs {
        if need.is_hard() && need.held == Held::No && !need.is_declared() {
            by_provider.entry(need.on).or_default().push(need);
        }
    }
    let mut findings = Vec::new();
    for (on, needs) in by_provider {
        let apps: Vec<AppId> = needs.iter().map(|need| need.app).collect();
        let (provider, first) = (&tree.apps[on], &tree.apps[apps[0]].name);
        let (name, users) = (&provider.name, names(tree, &apps));
        let message = match apps.len() {
            1 => format!("{users} needs {name}, and nothing makes it wait"),
            _ => format!("{users} need {name}, and nothing makes them wait"),
        };
        let mut finding = Finding::new(Severity::Note, Code::UnheldNeed, message)
            .note(format!("in {first}, {}", needs[0].evidence[0].sentence()))
            .about(provider.key.to_object_key(), None);
        if let Some(set) = provider.set_name() {
            finding = finding.note(format!(
                "{name} comes from ApplicationSet/{set}, and no wave waits for a set's apps"
            ));
        }
        let help = if tree.are_in_one_line(on, apps[0]) {
            "put what is needed in an earlier wave of the parent"
        } else {
            "to have the controller keep this order, declare it with `migrate --all-apps \
             --declarations FILE`"
        };
        findings.push(AppFinding::new(finding.help(help), apps));
    }
    findings.sort_by_key(|found| std::cmp::Reverse(found.apps.len()));
    findings
}

/// One note for each `RollingSync` set whose steps keep an order that its deletion doesn't.
pub fn rolling_deletions(tree: &Tree, needs: &[AppNeed]) -> Vec<AppFinding> {
    let set_of = |app: AppId| {
        let spec = tree.apps[app].spec.as_ref()?;
        let key = AppKey::new(&spec.key().namespace, spec.application.set_name()?);
        Some((&spec.argocd_cluster, key))
    };
    let mut seen = HashSet::new();
    let mut findings = Vec::new();
    for need in needs.iter().filter(|need| need.is_hard()) {
        let app = &tree.apps[need.app];
        if let Some(spec) = &app.spec
            && let Some(set) = &spec.set
            && spec.application.is_in_rolling_sync
            && spec.application.deletes_its_objects()
            && !deletes_in_reverse(set)
            && let Some((cluster, key)) =
                set_of(need.app).filter(|it| set_of(need.on).as_ref() == Some(it))
            && seen.insert((cluster, key.clone()))
        {
            let message = format!(
                "deleting ApplicationSet/{} would delete its apps all at once, although {} needs {}",
                key.name, app.name, tree.apps[need.on].name
            );
            let strategy = set
                .root()
                .get("spec")
                .and_then(|spec| spec.entry("strategy"));
            let finding = Finding::new(Severity::Note, Code::DeletionOrder, message)
                .at(strategy.map(|entry| entry.key.span()))
                .note(format!("in {}, {}", app.name, need.evidence[0].sentence()))
                .help("give its `strategy` `deletionOrder: Reverse`")
                .about(key.to_set_key(), None);
            findings.push(AppFinding::new(finding, vec![need.app]));
        }
    }
    findings
}

/// One finding for each set of owners.
pub fn shared_objects(tree: &Tree, index: &Index) -> Vec<AppFinding> {
    let mut by_owners: BTreeMap<Vec<AppId>, Vec<String>> = BTreeMap::new();
    for cluster in index.clusters() {
        for (key, apps) in owners(cluster)
            .into_iter()
            .filter(|(_, apps)| apps.len() > 1)
        {
            let title = match &key.namespace {
                Some(namespace) => format!("{}/{namespace}/{}", key.kind, key.name),
                None => key.to_string(),
            };
            by_owners.entry(apps).or_default().push(title);
        }
    }

    let mut findings = Vec::new();
    for (apps, mut objects) in by_owners {
        objects.sort();
        let each = if apps.len() == 2 { "both" } else { "all" };
        let shown = words::some_of(objects.iter(), NAMES_SHOWN);
        let message = format!("{} {each} own {shown}", names(tree, &apps));
        let finding = Finding::warning(Code::SharedObject, message)
            .at(tree.apps[apps[1]].span())
            .note(
                "the apps overwrite each other on every sync, and deleting one of them can delete \
                 the object",
            )
            .help("keep it in one app, and let the others depend on that");
        findings.push(AppFinding {
            objects,
            ..AppFinding::new(finding, apps)
        });
    }
    findings
}

fn owners(cluster: &ClusterIndex) -> HashMap<ObjectKey, Vec<AppId>> {
    let mut owners: HashMap<ObjectKey, Vec<AppId>> = HashMap::new();
    for (_, provider) in cluster.catalog.iter() {
        // Argo CD doesn't keep a hook in step with git.
        let Some(object) = provider.object().filter(|object| !object.is_hook) else {
            continue;
        };
        // An empty namespace is a destination that is not known.
        if provider.namespace() == Some("") {
            continue;
        }
        let key = ObjectKey {
            namespace: provider.namespace().map(str::to_owned),
            ..object.key()
        };
        let apps = owners.entry(key).or_default();
        if apps.last() != Some(&provider.app) {
            apps.push(provider.app);
        }
    }
    owners
}
