//! Declarations between apps that are wrong, or that do nothing.

use std::collections::{BTreeMap, HashMap};

use super::model::{AppFinding, Reach, names};
use crate::apps::model::{AppNeed, Held};
use crate::apps::needs::Declared;
use crate::apps::tree::{AppId, Tree};
use crate::argocd::application::NotHeld;
use crate::finding::{Code, Finding, Severity, Span, words};
use crate::limits;
use crate::settings::MissingRefs;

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
    let mut by_place: HashMap<(Code, String, Option<String>), usize> = HashMap::new();
    for (app, mut finding) in declared.findings {
        let spec = tree.apps[app].spec.as_ref();
        if let Some(label) = finding
            .labels
            .first()
            .filter(|_| spec.is_some_and(|it| it.set.is_some()))
        {
            let place = (finding.code, label.span.to_string(), label.focus.clone());
            let position = *by_place.entry(place).or_insert(findings.len());
            if let Some(first) = findings.get_mut(position) {
                first.apps.push(app);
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
            .push(format!("the same goes for {others} of its set"));
    }
    findings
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

pub fn unenforced(tree: &Tree, needs: &[AppNeed]) -> Vec<AppFinding> {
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
    for need in needs.iter().filter(|need| need.held == Held::No) {
        let spec = tree.apps[need.app].spec.as_ref();
        let span = need.evidence.iter().find_map(|it| it.span.clone());
        if let (Some(spec), Some(span)) = (spec, span)
            && let Some(why) = spec.application.why_not_held()
        {
            report(need.app, Obstacle::NotHeld(why), span);
        }
    }
    for (id, app) in tree.apps.iter_enumerated() {
        let Some(spec) = &app.spec else { continue };
        if let Some(span) = spec.declared.infer_apps.as_ref()
            && let Some(why) = spec.application.why_not_held()
        {
            report(id, Obstacle::NotHeld(why), spec.in_users_files(span));
        }
        let is_dropped = spec.declared.in_spec.is_some() && !spec.through_plugin;
        if is_dropped && let Some(entry) = spec.depends_on_field() {
            report(id, Obstacle::InSpec, spec.in_users_files(&entry.span()));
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
    findings
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Obstacle {
    NotHeld(NotHeld),
    InSpec,
}

impl Obstacle {
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::NotHeld(NotHeld::OptedOut) => (
                "`hold: \"false\"` keeps the controller off",
                "remove `argocd-dag/hold`, or the dependencies",
            ),
            Self::NotHeld(NotHeld::RollingSync) => (
                "the controller doesn't hold the syncs of `RollingSync`",
                "remove the set's `strategy`, or the dependencies",
            ),
            Self::NotHeld(NotHeld::Manual) => (
                "the controller holds only automated syncs",
                "set `spec.syncPolicy.automated`",
            ),
            Self::InSpec => (
                "Argo CD drops `spec.dependsOn`",
                "write the annotation `argocd-dag/depends-on`, or render the parent with the plugin",
            ),
        }
    }
}
