//! All the apps as a graph to draw.

use std::collections::HashMap;

use super::words::{fault, totals};
use crate::finding::{Finding, words};
use crate::picture::{
    AppDiagram, DiagramEdge, DiagramNode, EdgeStyle, FirstSync, Highlight, Mark, Tone, Waves,
};
use crate::repo::{AllApps, AppId, AppNeed, Held, RenderId};
use crate::report::plan::report::format_seconds;

/// How many reasons the page gives for one arrow.
const MAX_REASONS: usize = 10;

const GLOSSARY: [(&str, &str); 4] = [
    (
        "step",
        "The step of a first sync in which the app starts, as `plan` shows it. Needs that nothing \
         holds don't count.",
    ),
    ("broken", "Its render fails, so its needs are not known."),
    (
        "not read",
        "Its source was not available, as happens to a chart with `--offline`. It may have more \
         needs.",
    ),
    (
        "partly read",
        "A part of its source was not available. It may have more needs.",
    ),
];

/// An app's objects, laid out.
pub struct LaidOut {
    pub waves: Waves,
    /// How many of its sources have waves of their own. Only the largest is laid out.
    pub source_count: usize,
}

/// The diagram of all the apps. Its nodes are in the order of the apps' ids.
pub fn graph(
    all: &AllApps,
    laid_out: &HashMap<RenderId, LaidOut>,
    findings: Vec<(Finding, Vec<usize>)>,
) -> AppDiagram {
    let apps = &all.tree.apps;
    let has_several_clusters = apps.iter().any(|app| app.cluster != apps[0].cluster);
    let highlights = highlights(all);
    let mut graph = AppDiagram {
        title: title(all),
        caption: caption(all),
        findings,
        first_sync: Some(FirstSync {
            ready: Vec::from_iter(apps.indices().map(|id| all.schedule.ready_milestone(id))),
            waits: all.schedule.enforced_waits(),
        }),
        glossary: &GLOSSARY,
        ..AppDiagram::default()
    };
    for (id, app) in apps.iter_enumerated() {
        let set = app.set_name().map(|set| format!("set {set}"));
        let cluster = has_several_clusters.then(|| app.cluster.clone());
        graph.nodes.push(DiagramNode {
            subtitle: set.or(cluster).unwrap_or_default(),
            ..node(all, id, laid_out.get(&app.render.id))
        });
        graph.edges.extend(creation(all, id));
    }
    for need in &all.needs {
        let highlight = highlights.get(&(need.on, need.app)).copied();
        graph
            .edges
            .push(edge(need, highlight.unwrap_or(Highlight::None)));
    }
    graph
}

fn title(all: &AllApps) -> String {
    match all.tree.apps.first() {
        Some(root) => format!("The apps of {}", root.set_name().unwrap_or(&root.name)),
        None => "No apps".to_owned(),
    }
}

fn caption(all: &AllApps) -> String {
    let apps = words::count(all.tree.apps.len(), "app");
    let as_it_is = format_seconds(all.schedule.as_it_is.seconds);
    let at_best = format_seconds(all.schedule.with_true_needs.seconds);
    let totals = totals(&all.needs);
    format!(
        "{apps}. {totals} A first sync takes {as_it_is}, or {at_best} with only the true needs."
    )
}

fn node(all: &AllApps, id: AppId, laid_out: Option<&LaidOut>) -> DiagramNode {
    let app = &all.tree.apps[id];
    let count = app.contents().objects.len();
    // Waves with no objects would pass for those of an app that has none.
    let is_unknown = count == 0 && fault(app).is_some();
    let laid_out = laid_out.filter(|_| !is_unknown);
    let objects = words::count(count, "object");
    let mut notes = vec![match fault(app) {
        _ if is_unknown => format!("It is for `{}`. Its objects are not known.", app.cluster),
        Some(_) => format!("{objects} for `{}`, and perhaps more", app.cluster),
        None => format!("{objects} for `{}`", app.cluster),
    }];
    if let Some(sources @ 2..) = laid_out.map(|it| it.source_count) {
        notes.push(format!(
            "The waves shown are those of the largest of its {sources} sources."
        ));
    }
    notes.extend(app.render.error.iter().map(|error| error.message.clone()));
    notes.extend(app.render.gaps.iter().map(|gap| gap.message.clone()));
    let tone = match app.render.error {
        Some(_) => Tone::Bad,
        None => Tone::Unknown,
    };
    DiagramNode {
        name: app.name.clone(),
        seconds: Some(all.schedule.seconds[id]),
        mark: fault(app).map(|text| Mark {
            text: text.to_owned(),
            tone,
        }),
        step: Some(all.schedule.steps[id]),
        notes,
        waves: laid_out.map(|it| it.waves.clone()),
        ..DiagramNode::default()
    }
}

fn creation(all: &AllApps, id: AppId) -> Option<DiagramEdge> {
    let app = &all.tree.apps[id];
    let (parent, object) = app.parent?;
    let object = &all.tree.apps[parent].contents().objects[object];
    let (phase, wave) = object.wave;
    let reason = format!(
        "{} applies {} in {} wave {wave}",
        all.name(parent),
        object.title(),
        phase.name()
    );
    Some(DiagramEdge {
        from: parent.index(),
        to: id.index(),
        style: EdgeStyle::Creates,
        highlight: Highlight::None,
        reasons: vec![reason],
    })
}

fn edge(need: &AppNeed, highlight: Highlight) -> DiagramEdge {
    let evidence = need.evidence.iter().take(MAX_REASONS);
    let mut reasons: Vec<String> = evidence.map(|evidence| evidence.sentence()).collect();
    if let hidden @ 1.. = need.evidence.len() - reasons.len() {
        reasons.push(format!("and {}", words::count(hidden, "more reason")));
    }
    DiagramEdge {
        from: need.on.index(),
        to: need.app.index(),
        style: match need.held {
            _ if !need.is_hard() => EdgeStyle::Soft,
            Held::Always => EdgeStyle::Firm,
            Held::Updates => EdgeStyle::Updates,
            Held::FirstSync => EdgeStyle::FirstSync,
            Held::No => EdgeStyle::NotHeld,
            Held::Reversed => EdgeStyle::Reversed,
        },
        highlight,
        reasons,
    }
}

/// The arrows that stand out, by the app that is needed and the one that needs it.
fn highlights(all: &AllApps) -> HashMap<(AppId, AppId), Highlight> {
    let mut highlights = HashMap::new();
    for pair in all.schedule.with_true_needs.critical_path.windows(2) {
        highlights.insert((pair[0], pair[1]), Highlight::CriticalPath);
    }
    for cycle in &all.cycles {
        for (position, &app) in cycle.iter().enumerate() {
            highlights.insert((cycle[(position + 1) % cycle.len()], app), Highlight::Cycle);
        }
    }
    highlights
}
