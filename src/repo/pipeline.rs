//! The stages of `--all-apps`. Each command prints a view of [`AllApps`].

use super::findings::{self, AppFinding};
use super::needs::{self, Index, Terms};
use super::order::{self, Schedule, Timeline};
use super::tree::{AppId, AppNeed, ByApp, Tree};

pub struct AllApps {
    pub tree: Tree,
    /// Sorted by the app that needs, and then by the other.
    pub needs: Vec<AppNeed>,
    /// The edges of the controller's graph: a dependency, and its dependent.
    pub controller_edges: Vec<(AppId, AppId)>,
    pub terms: ByApp<Terms>,
    /// The cycles of declarations and gates. Each app waits for the next, and the last for the first.
    pub cycles: Vec<Vec<AppId>>,
    pub schedule: Schedule,
    /// Errors first.
    pub findings: Vec<AppFinding>,
    /// The same findings before those that differ only in their app were merged.
    pub unmerged_findings: Vec<AppFinding>,
}

impl AllApps {
    pub fn name(&self, app: AppId) -> &str {
        &self.tree.apps[app].name
    }

    pub fn needs_of(&self, app: AppId) -> &[AppNeed] {
        let start = self.needs.partition_point(|need| need.app < app);
        let end = self.needs.partition_point(|need| need.app <= app);
        &self.needs[start..end]
    }
}

#[tracing::instrument(name = "between_apps", skip_all)]
pub fn load(tree: Tree) -> AllApps {
    let index = Index::new(&tree);
    let finders = index.finders();
    let mut declared = needs::declared(&tree);
    let gates = needs::of_gates(&tree, &finders);
    let timeline = Timeline::new(&tree, &declared, &gates);

    let mut demands = needs::inferred(&tree, &index, &finders);
    demands.extend(gates);
    demands.append(&mut declared.demands);
    let mut needs = order::needs(&tree, &timeline, &declared.terms, demands);
    order::mark_cuts(&tree, &timeline, &mut needs);
    let cycles = order::declared_cycles(&timeline);
    let controller_edges = declared.controller_edges.clone();
    let terms = declared.terms.clone();
    let unmet = needs::in_other_clusters(&tree, &index, &finders);
    let unmerged_findings = findings::find(&tree, &index, declared, &needs, &unmet, &cycles);
    let findings = findings::merge(&tree, unmerged_findings.clone());
    let schedule = order::schedule(&tree, timeline, &needs);
    AllApps {
        tree,
        needs,
        controller_edges,
        terms,
        cycles,
        schedule,
        findings,
        unmerged_findings,
    }
}
