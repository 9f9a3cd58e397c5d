//! Gathers the findings, and applies `allow` and `strict`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::model::{AppFinding, Reach};
use super::{declarations, needs, renders, shared};
use crate::apps::model::AppNeed;
use crate::apps::needs::{Declared, Index};
use crate::apps::tree::{AppId, Tree};
use crate::finding::{Code, Span};

pub fn find(
    tree: &Tree,
    index: &Index,
    declared: Declared,
    needs: &[AppNeed],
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
    all.extend(declarations::cycles(tree, needs, cycles));
    all.extend(declarations::unenforced(tree, needs));
    all.extend(declarations::faults(tree, declared));
    all.extend(needs::reversed(tree, needs, cycles));
    all.extend(shared::find(tree, index));
    all.extend(renders::broken(tree));
    all.extend(renders::partly_rendered(tree));
    all.extend(needs::unheld(tree, needs));
    all.extend(needs::loops(tree, needs));
    relocate(tree, &mut all);
    all.extend(renders::within_apps(tree));

    all.retain(|found| !is_allowed(tree, found));
    if tree.settings.strict {
        for found in &mut all {
            found.finding.make_strict();
        }
    }
    all.sort_by_key(|found| (found.finding.severity, found.reach == Reach::WithinApp));
    all
}

/// Whether a finding is allowed: by the root's setting, or by an annotation on each of its
/// Applications or their sets.
fn is_allowed(tree: &Tree, found: &AppFinding) -> bool {
    let code = found.finding.code;
    let allows = |&app: &AppId| {
        let spec = tree.apps[app].spec.as_ref();
        spec.is_some_and(|spec| spec.declared.allow.contains(&code))
    };
    let everywhere = tree.settings.allow.iter().any(|name| name == code.name());
    let is_settled = code == Code::ApplicationHealth && tree.checks_applications();
    let by_each = !found.apps.is_empty() && found.apps.iter().all(allows);
    !found.finding.is_error() && (everywhere || is_settled || by_each)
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
