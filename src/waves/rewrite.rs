//! From a plan to the changes in each object: its wave, its name and the sync options that an
//! ordered sync needs. Only what moves is touched.

use std::collections::{BTreeSet, HashMap};

use super::app::App;
use super::gates::Gate;
use super::matching::Matches;
use super::plan::Plan;
use crate::argocd::kinds::is_argocd;
use crate::argocd::{self, HOOK, SYNC_OPTIONS, SYNC_WAVE, SyncOption};
use crate::declare::key::{DEPENDS_ON, GENERATED, Generated, REASON, WARNING};
use crate::declare::reference;
use crate::finding::{Finding, ObjectKey, Severity};
use crate::graph::earliest::Cause;
use crate::graph::{ByItem, Graph, ItemId, Role};
use crate::k8s::manifest::{Change, Object};
use crate::settings::{ExistingWaves, Infer};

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
        options: needed_options(app, plan, matches),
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
        if let Some(merged) = self.options[id].and_then(|option| merged_options(object, option)) {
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

struct Edit<'a> {
    pub object: &'a Object,
    pub changes: Vec<Change>,
    /// Whether it gets another wave.
    pub moves: bool,
}

impl<'a> Edit<'a> {
    /// Starts an edit that sets the wave. With `None`, the object keeps its own.
    pub fn new(object: &'a Object, wave: Option<i64>) -> Self {
        let written = argocd::written_wave(object).map_or(0, |(wave, _)| wave);
        let new_wave = wave.filter(|&wave| wave != written);
        let mut edit = Self {
            object,
            changes: Vec::new(),
            moves: new_wave.is_some(),
        };
        if let Some(wave) = new_wave {
            edit.set(SYNC_WAVE, wave.to_string());
        } else if let Some(digits) = unquoted_wave(object) {
            edit.set(SYNC_WAVE, digits.to_owned());
        }
        edit
    }

    pub fn set(&mut self, key: &'static str, value: String) {
        let current = self
            .object
            .annotation_entry(key)
            .and_then(|entry| entry.value.as_str());
        if current != Some(&value) {
            self.changes.push(Change::annotate(key, value));
        }
    }

    /// Sets or removes a reason or a warning. A second render no longer sees why an object moved,
    /// so what the first wrote stays until it moves again.
    pub fn remark(&mut self, key: &'static str, text: Option<String>) {
        let has_remark = self.object.annotation_entry(key).is_some();
        if has_remark && !self.moves {
            return;
        }
        match text {
            Some(text) => self.set(key, text),
            None if has_remark => self.changes.push(Change::annotate(key, None)),
            None => {}
        }
    }
}

/// Argo CD refuses a wave that is a number. The same digits in quotes are what was meant.
fn unquoted_wave(object: &Object) -> Option<&str> {
    let value = object.annotation_entry(SYNC_WAVE)?.value;
    let text = value.text()?;
    (value.as_str().is_none() && text.parse::<i64>().is_ok()).then_some(text)
}

/// The option that each item needs, if any.
fn needed_options(app: &App, plan: &Plan, matches: &Matches) -> ByItem<Option<SyncOption>> {
    let mut options = app.by_item(|_| None);
    if !app.is_ordered() {
        return options;
    }
    for (id, _) in app.catalog.iter() {
        if kind_may_be_unknown(app, matches, id) {
            options[id] = Some(SyncOption::SkipDryRun);
        }
    }
    let moves_anything = app.catalog.iter().any(|(id, _)| plan.moves(app, id));
    if moves_anything && app.settings.order.infer != Infer::None {
        for id in used_by_old_pods(app) {
            options[id] = Some(SyncOption::PruneLast);
        }
    }
    options
}

/// Whether its kind may be unknown until an earlier wave has run. Argo CD would fail the sync
/// before the first.
fn kind_may_be_unknown(app: &App, matches: &Matches, id: ItemId) -> bool {
    let resource = &app[id];
    if !resource.is_custom() || is_argocd(&resource.group, &resource.kind) {
        return false;
    }
    let waits = resource.has_dependencies()
        || !app.settings.gates.wait_for.is_empty()
        || matches.kind_sources.contains_key(&resource.kind_id);
    waits && app.catalog.crd(resource.kind_id).is_none()
}

/// Mounted claims, and Kustomize's hashed ConfigMaps and Secrets. A later sync would prune these
/// ahead of the pod that still uses them, and for a claim wait for ever.
fn used_by_old_pods(app: &App) -> Vec<ItemId> {
    let mut used = Vec::new();
    for (id, resource) in app.catalog.iter() {
        used.extend(app.claims.mounted_by(id));
        if resource.unhashed_name().is_some() {
            used.push(id);
        }
    }
    // Hooks are never pruned.
    used.retain(|&id| !app[id].is_hook);
    used
}

/// The object's sync options with one added. `None` if it already sets that option, to any value.
fn merged_options(object: &Object, option: SyncOption) -> Option<String> {
    fn name(option: &str) -> &str {
        option.split_once('=').map_or(option, |(name, _)| name)
    }
    let mut options: Vec<&str> = argocd::comma_list(object, SYNC_OPTIONS).collect();
    if options
        .iter()
        .any(|written| name(written) == name(option.text()))
    {
        return None;
    }
    options.push(option.text());
    Some(options.join(","))
}
