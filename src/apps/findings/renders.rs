//! What is known of each app by itself. Apps that render alike share a finding.

use std::collections::BTreeMap;

use super::model::{AppFinding, NAMES_SHOWN, Reach, names};
use crate::apps::tree::{AppId, Render, RenderId, Tree};
use crate::finding::{Code, Finding, Severity, words};

fn by_render(tree: &Tree) -> Vec<(&Render, Vec<AppId>)> {
    let mut renders: BTreeMap<RenderId, (&Render, Vec<AppId>)> = BTreeMap::new();
    for (id, app) in tree.apps.iter_enumerated() {
        let entry = renders.entry(app.render.id);
        entry
            .or_insert_with(|| (&app.render, Vec::new()))
            .1
            .push(id);
    }
    renders.into_values().collect()
}

pub fn broken(tree: &Tree) -> Vec<AppFinding> {
    let mut findings = Vec::new();
    for (render, apps) in by_render(tree) {
        let Some(mut finding) = render.error.clone() else {
            continue;
        };
        let first = &tree.apps[apps[0]];
        if let Some(spec) = &first.spec {
            for label in &mut finding.labels {
                label.span = spec.in_users_files(&label.span);
            }
        }
        if finding.labels.is_empty() {
            finding = finding.at(first.span());
        }
        finding.message = format!("{}: {}", names(tree, &apps), finding.message);
        // If the only root is broken there is nothing else to show, so every command fails.
        let reach = if tree.apps.len() == 1 && first.set_name().is_none() {
            Reach::Everywhere
        } else {
            Reach::Broken
        };
        findings.push(AppFinding {
            reach,
            ..AppFinding::new(finding, apps)
        });
    }
    findings
}

pub fn partly_rendered(tree: &Tree) -> Option<AppFinding> {
    let with_gaps = tree.apps.iter_enumerated();
    let with_gaps: Vec<_> = with_gaps
        .filter(|(_, app)| !app.render.gaps.is_empty())
        .collect();
    if with_gaps.is_empty() {
        return None;
    }
    let apps = words::count(with_gaps.len(), "app");
    let message = format!("{apps} couldn't be read in full, so some needs may be missing");
    let mut finding = Finding::new(Severity::Note, Code::PartlyRendered, message);
    for (_, app) in with_gaps.iter().take(NAMES_SHOWN) {
        finding = finding.note(format!("{}: {}", app.name, app.render.gaps[0].message));
    }
    if with_gaps.len() > NAMES_SHOWN {
        finding = finding.note("`plan --all-apps -o json` lists them all");
    }
    let gaps = with_gaps.iter().flat_map(|(_, app)| &app.render.gaps);
    for help in gaps.filter_map(|gap| gap.help.as_ref()) {
        if finding.help.len() < NAMES_SHOWN && !finding.help.contains(help) {
            finding.help.push(help.clone());
        }
    }
    Some(AppFinding::new(
        finding,
        with_gaps.iter().map(|(id, _)| *id).collect(),
    ))
}

pub fn within_apps(tree: &Tree) -> Vec<AppFinding> {
    let mut findings = Vec::new();
    for (render, apps) in by_render(tree) {
        for own in &render.contents.findings {
            let mut finding = own.finding.clone();
            finding.message = format!("{}: {}", names(tree, &apps), finding.message);
            findings.push(AppFinding {
                finding,
                apps: apps.clone(),
                objects: own.objects.clone(),
                reach: Reach::WithinApp,
            });
        }
    }
    findings
}
