//! Apps that need each other, and where to cut their loops. Real platforms have such loops, and get
//! through them by retrying.

use std::collections::BTreeSet;

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::finding::{AppFinding, NAMES_SHOWN, names};
use crate::finding::{Code, Finding, Severity, words};
use crate::repo::tree::{AppId, AppNeed, Evidence, Held, Tree};

const NEEDS_SHOWN: usize = 2 * NAMES_SHOWN;

pub fn find(tree: &Tree, needs: &[AppNeed]) -> Vec<AppFinding> {
    let mut graph: DiGraphMap<AppId, (&AppNeed, &Evidence)> = DiGraphMap::new();
    for need in needs {
        // Needs between a parent and its child are no loop, since the parent's own waves can order
        // them.
        let is_family = tree.are_in_one_line(need.app, need.on);
        if let Some(evidence) = need.hard_evidence().filter(|_| !is_family) {
            graph.add_edge(need.app, need.on, (need, evidence));
        }
    }
    let mut components = kosaraju_scc(&graph);
    components.retain(|apps| apps.len() > 1);
    components.iter_mut().for_each(|apps| apps.sort_unstable());
    components.sort();

    let mut findings = Vec::new();
    for apps in components {
        let edges = apps.iter().flat_map(|&app| graph.edges(app));
        let mut within: Vec<(&AppNeed, &Evidence)> = edges
            .filter(|(_, on, _)| apps.binary_search(on).is_ok())
            .map(|(.., edge)| *edge)
            .collect();
        within.sort_by_key(|(need, _)| !need.is_cut);
        findings.push(AppFinding::new(describe(tree, &apps, &within), apps));
    }
    findings
}

/// `within` are the needs of the loop, with the cuts first.
fn describe(tree: &Tree, apps: &[AppId], within: &[(&AppNeed, &Evidence)]) -> Finding {
    let message = format!("{} need each other", names(tree, apps));
    let mut finding = Finding::new(Severity::Note, Code::NeedLoop, message);
    for (need, evidence) in within.iter().take(NEEDS_SHOWN) {
        let (app, on) = (&tree.apps[need.app].name, &tree.apps[need.on].name);
        finding = finding.note(format!("{app} on {on}: {}", evidence.sentence()));
    }
    if let Some(hidden @ 1..) = within.len().checked_sub(NEEDS_SHOWN) {
        finding = finding.note(format!("and {}", words::count(hidden, "more need")));
    }
    let cut_count = within.partition_point(|(need, _)| need.is_cut);
    let cuts = words::count(cut_count, "need");
    finding = finding.help(format!(
        "no order satisfies all of these needs; to make one possible, cut {cuts}"
    ));
    for (need, _) in within[..cut_count].iter().take(2 * NEEDS_SHOWN) {
        let (app, on) = (&tree.apps[need.app].name, &tree.apps[need.on].name);
        finding = finding.help(format!("{app} on {on}: {}", how_to_cut(tree, need)));
    }
    finding
}

/// What to change so that one app no longer needs the other.
pub fn how_to_cut(tree: &Tree, need: &AppNeed) -> String {
    let hard = || {
        need.evidence
            .iter()
            .filter(|it| it.is_hard && !it.is_declared())
    };
    if hard().all(Evidence::is_for_crd) && need.held != Held::Reversed {
        return format!(
            "give the CRDs of {} an app of their own",
            tree.apps[need.on].name
        );
    }
    let list = |title: fn(&Evidence) -> &String| {
        let titles = BTreeSet::from_iter(hard().map(title));
        words::some_of(titles.into_iter(), 2)
    };
    if hard().all(|it| it.rule == "namespace") {
        return format!(
            "move {} to an app that needs nothing",
            list(|it| &it.provider)
        );
    }
    format!("move {} to a later app", list(|it| &it.object))
}
