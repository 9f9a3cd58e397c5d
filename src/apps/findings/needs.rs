//! Needs that are the wrong way round, that nothing holds, or that form a loop.

use std::collections::{BTreeMap, HashSet};

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::model::{AppFinding, NAMES_SHOWN, names};
use crate::apps::model::{AppNeed, Held};
use crate::apps::tree::{AppId, Tree};
use crate::finding::{Code, Finding, Severity, words};

/// One finding for each app that runs before what it needs. A need that is part of a declared cycle
/// is reported as that cycle.
pub fn reversed(tree: &Tree, needs: &[AppNeed], cycles: &[Vec<AppId>]) -> Vec<AppFinding> {
    let in_cycles: HashSet<AppId> = cycles.iter().flatten().copied().collect();
    let is_new = |need: &&AppNeed| !(in_cycles.contains(&need.app) && in_cycles.contains(&need.on));
    let reversed = needs.iter().filter(|need| need.held == Held::Reversed);
    let reversed: Vec<&AppNeed> = reversed.filter(is_new).collect();

    let mut findings = Vec::new();
    for of_app in reversed.chunk_by(|left, right| left.app == right.app) {
        let (app, first) = (&tree.apps[of_app[0].app], of_app[0]);
        let providers: Vec<AppId> = of_app.iter().map(|need| need.on).collect();
        let (name, others) = (&app.name, names(tree, &providers));
        let verb = if providers.len() == 1 { "is" } else { "are" };
        let message = format!("{name} needs {others}, which {verb} made to wait for {name}");
        let mut finding = Finding::warning(Code::ReversedNeed, message)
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
        if need.held == Held::No && !need.is_declared() {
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
            .note(format!("in {first}, {}", needs[0].evidence[0].sentence()));
        if let Some(set) = provider.set_name() {
            finding = finding.note(format!(
                "{name} comes from ApplicationSet/{set}, and no wave waits for a set's apps"
            ));
        }
        let help = if tree.is_ancestor(on, apps[0]) || tree.is_ancestor(apps[0], on) {
            "put what is needed in an earlier wave of the parent"
        } else {
            "the controller can hold it; `migrate --all-apps` writes the annotations"
        };
        findings.push(AppFinding::new(finding.help(help), apps));
    }
    findings.sort_by_key(|found| std::cmp::Reverse(found.apps.len()));
    findings
}

/// Reports apps that need each other. Real platforms have such loops, and get through them by
/// retrying.
pub fn loops(tree: &Tree, needs: &[AppNeed]) -> Vec<AppFinding> {
    let mut graph: DiGraphMap<AppId, &AppNeed> = DiGraphMap::new();
    for need in needs {
        let is_inferred = need.evidence.iter().any(|it| !it.is_declared());
        // Needs between a parent and its child are no loop, since the parent's own waves can order
        // them.
        let is_family = tree.is_ancestor(need.on, need.app) || tree.is_ancestor(need.app, need.on);
        if is_inferred && !is_family {
            graph.add_edge(need.app, need.on, need);
        }
    }
    let mut components = kosaraju_scc(&graph);
    components.retain(|apps| apps.len() > 1);
    components.iter_mut().for_each(|apps| apps.sort_unstable());
    components.sort();

    let mut findings = Vec::new();
    for apps in components {
        let message = format!("{} need each other", names(tree, &apps));
        let mut finding = Finding::new(Severity::Note, Code::NeedLoop, message);
        let edges = apps.iter().flat_map(|&app| graph.edges(app));
        let within: Vec<&AppNeed> = edges
            .filter(|(_, on, _)| apps.binary_search(on).is_ok())
            .map(|(.., need)| *need)
            .collect();
        for need in within.iter().take(2 * NAMES_SHOWN) {
            let (app, on) = (&tree.apps[need.app].name, &tree.apps[need.on].name);
            finding = finding.note(format!("{app} on {on}: {}", need.evidence[0].sentence()));
        }
        if let Some(hidden @ 1..) = within.len().checked_sub(2 * NAMES_SHOWN) {
            finding = finding.note(format!("and {}", words::count(hidden, "more need")));
        }
        let help = "no order can hold them all; to get one, move what an app provides into an app of its own";
        findings.push(AppFinding::new(finding.help(help), apps));
    }
    findings
}
