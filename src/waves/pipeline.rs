//! The stages that every command runs. Each command prints a view of the [`Outcome`].
//!
//! A stage takes values and returns a new one. It reports a fault and goes on, so that one run
//! shows them all.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Write};
use std::path::PathBuf;

use super::app::App;
use super::edges::{self, DeclaredEdges};
use super::hazards::finalizers::{self, FinalizerNeed};
use super::hazards::refusals;
use super::infer::{self, Inferred};
use super::matching::{self, Matches, OpenNeed, Unmet};
use super::plan::Plan;
use super::{gates, hazards, load, rewrite};
use crate::finding::{Code, Finding, ObjectKey, Severity, has_errors, sort_findings};
use crate::graph::Graph;
use crate::graph::cycle::Cycle;
use crate::k8s::manifest::{Edited, Input, Manifests, Object};
use crate::limits;
use crate::render::{self, Renames, RenderRequest, Rendered, SourceMap};
use crate::rules::RuleSet;
use crate::settings::{AppSettings, Infer, OrderSettings};

pub struct Outcome {
    /// Empty where the settings or a source are at fault.
    pub app: App,
    /// The graph is there even when a cycle prevents a plan.
    pub graph: Graph,
    pub cycles: Vec<Cycle>,
    /// The needs that nothing in this app meets. The cluster or another app may.
    pub unmet: Vec<Unmet>,
    pub finalizer_needs: Vec<FinalizerNeed>,
    /// `None` if there is an error.
    pub plan: Option<Plan>,
    /// Errors first, and within each severity in the order of the input.
    pub findings: Vec<Finding>,
    output: Option<(Manifests, Edited)>,
}

impl Outcome {
    pub fn failed(&self) -> bool {
        self.output.is_none()
    }

    /// Writes the manifests with their waves. After a failure it writes nothing, since Argo CD
    /// prunes what is missing.
    pub fn write_manifests(&self, out: &mut dyn Write) -> io::Result<()> {
        match &self.output {
            Some((manifests, edited)) => manifests.write(edited, out),
            None => Ok(()),
        }
    }

    /// Applies `allow` and `strict` to findings that a command makes later.
    pub fn admit(&self, findings: Vec<Finding>) -> Vec<Finding> {
        // A fault in `allow` itself has been reported.
        let kept = Allowed::new(&self.app, &mut Vec::new()).filter(findings);
        finish(kept, self.app.settings.order.strict)
    }

    /// The findings that no order would mend, or that are about a deletion. A render leaves them to
    /// `check` and `plan`, since some take long to find and none is a reason to fail it.
    pub fn further_findings(&self) -> Vec<Finding> {
        let app = &self.app;
        let mut findings = refusals::unserved_versions(app);
        findings.extend(refusals::large_objects(app));
        if let Some(plan) = &self.plan {
            findings.extend(finalizers::shared_waves(app, plan, &self.finalizer_needs));
        }
        self.admit(findings)
    }

    /// The needs that nothing in this app meets, including those that matter only between apps.
    pub fn open_needs(&self) -> Vec<OpenNeed> {
        let app = &self.app;
        let rules = RuleSet::new(&app.settings.order.rules, &mut Vec::new());
        if infers(app, &self.cycles) {
            return matching::open_needs(app, &rules, &self.unmet);
        }
        let matches = matching::run(app, &rules, &[], &mut Vec::new());
        matching::open_needs(app, &rules, &matches.into_unmet())
    }

    /// The objects that `write_manifests` writes.
    pub fn output_objects(&self, findings: &mut Vec<Finding>) -> Vec<Object> {
        match &self.output {
            Some((manifests, edited)) => manifests.reread(edited, findings),
            None => Vec::new(),
        }
    }
}

/// Orders a rendered app. `findings` are those of the render. It touches nothing outside.
pub fn order(
    inputs: Vec<Input>,
    renames: Renames,
    settings: AppSettings,
    mut findings: Vec<Finding>,
) -> Outcome {
    let rules = RuleSet::new(&settings.order.rules, &mut findings);
    let (app, manifests) = read(inputs, renames, settings, &rules, &mut findings);

    let DeclaredEdges {
        graph,
        dependencies,
        cycles,
    } = edges::declared(&app, &mut findings);
    let mut matches = Matches::default();
    let mut inferred = Inferred {
        graph,
        conflicts: Vec::new(),
    };
    if infers(&app, &cycles) {
        matches = matching::run(&app, &rules, &dependencies, &mut findings);
        inferred = infer::run(inferred.graph, &app, &rules, &matches);
    }
    let Inferred { graph, conflicts } = inferred;
    if graph.is_full() {
        let limit = limits::EDGES;
        let message = format!("the dependencies need more than the limit of {limit} edges");
        let help = "let objects share one selector or glob";
        findings.push(Finding::error(Code::Limit, message).help(help));
    }

    let plan = cycles.is_empty().then(|| Plan::new(&graph, &app));
    let mut finalizer_needs = Vec::new();
    if let Some(plan) = &plan {
        findings.extend(hazards::find(&app, &graph, plan, &matches, &conflicts));
        finalizer_needs = finalizers::needs(&app, plan, &matches);
    }
    let mut findings = Allowed::new(&app, &mut findings).filter(findings);
    let plan = plan.filter(|_| !has_errors(&findings));
    let mut output = None;
    if let Some(plan) = &plan {
        match manifests.edit(rewrite::changes(&app, &graph, plan, &matches, &findings)) {
            Ok(edited) => output = Some((manifests, edited)),
            Err(faults) => findings.extend(faults),
        }
    }
    let findings = finish(findings, app.settings.order.strict);
    if has_errors(&findings) {
        output = None;
    }
    let unmet = matches.into_unmet();
    let outcome = Outcome {
        app,
        graph,
        cycles,
        unmet,
        finalizer_needs,
        plan,
        findings,
        output,
    };
    log(&outcome);
    outcome
}

fn infers(app: &App, cycles: &[Cycle]) -> bool {
    cycles.is_empty() && app.settings.order.infer != Infer::None
}

/// The app with its generated names and gates, and the manifests that hold them all.
fn read(
    inputs: Vec<Input>,
    renames: Renames,
    settings: AppSettings,
    rules: &RuleSet,
    findings: &mut Vec<Finding>,
) -> (App, Manifests) {
    let has_inputs = !inputs.is_empty();
    let mut manifests = Manifests::default();
    let mut objects = manifests.read(inputs, findings);
    tracing::info!("read {} objects", objects.len());
    if findings.iter().any(|finding| finding.code == Code::Limit) {
        objects.clear();
    }
    let loaded = load::objects(objects, renames, &settings, rules, findings);
    let catalog = load::names::assign(loaded.catalog, &settings.context, findings);
    let catalog = load::assign_installers(catalog);

    let planned = gates::plan(&catalog, loaded.gate_objects, &settings, findings);
    let new_objects = match planned.new_manifests() {
        Some(input) => manifests.read(vec![input], findings),
        None => Vec::new(),
    };
    let gates = planned.into_gates(new_objects, &catalog, &settings);

    let app = App::new(catalog, gates, settings);
    if app.item_count() == 0 && findings.is_empty() {
        findings.push(no_manifests(has_inputs));
    }
    (app, manifests)
}

/// A chart that is switched off, or a kustomization with no resources, is empty on purpose.
fn no_manifests(has_inputs: bool) -> Finding {
    let message = "the app has no manifests";
    if has_inputs {
        return Finding::new(Severity::Note, Code::NoManifests, message);
    }
    Finding::warning(Code::NoManifests, message).help(
        "check the path; the subdirectories of a plain directory are read only with \
         `directory.recurse`",
    )
}

/// Applies `strict` and whatever depends on the findings as a whole, and sorts them.
fn finish(mut findings: Vec<Finding>, strict: bool) -> Vec<Finding> {
    let lost_a_document = findings
        .iter()
        .any(|finding| matches!(finding.code, Code::Syntax | Code::NotAnObject));
    for finding in &mut findings {
        if lost_a_document && finding.code == Code::MissingReference {
            let help = "it may be in a document that couldn't be read, so fix those errors first";
            finding.help = vec![help.to_owned()];
        }
        if strict {
            finding.make_strict();
        }
    }
    sort_findings(&mut findings);
    findings
}

fn log(outcome: &Outcome) {
    let graph = &outcome.graph;
    tracing::debug!(
        "the graph has {} nodes and {} edges",
        graph.node_count(),
        graph.edge_count()
    );
    for unmet in &outcome.unmet {
        let need = unmet.need(&outcome.app);
        if let Some(object) = need.target.object() {
            tracing::debug!(
                needer = outcome.app[unmet.needer].label,
                rule = need.rule.name,
                kind = object.kind.to_string(),
                name = object.name,
                "not in this app"
            );
        }
    }
}

struct Allowed<'a> {
    /// The codes that are allowed for the whole app.
    everywhere: Vec<Code>,
    by_object: HashMap<ObjectKey, &'a [Code]>,
}

impl<'a> Allowed<'a> {
    pub fn new(app: &'a App, findings: &mut Vec<Finding>) -> Self {
        let everywhere = allowed_codes(&app.settings.order, findings);
        let mut by_object = HashMap::new();
        for (_, resource) in app.catalog.iter() {
            if !resource.declared.allow.is_empty() {
                by_object.insert(resource.key(), resource.declared.allow.as_slice());
            }
        }
        Self {
            everywhere,
            by_object,
        }
    }

    /// Drops the allowed findings. One about several objects stays until each of them allows it.
    pub fn filter(&self, findings: Vec<Finding>) -> Vec<Finding> {
        let mut kept = Vec::new();
        for mut finding in findings {
            let code = finding.code;
            let allows = |key| {
                self.by_object
                    .get(key)
                    .is_some_and(|codes| codes.contains(&code))
            };
            let all_allow = !finding.objects.is_empty()
                && finding.objects.iter().all(|object| allows(&object.key));
            if all_allow || self.everywhere.contains(&code) {
                if !finding.is_error() {
                    continue;
                }
                finding
                    .notes
                    .push("`allow` can't silence an error".to_owned());
            }
            kept.push(finding);
        }
        kept
    }
}

/// The codes of the `allow` setting. An unknown code is reported.
pub fn allowed_codes(settings: &OrderSettings, findings: &mut Vec<Finding>) -> Vec<Code> {
    let mut codes = Vec::new();
    for name in &settings.allow {
        match name.parse::<Code>() {
            Ok(code) => codes.push(code),
            Err(error) => {
                let message = format!("`allow` has the unknown code `{name}`");
                let finding =
                    Finding::error(Code::BadSetting, message).at(settings.allow_span.clone());
                findings.push(finding.help(error.to_string()));
            }
        }
    }
    codes
}

pub struct Loaded {
    /// The ordered app. Its findings point into the files to edit, as far as those are known.
    pub outcome: Outcome,
    pub source_map: SourceMap,
    /// The paths that were rendered. Empty if an Application's path is not found.
    pub paths: Vec<PathBuf>,
    /// Every file and directory that fed the render. A directory stands for its own entries.
    pub touched: BTreeSet<PathBuf>,
}

impl Loaded {
    pub fn new(request: &RenderRequest) -> Self {
        Self::of(render::render(
            &request.checkout,
            &request.source,
            &request.operator,
        ))
    }

    pub fn of(rendered: Rendered) -> Self {
        let mut outcome = order(
            rendered.inputs,
            rendered.renames,
            rendered.settings,
            rendered.findings,
        );
        rendered.source_map.relocate(&mut outcome.findings);
        Self {
            outcome,
            source_map: rendered.source_map,
            paths: rendered.paths,
            touched: rendered.touched,
        }
    }

    /// All that `check` says of the app: the findings of the render, and the further ones.
    pub fn all_findings(&self) -> Vec<Finding> {
        let mut findings = self.outcome.further_findings();
        self.source_map.relocate(&mut findings);
        findings.splice(..0, self.outcome.findings.iter().cloned());
        sort_findings(&mut findings);
        findings
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::k8s::manifest::InputKind;

    #[test]
    fn a_need_that_nothing_in_the_app_meets_is_kept() {
        let text = "apiVersion: v1\nkind: Secret\nmetadata: {name: here}\n---\n\
            apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  \
            imagePullSecrets: [{name: here}, {name: elsewhere}]\n  containers: []\n";
        let input = Input {
            name: "app".to_owned(),
            bytes: text.into(),
            kind: InputKind::Stream,
        };
        // On a thread of its own, since apps are to be ordered side by side.
        let work = || {
            order(
                vec![input],
                Renames::default(),
                AppSettings::default(),
                Vec::new(),
            )
        };
        let outcome = std::thread::spawn(work).join().unwrap();
        let needs = outcome.unmet.iter().map(|unmet| unmet.need(&outcome.app));
        let objects = needs.filter_map(|need| need.target.object());
        let names: Vec<_> = objects
            .map(|one| format!("{}/{}", one.kind, one.name))
            .collect();
        assert_eq!(names, ["Secret/elsewhere", "ServiceAccount/default"]);
    }
}
