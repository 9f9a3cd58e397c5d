//! The graph of a set of apps that may refer to each other.

use std::collections::HashMap;
use std::sync::Arc;

use super::declared::Declarer;
use super::key::AppKey;
use super::profile::Linkable;
use super::{inferred, stubs};
use crate::app::App;
use crate::app::edges::cycles;
use crate::argocd::kinds::APPLICATION;
use crate::argocd::phase::Phase;
use crate::declare::dialect;
use crate::declare::key::Key;
use crate::finding::{Code, Finding, Severity};
use crate::graph::components::Components;
use crate::graph::{ByItem, Graph, Item, Origin, cycle};

/// Findings in one condition.
const FINDINGS_SHOWN: usize = 3;
/// Characters of one finding, which may quote an annotation of any length.
const FINDING_LENGTH: usize = 600;

#[cfg_attr(not(feature = "cluster"), allow(dead_code))]
pub struct Scope {
    /// `None` for a set, which has no edges.
    pub members: ByItem<Option<Member>>,
    /// Its only cycles are declared ones.
    pub graph: Graph,
    pub components: Components,
    pub cycle_count: usize,
}

#[cfg_attr(not(feature = "cluster"), allow(dead_code))]
pub struct Member {
    pub key: AppKey,
    pub never_held: bool,
    pub infers: bool,
    pub deletes_in_order: bool,
    /// What is wrong with its declarations, which holds it.
    pub error: Option<String>,
    pub warning: Option<String>,
    /// What those two sum up. Their labels point into the stubs.
    pub findings: Vec<Finding>,
}

impl Scope {
    pub fn new(apps: &[Linkable], cross_namespace: bool) -> Self {
        let stubs = stubs::read(apps);
        let apps = by_item(&stubs, apps);
        let item = Item {
            phases: Phase::Sync.into(),
            tier: Some(0),
        };
        let mut graph = Graph::new(stubs.by_item(|_| item));
        let mut findings = stubs.by_item(|_| Vec::new());
        let mut members = stubs.by_item(|_| None);
        let mut inferring = Vec::new();

        let mut declarer = Declarer::new(&stubs, &apps, cross_namespace);
        for (id, resource) in stubs.items() {
            let Some(app) = apps[id] else { continue };
            let findings = &mut findings[id];
            let declared = dialect::read(&resource.object, &resource.label, &[], findings);
            declarer.add(&mut graph, id, &declared, findings);
            if let Some(span) = declared.infer_apps.clone() {
                let origin = Origin {
                    key: Key::InferApps,
                    text: "true".to_owned(),
                    span,
                };
                inferring.push((id, Arc::new(origin)));
            }
            if declared.deletes_in_order && !app.profile.confirms_deletion {
                findings.push(unconfirmed_deletion(&resource.label));
            }
            members[id] = Some(Member {
                key: app.key.clone(),
                never_held: declared.never_held,
                infers: declared.infer_apps.is_some(),
                deletes_in_order: declared.deletes_in_order && app.profile.confirms_deletion,
                error: None,
                warning: None,
                findings: Vec::new(),
            });
        }
        let cycle_count = report_cycles(&graph, &stubs, &mut findings);
        for edge in inferred::add(&mut graph, &apps, &inferring) {
            findings[edge.user].push(dropped_edge(&stubs, &edge));
        }

        for (member, findings) in members.iter_mut().zip(findings) {
            if let Some(member) = member {
                member.error = summary(&findings, Severity::Error);
                member.warning = summary(&findings, Severity::Warning);
                member.findings = findings;
            }
        }
        Self {
            members,
            components: Components::new(&graph),
            graph,
            cycle_count,
        }
    }
}

fn by_item<'a>(stubs: &App, apps: &[Linkable<'a>]) -> ByItem<Option<Linkable<'a>>> {
    let by_key: HashMap<&AppKey, Linkable> = apps.iter().map(|&app| (app.key, app)).collect();
    stubs.by_item(|resource| {
        let app = by_key.get(&AppKey::new(resource.scope(), &resource.name))?;
        resource.is(&APPLICATION).then_some(*app)
    })
}

/// Tells every app of a component about the shortest cycle in it. Returns how many there are.
fn report_cycles(graph: &Graph, stubs: &App, findings: &mut ByItem<Vec<Finding>>) -> usize {
    let found = cycle::find(graph);
    let components = Components::new(graph);
    for cycle in &found {
        let message = cycles::report(graph, stubs, cycle).message;
        let finding = Finding::error(Code::Cycle, message).help("remove one of these dependencies");
        for id in components.items(graph, components.of(graph.link(cycle[0]).later)) {
            findings[id].push(finding.clone());
        }
    }
    found.len()
}

fn unconfirmed_deletion(label: &str) -> Finding {
    Finding::warning(
        Code::NoEffect,
        format!("`delete-in-order` of {label} has no effect"),
    )
    .help("add `Delete=confirm` to `spec.syncPolicy.syncOptions`")
}

fn dropped_edge(stubs: &App, edge: &inferred::Edge) -> Finding {
    let (user, provider) = (&stubs[edge.user].label, &stubs[edge.provider].label);
    let message = format!(
        "{user} doesn't wait for {provider}, which brings {}, since that would close a loop",
        edge.what
    );
    Finding::warning(Code::Cycle, message).help("move what it brings to an app of its own")
}

/// One line for a condition.
fn summary(findings: &[Finding], severity: Severity) -> Option<String> {
    let findings: Vec<_> = findings
        .iter()
        .filter(|it| it.severity == severity)
        .collect();
    let mut parts = Vec::new();
    for finding in findings.iter().take(FINDINGS_SHOWN) {
        let mut part = finding.message.clone();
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
