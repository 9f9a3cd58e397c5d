//! The causes, and the graph of the apps with each one's state.

use std::collections::{BTreeMap, HashMap};

use super::phrases::{Wording, why};
use crate::argocd::application::AppKey;
use crate::finding::words;
use crate::picture::{
    Account, AppDiagram, DiagramCause, DiagramEdge, DiagramNode, EdgeStyle, Highlight, Mark,
    PictureFormat, Prose, Tone, draw_apps,
};
use crate::status::diagnose::{
    Advice, AppStatus, Arrow, Case, Cases, ChainLink, Problem, Relationship, State,
};

const GLOSSARY: [(&str, &str); 6] = [
    (
        "cause",
        "What keeps apps from settling, once every wait has been followed to its end.",
    ),
    (
        "settled",
        "It is Synced and Healthy, with no sync under way.",
    ),
    ("progressing", "It may settle by itself."),
    ("waiting", "It waits for other apps, or at a gate."),
    ("stuck", "It has a problem that waiting is unlikely to fix."),
    ("failed", "Its sync has ended badly."),
];

pub fn write(wording: &Wording, arrows: &[Arrow], cases: &BTreeMap<AppKey, Cases>) -> String {
    let diagnosis = wording.diagnosis;
    let positions: HashMap<&AppKey, usize> = diagnosis.apps.keys().zip(0..).collect();
    let mut nodes = Vec::new();
    for (key, app) in &diagnosis.apps {
        let mut node = node(wording, key, app);
        if let Some(cases) = cases.get(key) {
            add_cases(wording, cases, &mut node);
        }
        nodes.push(node);
    }
    let mut causes = Vec::new();
    for cause in &diagnosis.causes {
        // The page has every app, also where the user has asked about a few.
        let mut reached = cause.apps.iter().chain(&cause.behind);
        if !reached.any(|key| diagnosis.apps[key].is_chosen) {
            continue;
        }
        let indices = |keys: &[AppKey]| keys.iter().map(|key| positions[key]).collect();
        let (problem, apps) = (&cause.problem, &cause.apps);
        // The advice is for the first app, and the chain may lead to another.
        let leads_to_first = cause.chain.iter().any(|link| link.app == apps[0]);
        let chain = if leads_to_first {
            &cause.chain[..]
        } else {
            &[]
        };
        causes.push(DiagramCause {
            account: account(wording, problem, apps, chain, &cause.advice),
            apps: indices(apps),
            behind: indices(&cause.behind),
        });
    }
    for unseen in &diagnosis.unseen {
        let note = format!("Could not look at {}", wording.unseen(unseen));
        for key in &unseen.apps {
            nodes[positions[key]].notes.push(note.clone());
        }
    }

    let edge = |arrow: &Arrow| DiagramEdge {
        from: positions[&arrow.earlier],
        to: positions[&arrow.later],
        style: match arrow.relationship {
            Relationship::Controller => EdgeStyle::Firm,
            Relationship::Gate | Relationship::Waves => EdgeStyle::FirstSync,
            Relationship::Parent => EdgeStyle::Creates,
            Relationship::NotHeld | Relationship::Webhook => EdgeStyle::NotHeld,
        },
        // Here "critical" would be read as a severity.
        highlight: Highlight::None,
        reasons: vec![arrow.relationship.to_string()],
    };
    let graph = AppDiagram {
        title: "Status of the Applications".to_owned(),
        caption: wording.summary(),
        nodes,
        edges: arrows.iter().map(edge).collect(),
        causes,
        glossary: &GLOSSARY,
        ..AppDiagram::default()
    };
    let mut focus: Vec<_> = diagnosis.chosen().map(|(key, _)| positions[key]).collect();
    if focus.len() == positions.len() {
        focus.clear();
    }
    draw_apps(&graph, &focus, PictureFormat::Html)
}

fn node(wording: &Wording, key: &AppKey, app: &AppStatus) -> DiagramNode {
    let known = [app.sync.as_str(), &app.health];
    let known: Vec<_> = known.into_iter().filter(|it| !it.is_empty()).collect();
    let mut notes = Vec::from_iter((!known.is_empty()).then(|| known.join(", ")));
    notes.extend(wording.queue(key).map(|queue| format!("Queued: {queue}")));
    let problem = app.waits.iter().find_map(|wait| wait.problem());
    DiagramNode {
        name: wording.app(key),
        subtitle: problem.map(|it| it.reason.to_string()).unwrap_or_default(),
        mark: Some(Mark {
            text: app.state.to_string(),
            tone: match app.state {
                State::Settled => Tone::Good,
                State::Progressing | State::Waiting => Tone::Waiting,
                State::Stuck | State::Failed => Tone::Bad,
            },
        }),
        notes,
        ..DiagramNode::default()
    }
}

fn add_cases(wording: &Wording, cases: &Cases, node: &mut DiagramNode) {
    for Case {
        sites,
        problem,
        chain,
        advice,
    } in &cases.told
    {
        node.accounts
            .push(account(wording, problem, sites, chain, advice));
    }
    if cases.untold > 0 {
        let more = words::count(cases.untold, "more cause");
        node.notes.push(format!("It has {more} than these."));
    }
}

fn account(
    wording: &Wording,
    problem: &Problem,
    apps: &[AppKey],
    chain: &[ChainLink],
    advice: &[Advice],
) -> Account {
    let plain = |lines: Vec<String>| lines.iter().map(|line| Prose::of(line)).collect();
    let since = problem.since.map(|time| wording.since(time));
    let advice = advice.iter().map(|one| match wording.command(one) {
        Some(command) => Prose::with_code(&format!("{}: ", one.text), &command),
        None => Prose::of(&format!("{}.", one.text)),
    });
    let mut rows: Vec<(_, Vec<Prose>)> = vec![
        ("Why", plain(Vec::from_iter(why(problem)))),
        ("Since", plain(Vec::from_iter(since))),
        ("Chain", plain(wording.chain(chain))),
        ("Do", advice.collect()),
    ];
    rows.retain(|(_, lines)| !lines.is_empty());
    Account {
        headline: Prose::of(&wording.headline_for(problem, apps)),
        is_fault: problem.is_fault,
        rows,
    }
}
