//! One app of the graph: the terms on which it is held, and what is wrong with what it declares.

use std::time::Duration;

use super::declared::Remarks;
use super::file::AppsFile;
use super::node::{AppNode, Target};
use crate::argocd::application::{AppKey, Application};
use crate::declare::declarations::Declarations;
use crate::declare::dialect::{self, is_heeded_by_policy};
use crate::declare::key::Key;
use crate::declare::rollout::{AtOnce, Hold};
use crate::finding::{Code, Finding, Severity};
use crate::graph::ItemId;

/// How many findings one condition shows.
const FINDINGS_SHOWN: usize = 3;
/// How many characters of one finding it shows. A finding may quote an annotation of any length.
const FINDING_LENGTH: usize = 600;

/// An app in the graph.
pub struct Member {
    pub id: ItemId,
    pub key: AppKey,
    /// It has something to wait for, so the policy is meant to refuse its syncs.
    pub is_ordered: bool,
    /// An annotation says so, which is all that the policy of `deploy/controller` looks at.
    pub is_ordered_by_annotation: bool,
    /// It is not held whatever it declares, since that could hold the commit that ends the hold.
    pub is_exempt: bool,
    /// `None` unless it declares that.
    pub hold: Option<Hold>,
    /// How long its dependencies must have been ready.
    pub soak: Option<Duration>,
    /// `None` too for an app that no set generates.
    pub at_once: Option<AtOnce>,
    /// Whether another app may wait only while this one has a change on its way.
    pub has_changes_awaited: bool,
    /// It has `infer-apps`.
    pub infers: bool,
    /// It infers, and uses a CRD that no app is known to bring.
    pub lacks_crd: bool,
    /// The sets that it names and that have no app for its destination. It waits for all their apps.
    pub distant_sets: Vec<AppKey>,
    /// It requires an object that is no Application, for which only its parent's waves can wait.
    pub relies_on_parent: bool,
    /// It has `delete-in-order`, and the sync option without which that does nothing.
    pub deletes_in_order: bool,
    /// What is wrong with its declarations. An error holds the app.
    pub findings: Vec<Finding>,
}

impl Member {
    pub(super) fn new(id: ItemId, app: &AppNode, target: &Target, remarks: Remarks) -> Self {
        let (declared, mut findings) = (&target.declared, remarks.findings);
        let mut annotated = Declarations::default();
        dialect::add_values(&mut annotated, &app.annotations, "", &mut Vec::new());
        let at_once = declared.at_once.as_ref().filter(|_| app.set.is_some());
        let may_wait = declared.hold != Some(Hold::Never);
        let is_ordered = may_wait && (has_dependencies(declared) || at_once.is_some());
        if is_ordered && app.installs_controller {
            findings.push(own_app(&target.label));
        }
        if declared.deletes_in_order && !app.confirms_deletion {
            findings.push(unconfirmed_deletion(&target.label));
        }
        // An entry of the ConfigMap may be for many apps, and need not fit each.
        if let Some(soak) = annotated
            .soak
            .as_ref()
            .filter(|_| !has_dependencies(declared))
        {
            let finding = no_effect(Key::Soak, &target.label).at(soak.span.clone());
            findings.push(finding.help("put it on the apps that depend on this one"));
        }
        if let Some(at_once) = annotated.at_once.as_ref().filter(|_| app.set.is_none()) {
            let finding = no_effect(Key::AtOnce, &target.label).at(at_once.span.clone());
            findings.push(finding.help("put it in the template of an ApplicationSet"));
        }
        Self {
            id,
            key: app.key.clone(),
            is_ordered: is_ordered && !app.installs_controller,
            is_ordered_by_annotation: annotated.infer_apps.is_some()
                || app
                    .annotations
                    .iter()
                    .any(|it| is_heeded_by_policy(&it.key)),
            is_exempt: app.installs_controller,
            hold: declared.hold,
            soak: declared
                .soak
                .as_ref()
                .map(|it| Duration::from_secs(it.value)),
            at_once: at_once.map(|it| it.value),
            has_changes_awaited: false,
            infers: declared.infer_apps.is_some(),
            lacks_crd: false,
            distant_sets: remarks.distant_sets,
            relies_on_parent: remarks.relies_on_parent,
            deletes_in_order: declared.deletes_in_order && app.confirms_deletion,
            findings,
        }
    }

    /// Whether the controller is to hold the app's next sync for what it declares.
    pub fn holds(&self, app: &Application) -> bool {
        self.waits(app) && app.can_be_held() && !self.is_exempt
    }

    /// Whether its `hold` has the app's next sync wait, whoever starts that.
    pub fn waits(&self, app: &Application) -> bool {
        match self.hold.unwrap_or_default() {
            Hold::Never => false,
            Hold::FirstSync => !app.status.has_synced(),
            Hold::Updates => app.status.has_synced(),
            Hold::Changes | Hold::Always => true,
        }
    }

    pub fn waits_only_for_changes(&self) -> bool {
        matches!(self.hold, Some(Hold::Changes | Hold::Updates))
    }

    /// The findings of one severity as one line, for a condition on the Application.
    pub fn summary(&self, severity: Severity) -> Option<String> {
        summary(self.findings.iter().filter(|it| it.severity == severity))
    }
}

/// Findings as one line.
pub fn summary<'a>(findings: impl Iterator<Item = &'a Finding>) -> Option<String> {
    let findings: Vec<_> = findings.collect();
    let mut parts = Vec::new();
    for finding in findings.iter().take(FINDINGS_SHOWN) {
        let mut places = finding.labels.iter().map(|label| &label.span);
        let mut part = match places.find(|span| span.file() == AppsFile::TITLE) {
            Some(span) => format!("Line {} of {}: ", span.line(), AppsFile::KEY),
            None => String::new(),
        };
        part += &finding.message;
        for help in &finding.help {
            part += if part.ends_with('?') { " " } else { "; " };
            part += help;
        }
        if let Some((end, _)) = part.char_indices().nth(FINDING_LENGTH) {
            part.replace_range(end.., "…");
        }
        parts.push(part);
    }
    if findings.len() > FINDINGS_SHOWN {
        parts.push(format!("And {} more", findings.len() - FINDINGS_SHOWN));
    }
    (!parts.is_empty()).then(|| parts.join(". "))
}

fn has_dependencies(declared: &Declarations) -> bool {
    !declared.depends_on.is_empty()
        || !declared.selectors.is_empty()
        || declared.infer_apps.is_some()
}

fn no_effect(key: Key, label: &str) -> Finding {
    Finding::warning(Code::NoEffect, format!("`{key}` of {label} has no effect"))
}

fn own_app(label: &str) -> Finding {
    let message = format!("{label} installs the controller, so its syncs are never held");
    Finding::warning(Code::Unenforced, message)
        .help("give the controller an app of its own, or set `argocd-dag/hold: \"false\"`")
}

fn unconfirmed_deletion(label: &str) -> Finding {
    no_effect(Key::DeleteInOrder, label)
        .help("add `Delete=confirm` to `spec.syncPolicy.syncOptions`")
}
