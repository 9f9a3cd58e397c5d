//! From a plan to the changes in each object. Only what moves is touched.

mod options;

use std::collections::BTreeSet;

use crate::app::{App, Id, keys, reference};
use crate::argocd::{self, HOOK, SYNC_OPTIONS, SYNC_WAVE};
use crate::finding::{Finding, Severity};
use crate::graph::{Graph, Role};
use crate::k8s::manifest::{Change, Object};
use crate::schedule::Plan;
use crate::schedule::cause::Cause;
use crate::settings::ExistingWaves;

/// Annotations share 256 KiB, and nobody reads a long one.
const WARNINGS_WRITTEN: usize = 5;

pub fn changes<'a>(
    app: &'a App,
    graph: &Graph,
    plan: &Plan,
    findings: &[Finding],
) -> Vec<(&'a Object, Vec<Change>)> {
    let is_ordered = app.is_ordered();
    let mut warnings: Vec<BTreeSet<String>> = vec![BTreeSet::new(); app.resources.len()];
    for finding in findings
        .iter()
        .filter(|finding| is_ordered && finding.severity == Severity::Warning)
    {
        for subject in &finding.subjects {
            let other = subject
                .other
                .as_ref()
                .map(|other| format!(" {other}"))
                .unwrap_or_default();
            warnings[subject.resource].insert(format!("{}{other}", finding.code.name()));
        }
    }
    let (options, mut all) = (options::needed(app, graph, plan), Vec::new());
    for ((id, resource), warnings) in app.iter().zip(warnings) {
        let warning = Some(
            warnings
                .into_iter()
                .take(WARNINGS_WRITTEN)
                .collect::<Vec<_>>()
                .join(", "),
        );
        let reason = app
            .settings
            .order
            .annotate_reasons
            .then(|| reason(app, graph, plan, id))
            .flatten();
        for (number, object) in std::iter::once(&resource.object)
            .chain(&resource.followers)
            .enumerate()
        {
            let own_wave = argocd::written_wave(object).map_or(0, |(wave, _)| wave);
            let moves = is_ordered && own_wave != plan.waves[id];
            let mut changes = Changes {
                object,
                list: Vec::new(),
            };
            changes.set(
                SYNC_WAVE,
                if moves {
                    Some(plan.waves[id].to_string())
                } else {
                    unquoted_wave(object)
                },
            );
            changes.move_depends_on(app, id);
            changes.set(
                SYNC_OPTIONS,
                options[id].and_then(|option| options::merged(object, option)),
            );
            if resource.name != object.name_or_prefix() {
                changes.list.push(Change::rename(resource.name.clone()));
                changes.set(
                    keys::GENERATED,
                    Some(format!("{}{}", keys::FIRST_NAME, resource.first_name)),
                );
            }
            if number == 0 || !resource.is_gate {
                changes.remark(
                    keys::WARNING,
                    warning.clone().filter(|text| !text.is_empty()),
                    moves,
                );
                changes.remark(keys::REASON, reason.clone().filter(|_| moves), moves);
            }
            if let Some(phase) = &resource.declared.phase {
                changes.set(HOOK, Some(phase.value.name().to_owned()));
            }
            // A second render treats the waves around it as 0 again, so it must know where this one started.
            if moves
                && resource.is_hook
                && !resource.is_gate
                && app.settings.order.existing_waves == ExistingWaves::Replace
            {
                changes.set(
                    keys::GENERATED,
                    resource
                        .tier
                        .map(|tier| format!("{}{tier}", keys::FIRST_WAVE)),
                );
            }
            all.push((object, changes.list));
        }
    }
    all
}

struct Changes<'a> {
    object: &'a Object,
    list: Vec<Change>,
}

impl Changes<'_> {
    /// Sets an annotation, unless there is no value or the object already has it.
    fn set(&mut self, key: &'static str, value: Option<String>) {
        let current = self
            .object
            .annotation_entry(key)
            .and_then(|entry| entry.value.as_str());
        self.list.extend(
            value
                .filter(|value| current != Some(value))
                .map(|value| Change::annotate(key, value)),
        );
    }

    /// A second render no longer sees why an object moved, so what the first wrote stays until it moves again.
    fn remark(&mut self, key: &'static str, value: Option<String>, moves: bool) {
        match (self.object.annotation_entry(key), value) {
            (Some(_), _) if !moves => {}
            (Some(_), None) => self.list.push(Change::annotate(key, None)),
            (_, value) => self.set(key, value),
        }
    }

    /// The API server rejects `spec.dependsOn`.
    fn move_depends_on(&mut self, app: &App, id: Id) {
        let Some(moved) = &app[id].declared.in_spec else {
            return;
        };
        if self.object.root().at("spec.dependsOn").is_some() {
            self.list.push(Change::remove_from_spec("dependsOn"));
            let own =
                reference::items(self.object.annotation(keys::DEPENDS_ON).unwrap_or_default());
            let items: Vec<&str> = own.chain(moved.iter().map(String::as_str)).collect();
            self.set(
                keys::DEPENDS_ON,
                (!moved.is_empty()).then(|| items.join(", ")),
            );
        }
    }
}

/// Argo CD refuses a wave that is a number. The same digits in quotes are what was meant.
fn unquoted_wave(object: &Object) -> Option<String> {
    let value = object.annotation_entry(SYNC_WAVE)?.value;
    value
        .text()
        .filter(|text| value.as_str().is_none() && text.parse::<i64>().is_ok())
        .map(str::to_owned)
}

fn reason(app: &App, graph: &Graph, plan: &Plan, id: Id) -> Option<String> {
    match plan.causes[id] {
        Cause::Edge { edge, .. } if graph.role(graph.link(edge).earlier) == Role::Barrier => {
            Some("last".to_owned())
        }
        Cause::Edge { edge, other } => Some(format!(
            "{} {}",
            graph.link(edge).edge.order.words(),
            app[other].label
        )),
        Cause::Pushed => Some("after the hand-written waves before it".to_owned()),
        Cause::Start | Cause::Delayed => None,
    }
}
