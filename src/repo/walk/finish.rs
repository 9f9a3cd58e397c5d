//! Orders the sources of a rendered app, and keeps what the other stages need.

use std::sync::Arc;

use super::request::{Compared, Observer};
use crate::argocd::kinds::APPLICATION;
use crate::declare::dialect;
use crate::finding::{Code, Finding, words};
use crate::k8s::manifest::Input;
use crate::render::{Extent, Gap, Renames, Rendered, RenderedApplication, SourceMap};
use crate::repo::contents::{self, Contents};
use crate::repo::tree::{Render, RenderId};
use crate::settings::AppSettings;
use crate::waves::revision::Revision;
use crate::waves::{self, Outcome};

/// How an app came to be rendered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Given {
    AsApplication,
    /// The user gave paths, so nothing says whether Argo CD runs the plugin for the app.
    AsPaths,
}

/// `api_versions` are those that the charts were told of, unless the user gave them.
pub fn finish(
    id: RenderId,
    rendered: RenderedApplication,
    given: Given,
    api_versions: Option<&Arc<[String]>>,
    observer: &dyn Observer,
) -> Render {
    let RenderedApplication {
        sources,
        mut extent,
        gaps,
        mut error,
        touched,
        charts,
    } = rendered;
    let directory = sources
        .first()
        .and_then(|it| it.rendered.paths.first().cloned());
    let mut source_maps = Vec::new();
    let mut outcomes = Vec::new();
    let mut native: Option<Sources> = None;
    for source in sources {
        let (one, source_map) = Sources::of(source.rendered);
        source_maps.push(source_map);
        match (&mut native, given) {
            (_, Given::AsPaths) => outcomes.push(one.order_either_way()),
            _ if source.uses_plugin => outcomes.push(one.order()),
            (Some(native), _) => native.join(one),
            (None, _) => native = Some(one),
        }
    }
    outcomes.extend(native.map(Sources::order_natively));

    let has_other_plugin = gaps.iter().any(Gap::is_plugin);
    let compared = observer.compared(&touched);
    let mut contents = Contents {
        revision: revision(&outcomes, compared),
        ..Contents::default()
    };
    for outcome in &outcomes {
        let mut findings = outcome.findings.clone();
        if outcome.app.settings.order.is_native && !has_other_plugin {
            findings.extend(outcome.admit(Vec::from_iter(idle_declarations(outcome))));
        }
        findings.retain(|finding| is_sure(finding, outcome, gaps.is_empty()));
        relocate(&source_maps, &mut findings);
        let (errors, mut others): (Vec<_>, Vec<_>) =
            findings.into_iter().partition(Finding::is_error);
        error = error.or(first_of(errors));
        // These don't fail the render in Argo CD, even where `strict` makes them errors.
        let mut further = outcome.further_findings();
        relocate(&source_maps, &mut further);
        others.append(&mut further);
        contents::add_outcome(&mut contents, outcome, others);
    }
    observer.rendered(id, &outcomes, &source_maps);

    if error.as_ref().is_some_and(loses_objects) {
        extent = extent.min(if contents.objects.is_empty() {
            Extent::No
        } else {
            Extent::Partly
        });
    }
    if contents.children.is_empty() && compared != Compared::Manifests {
        source_maps.clear();
    }
    Render {
        id,
        contents,
        extent,
        gaps,
        error,
        touched,
        directory,
        api_versions: api_versions.filter(|_| charts.ask_for_apis).cloned(),
        charts,
        source_maps,
    }
}

fn revision(outcomes: &[Outcome], compared: Compared) -> Option<Revision> {
    if compared == Compared::Nothing {
        return None;
    }
    let mut revision = Revision::default();
    for outcome in outcomes {
        revision.append(match compared {
            Compared::Manifests => applied_manifests(outcome),
            _ => Revision::of_input(&outcome.app).into_digests(),
        });
    }
    Some(revision)
}

/// An app that fails has no output, so what it is meant to hold is known only from its input.
fn applied_manifests(outcome: &Outcome) -> Revision {
    let has_output = !outcome.app.settings.order.is_native && !outcome.failed();
    if has_output && let Ok(output) = Revision::of_output(outcome) {
        return output;
    }
    Revision::of_input(&outcome.app)
}

/// The manifests that are ordered together.
#[derive(Clone)]
struct Sources {
    inputs: Vec<Input>,
    renames: Renames,
    settings: AppSettings,
    findings: Vec<Finding>,
}

impl Sources {
    fn of(rendered: Rendered) -> (Self, SourceMap) {
        let sources = Self {
            inputs: rendered.inputs,
            renames: rendered.renames,
            settings: rendered.settings,
            findings: rendered.findings,
        };
        (sources, rendered.source_map)
    }

    fn join(&mut self, other: Self) {
        self.inputs.extend(other.inputs);
        self.findings.extend(other.findings);
    }

    fn order(self) -> Outcome {
        waves::order(self.inputs, self.renames, self.settings, self.findings)
    }

    fn order_natively(mut self) -> Outcome {
        self.settings.order = self.settings.order.native();
        self.settings.gates.wait_for.clear();
        self.order()
    }

    /// Orders the app as the plugin would. If only references between its Applications fail, they
    /// are taken to be meant for the controller, which sees all apps.
    fn order_either_way(mut self) -> Outcome {
        // `strict` is applied later, to the findings of all apps at once.
        self.settings.order.strict = false;
        let outcome = self.clone().order();
        let mut errors = outcome.findings.iter().filter(|it| it.is_error());
        if outcome.failed() && errors.all(is_between_applications) {
            return self.order_natively();
        }
        outcome
    }
}

fn is_between_applications(error: &Finding) -> bool {
    let mut keys = error.objects.iter().map(|it| &it.key);
    matches!(error.code, Code::MissingReference | Code::Cycle)
        && !error.objects.is_empty()
        && keys.all(|key| APPLICATION.matches(&key.group, &key.kind))
}

/// Whether a finding is certain. With a part of the app unread, whatever seems to be missing or at
/// fault may be in that part.
fn is_sure(finding: &Finding, outcome: &Outcome, is_whole: bool) -> bool {
    if outcome.app.settings.order.is_native && finding.code == Code::MissingReference {
        return false;
    }
    let is_about_a_lack = matches!(
        finding.code,
        Code::MissingReference | Code::NoManifests | Code::UnboundClaim | Code::UnknownKind
    );
    is_whole || !(finding.is_error() || is_about_a_lack)
}

fn loses_objects(error: &Finding) -> bool {
    matches!(
        error.code,
        Code::Syntax | Code::NotAnObject | Code::Encoding | Code::Limit
    )
}

fn relocate(source_maps: &[SourceMap], findings: &mut [Finding]) {
    for source_map in source_maps {
        source_map.relocate(findings);
    }
}

/// The first error, which stands for all those of a broken app and is about all their objects.
fn first_of(errors: Vec<Finding>) -> Option<Finding> {
    let others = errors.len().saturating_sub(1);
    let mut errors = errors.into_iter();
    let mut first = errors.next()?;
    if others == 0 {
        return Some(first);
    }
    first.objects.extend(errors.flat_map(|error| error.objects));
    let others = words::count(others, "more error");
    Some(first.note(format!("`check` on this app alone shows {others}")))
}

/// The warning for declarations that do nothing without the plugin. Those on Applications don't
/// count, since the controller reads them.
fn idle_declarations(outcome: &Outcome) -> Option<Finding> {
    let mut declaring = Vec::new();
    let mut first_span = None;
    for (_, resource) in outcome.app.catalog.iter() {
        if resource.is_app_or_set() {
            continue;
        }
        let declared = dialect::read(&resource.object, "", &[], &mut Vec::new());
        if declared.asks_for_order() {
            let first = declared.depends_on.first().map(|it| it.span.clone());
            first_span.get_or_insert(first.unwrap_or_else(|| resource.object.span()));
            declaring.push(resource);
        }
    }
    let labels = words::some_of(declaring.iter().map(|it| &it.label), 3);
    let message = format!(
        "nothing enforces the order declared on {labels}: Argo CD renders this app without the plugin"
    );
    let mut finding = Finding::warning(Code::Unenforced, message)
        .at(first_span?)
        .help("give the Application's source `plugin: {name: argocd-dag}`");
    for resource in declaring {
        finding = finding.about(resource.key(), None);
    }
    Some(finding)
}
