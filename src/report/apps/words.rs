//! What the views of all apps say in the same words.

use crate::finding::words;
use crate::render::Extent;
use crate::repo::{AllApps, AppId, AppNeed, Held, RepoApp, Search, Tree};

pub const ALL_HELD: [Held; 5] = [
    Held::Reversed,
    Held::No,
    Held::Updates,
    Held::FirstSync,
    Held::Always,
];

pub fn held(held: Held) -> &'static str {
    match held {
        Held::Always => "held on every sync",
        Held::FirstSync => "held on a first sync",
        Held::Updates => "held on updates",
        Held::No => "not held",
        Held::Reversed => "reversed",
    }
}

pub fn extent(extent: Extent) -> &'static str {
    match extent {
        Extent::Whole => "whole",
        Extent::Partly => "partly",
        Extent::No => "no",
    }
}

/// What went wrong with an app's render. `None` if it was read in full.
pub fn fault(app: &RepoApp) -> Option<&'static str> {
    match app.render.extent {
        _ if app.render.error.is_some() => Some("broken"),
        Extent::Whole => None,
        Extent::Partly => Some("partly read"),
        Extent::No => Some("not read"),
    }
}

/// `90 s`, or `~90 s` for an estimate.
pub fn time(all: &AllApps, app: AppId) -> String {
    let mark = if all.tree.apps[app].takes.is_some() {
        ""
    } else {
        "~"
    };
    format!("{mark}{} s", all.schedule.seconds[app])
}

/// `5 needs between apps: 2 not held, 2 held on a first sync and 1 soft.`
pub fn totals(needs: &[AppNeed]) -> String {
    let mut parts = Vec::new();
    for sort in ALL_HELD {
        let count = needs
            .iter()
            .filter(|it| it.is_hard() && it.held == sort)
            .count();
        if count > 0 {
            parts.push(format!("{count} {}", held(sort)));
        }
    }
    if let soft @ 1.. = needs.iter().filter(|need| !need.is_hard()).count() {
        parts.push(format!("{soft} soft"));
    }
    if parts.is_empty() {
        return "No needs were found between the apps.".to_owned();
    }
    let total = words::count(needs.len(), "need");
    format!(
        "{total} between apps: {}.",
        words::some_of(parts.iter(), parts.len())
    )
}

/// How many files one sentence about the roots names.
const MAX_ROOTS_NAMED: usize = 12;

/// The sentences on the roots that were found. There are none if the user gave the roots.
pub fn found_roots(tree: &Tree) -> Vec<String> {
    let Some(Search { taken, left_out }) = &tree.search else {
        return Vec::new();
    };
    let list = |titles: &[String]| {
        words::some_of(titles.iter().map(|it| format!("`{it}`")), MAX_ROOTS_NAMED)
    };
    let mut sentences = Vec::new();
    for (name, titles) in taken {
        let roots = if titles.len() == 1 { "root" } else { "roots" };
        sentences.push(match taken.len() {
            1 => format!("Took {} as the {roots}.", list(titles)),
            _ => format!("Took {} as the {roots} of `{name}`.", list(titles)),
        });
    }
    if !left_out.is_empty() {
        sentences.push(format!(
            "Left out {}, taking them for samples or unused files.",
            list(left_out)
        ));
    }
    if taken.len() > 1 || !left_out.is_empty() {
        sentences.push("To choose, list `roots` in .argocd-dag.yaml.".to_owned());
    }
    sentences
}
