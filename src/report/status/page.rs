//! The graph of the apps, with each one's state.

use std::collections::HashMap;

use super::phrases::{Wording, shorten};
use crate::argocd::application::AppKey;
use crate::picture::{
    AppDiagram, DiagramEdge, DiagramNode, EdgeStyle, Highlight, Mark, PictureFormat, Tone,
    draw_apps,
};
use crate::status::diagnose::{AppStatus, Arrow, Cause, ChainLink, Relationship, State};

/// How many causes the panel of one app shows.
const MOST_CAUSES: usize = 5;

pub fn write(wording: &Wording, arrows: &[Arrow]) -> String {
    let diagnosis = wording.diagnosis;
    let positions: HashMap<&AppKey, usize> = diagnosis.apps.keys().zip(0..).collect();
    let apps = diagnosis.apps.iter();
    let mut nodes: Vec<_> = apps.map(|(key, app)| node(wording, key, app)).collect();
    let mut told = vec![0; nodes.len()];
    for cause in &diagnosis.causes {
        for (place, key) in cause.apps.iter().chain(&cause.behind).enumerate() {
            let position = positions[key];
            told[position] += 1;
            if place >= cause.apps.len() && told[position] <= MOST_CAUSES {
                let note = format!("Behind {}", wording.headline(cause));
                nodes[position].notes.push(note);
            } else if told[position] <= MOST_CAUSES {
                tell(wording, cause, place == 0, &mut nodes[position]);
            }
        }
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
        findings: Vec::new(),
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
    for wait in app.waits.iter().take(MOST_CAUSES) {
        notes.extend(wording.step(&ChainLink {
            app: key.clone(),
            wait: wait.clone(),
        }));
    }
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

/// The pod and the commands are those of the cause's first app.
fn tell(wording: &Wording, cause: &Cause, is_first: bool, node: &mut DiagramNode) {
    let problem = &cause.problem;
    let message = shorten(&problem.message);
    node.notes
        .push(match problem.source.as_ref().filter(|_| is_first) {
            Some(source) => format!("{}: {source}: {message}", problem.reason),
            None => format!("{}: {message}", problem.reason),
        });
    let since = problem.since.map(|time| wording.since(time));
    node.notes.extend(since.map(|it| format!("Since {it}")));
    for advice in cause.advice.iter().filter(|_| is_first) {
        node.notes.push(match wording.command(advice) {
            Some(command) => format!("{}: `{command}`", advice.text),
            None => advice.text.clone(),
        });
    }
}
