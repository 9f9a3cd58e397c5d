//! Gathers the findings of all apps, and applies `allow` and `strict`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::finding::{AppFinding, NAMES_SHOWN, Reach};
use super::{between, each_app, loops, provisions};
use crate::finding::{Code, Finding, Severity, Span, words};
use crate::repo::needs::{Declared, Index, UnmetNeed};
use crate::repo::tree::{AppId, AppNeed, Tree};

/// The findings about one app each are not yet [merged](each_app::merge).
pub fn find(
    tree: &Tree,
    index: &Index,
    declared: Declared,
    needs: &[AppNeed],
    unmet: &[UnmetNeed],
    cycles: &[Vec<AppId>],
) -> Vec<AppFinding> {
    let mut all = Vec::new();
    for (app, finding) in &tree.findings {
        let mut found = AppFinding::new(finding.clone(), Vec::from_iter(*app));
        if finding.code == Code::BadSet && !tree.apps.is_empty() {
            found.reach = Reach::Broken;
        }
        all.push(found);
    }
    all.extend(between::cycles(tree, needs, cycles));
    all.extend(between::unenforced(tree, &declared, needs));
    all.extend(between::faults(tree, declared));
    all.extend(between::reversed(tree, needs, cycles));
    all.extend(between::shared_objects(tree, index));
    all.extend(provisions::unserved(tree));
    all.extend(each_app::broken(tree));
    all.extend(partly_rendered(tree));
    all.extend(provisions::unmet(tree, unmet));
    all.extend(between::unheld(tree, needs));
    all.extend(between::rolling_deletions(tree, needs));
    all.extend(loops::find(tree, needs));
    all.extend(each_app::within(tree));
    admit(tree, all)
}

/// Points findings at the files to edit, and applies `allow` and `strict` to them.
pub fn admit(tree: &Tree, mut findings: Vec<AppFinding>) -> Vec<AppFinding> {
    relocate(tree, &mut findings);
    findings.retain(|found| !is_allowed(tree, found));
    if tree.settings.strict {
        for found in &mut findings {
            found.finding.make_strict();
        }
    }
    findings
}

/// Whether a finding is allowed: by the root's setting, or by an annotation on each of its
/// Applications or their sets.
fn is_allowed(tree: &Tree, found: &AppFinding) -> bool {
    let code = found.finding.code;
    let allows = |&app: &AppId| tree.apps[app].allows(code);
    let everywhere = tree.settings.allow.iter().any(|name| name == code.name());
    let is_settled = code == Code::ApplicationHealth && tree.checks_applications();
    let by_each = !found.apps.is_empty() && found.apps.iter().all(allows);
    // What these two errors miss may have moved out of the repository.
    let may_be_allowed =
        !found.finding.is_error() || matches!(code, Code::BrokenNeed | Code::DeletesOthers);
    may_be_allowed && (everywhere || is_settled || by_each)
}

/// Points labels at the files to edit. They start out in a parent's output, which may be Helm's or
/// Kustomize's.
fn relocate(tree: &Tree, findings: &mut [AppFinding]) {
    let mut holders: BTreeMap<*const _, AppId> = BTreeMap::new();
    for (id, app) in tree.apps.iter_enumerated() {
        for child in &app.contents().children {
            let text = Arc::as_ptr(child.object.span().text());
            holders.entry(text).or_insert(id);
        }
    }
    let mut by_holder: BTreeMap<AppId, Vec<&mut Span>> = BTreeMap::new();
    for label in findings.iter_mut().flat_map(|it| &mut it.finding.labels) {
        if let Some(&holder) = holders.get(&Arc::as_ptr(label.span.text())) {
            by_holder.entry(holder).or_default().push(&mut label.span);
        }
    }
    for (holder, mut spans) in by_holder {
        for source_map in &tree.apps[holder].render.source_maps {
            source_map.relocate_spans(spans.iter_mut().map(|span| &mut **span).collect());
        }
    }
}

fn partly_rendered(tree: &Tree) -> Option<AppFinding> {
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
