//! What is written into each object.

use std::collections::{BTreeSet, HashMap};

use super::edit::Edit;
use super::options;
use crate::app::gates::Gate;
use crate::app::matching::Matches;
use crate::app::model::App;
use crate::app::plan::Plan;
use crate::argocd::{HOOK, SYNC_OPTIONS, SyncOption};
use crate::declare::generated::{DEPENDS_ON, GENERATED, Generated, REASON, WARNING};
use crate::declare::reference;
use crate::finding::{Finding, ObjectKey, Severity};
use crate::graph::cause::Cause;
use crate::graph::{ByItem, Graph, ItemId, Role};
use crate::k8s::manifest::{Change, Object};
use crate::settings::ExistingWaves;

/// How many warnings are written onto one object. Annotations share 256 KiB, and nobody reads a
/// long one.
const WARNINGS_WRITTEN: usize = 5;

#[tracing::instrument(name = "rewrite", skip_all)]
pub fn changes<'a>(
    app: &'a App,
    graph: &Graph,
    plan: &Plan,
    matches: &Matches,
    findings: &[Finding],
) -> Vec<(&'a Object, Vec<Change>)> {
    let is_ordered = app.is_ordered();
    let writer = Writer {
        app,
        graph,
        plan,
        is_ordered,
        options: options::needed(app, plan, matches),
        warnings: if is_ordered {
            warnings_by_object(findings)
        } else {
            HashMap::new()
        },
    };
    let mut edits = Vec::new();
    for (id, resource) in app.catalog.iter() {
        for object in std::iter::once(&resource.object).chain(&resource.duplicates) {
            edits.push(writer.edit_resource(id, object));
        }
    }
    for gate in &app.gates {
        edits.extend(writer.edit_gate(gate));
    }
    edits
        .into_iter()
        .map(|edit| (edit.object, edit.changes))
        .collect()
}

/// For each object, the code of each warning about it, with the other object involved.
fn warnings_by_object(findings: &[Finding]) -> HashMap<&ObjectKey, BTreeSet<String>> {
    let mut warnings: HashMap<&ObjectKey, BTreeSet<String>> = HashMap::new();
    for finding in findings
        .iter()
        .filter(|finding| finding.severity == Severity::Warning)
    {
        let code = finding.code.name();
        for affected in &finding.objects {
            let text = match &affected.other {
                Some(other) => format!("{code} {other}"),
                None => code.to_owned(),
            };
            warnings.entry(&affected.key).or_default().insert(text);
        }
    }
    warnings
}

struct Writer<'a> {
    app: &'a App,
    graph: &'a Graph,
    plan: &'a Plan,
    is_ordered: bool,
    options: ByItem<Option<SyncOption>>,
    warnings: HashMap<&'a ObjectKey, BTreeSet<String>>,
}

impl Writer<'_> {
    fn start<'o>(&self, id: ItemId, object: &'o Object) -> Edit<'o> {
        Edit::new(object, self.is_ordered.then_some(self.plan.waves[id]))
    }

    fn edit_resource<'o>(&self, id: ItemId, object: &'o Object) -> Edit<'o> {
        let resource = &self.app[id];
        let mut edit = self.start(id, object);
        if let Some(items) = &resource.declared.in_spec {
            move_depends_on(&mut edit, items);
        }
        if let Some(merged) = self.options[id].and_then(|option| options::merged(object, option)) {
            edit.set(SYNC_OPTIONS, merged);
        }
        if resource.name != object.name_or_prefix() {
            edit.changes.push(Change::rename(resource.name.clone()));
            edit.set(
                GENERATED,
                Generated::Name(&resource.written_name).to_string(),
            );
        }
        self.add_remarks(id, &mut edit);
        if let Some(phase) = &resource.declared.phase {
            edit.set(HOOK, phase.value.name().to_owned());
        }
        // A second render treats the waves around a hook as 0 again, so it must know where this
        // one started.
        let replaces_waves = self.app.settings.order.existing_waves == ExistingWaves::Replace;
        if edit.moves && resource.is_hook && replaces_waves {
            edit.set(GENERATED, Generated::Wave(resource.tier).to_string());
        }
        edit
    }

    fn edit_gate<'o>(&self, gate: &'o Gate) -> Vec<Edit<'o>> {
        let mut job = self.start(gate.id, &gate.job.object);
        self.add_remarks(gate.id, &mut job);
        let mut edits = vec![job];
        edits.extend(gate.access.iter().map(|object| self.start(gate.id, object)));
        edits
    }

    fn add_remarks(&self, id: ItemId, edit: &mut Edit) {
        edit.remark(WARNING, self.warning(id));
        let gives_reason = edit.moves && self.app.settings.order.annotate_reasons;
        edit.remark(REASON, if gives_reason { self.reason(id) } else { None });
    }

    fn warning(&self, id: ItemId) -> Option<String> {
        if self.warnings.is_empty() {
            return None;
        }
        let warnings = self.warnings.get(&self.app[id].key())?;
        let written: Vec<&str> = warnings
            .iter()
            .take(WARNINGS_WRITTEN)
            .map(String::as_str)
            .collect();
        Some(written.join(", "))
    }

    fn reason(&self, id: ItemId) -> Option<String> {
        match self.plan.causes[id] {
            Cause::Edge { edge, other } => {
                let link = self.graph.link(edge);
                if self.graph.role(link.earlier) == Role::Barrier {
                    return Some("last".to_owned());
                }
                Some(format!("{} {}", link.order.words(), self.app[other].label))
            }
            Cause::Pushed => Some("after the hand-written waves before it".to_owned()),
            Cause::Start | Cause::Delayed => None,
        }
    }
}

/// The API server rejects `spec.dependsOn`.
fn move_depends_on(edit: &mut Edit, moved: &[String]) {
    let object = edit.object;
    if object.root().at("spec.dependsOn").is_none() {
        return;
    }
    edit.changes.push(Change::remove_from_spec("dependsOn"));
    if !moved.is_empty() {
        let own = reference::items(object.annotation(DEPENDS_ON).unwrap_or_default());
        let items: Vec<&str> = own.chain(moved.iter().map(String::as_str)).collect();
        edit.set(DEPENDS_ON, items.join(", "));
    }
}
