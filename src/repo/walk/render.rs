//! Renders apps side by side, each distinct source once, and keeps what the other stages need.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::request::{Compared, Request};
use crate::argocd::application::ApplicationManifest;
use crate::argocd::kinds::APPLICATION;
use crate::declare::dialect;
use crate::finding::{Code, Finding, words};
use crate::k8s::manifest::Input;
use crate::render::{
    self, Extent, GapKind, Overrides, Renames, Rendered, RenderedApplication, SourceMap,
};
use crate::repo::contents::{self, Contents};
use crate::repo::tree::{AppDefinition, Render, RenderId};
use crate::settings::AppSettings;
use crate::waves::revision::Revision;
use crate::waves::{self, Outcome};

/// What one render is for.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub spec: &'a AppDefinition,
    /// Whether the app is a root. The user's flags apply only to roots.
    pub is_root: bool,
}

pub struct Renders<'a> {
    request: Request<'a>,
    by_key: HashMap<String, Arc<Render>>,
    count: AtomicUsize,
}

impl<'a> Renders<'a> {
    pub fn new(request: Request<'a>) -> Self {
        Self {
            request,
            by_key: HashMap::new(),
            count: AtomicUsize::new(0),
        }
    }

    /// Renders the root, if the user gave it as paths.
    pub fn of_paths(&self, given: Given) -> Arc<Render> {
        let request = &self.request;
        request.observer.queued(1);
        let rendered = render::render_paths(
            request.checkout,
            request.source,
            request.repositories,
            request.operator,
        );
        Arc::new(finish(self.next_ids(1), rendered, given, request))
    }

    /// Renders apps side by side, and returns one render for each job.
    pub fn of(&mut self, jobs: &[Job]) -> Vec<Arc<Render>> {
        let known: Vec<_> = jobs
            .iter()
            .map(|job| self.request.observer.known_render(job.spec))
            .collect();
        // Working out a key may take a fetch, so the keys are made side by side too.
        let keys: Vec<String> = (jobs, &known)
            .into_par_iter()
            .map(|(job, known)| {
                if known.is_some() {
                    String::new()
                } else {
                    self.key(job)
                }
            })
            .collect();

        let mut first_with_key: HashMap<&String, usize> = HashMap::new();
        let mut new = Vec::new();
        for (position, key) in keys.iter().enumerate() {
            let is_open = known[position].is_none() && !self.by_key.contains_key(key);
            if is_open && *first_with_key.entry(key).or_insert(position) == position {
                new.push(position);
            }
        }
        self.request.observer.queued(new.len());
        let first_id = self.next_ids(new.len());
        let rendered: Vec<Render> = new
            .par_iter()
            .enumerate()
            .with_max_len(1)
            .map(|(offset, &position)| self.render(first_id + offset, &jobs[position]))
            .collect();
        for (&position, render) in new.iter().zip(rendered) {
            self.by_key.insert(keys[position].clone(), Arc::new(render));
        }

        let by_key = |key: &String| Arc::clone(&self.by_key[key]);
        let renders = known.into_iter().zip(&keys);
        renders
            .map(|(known, key)| known.unwrap_or_else(|| by_key(key)))
            .collect()
    }

    fn next_ids(&self, count: usize) -> RenderId {
        RenderId::new(self.count.fetch_add(count, Ordering::Relaxed))
    }

    fn key(&self, job: &Job) -> String {
        let key = match ApplicationManifest::read(job.spec.object.root()) {
            Ok(application) => render::render_key(&application, self.request.repositories),
            Err(_) => job.spec.key().to_string(),
        };
        format!("{} {key}", job.is_root)
    }

    fn render(&self, id: RenderId, job: &Job) -> Render {
        let request = &self.request;
        let no_overrides = Overrides::default();
        let overrides = if job.is_root {
            &request.source.overrides
        } else {
            &no_overrides
        };
        let rendered = match ApplicationManifest::read(job.spec.object.root()) {
            Ok(application) => render::render_application(
                &application,
                request.repositories,
                request.operator,
                &request.source.environment,
                overrides,
            ),
            Err(error) => {
                let finding = Finding::error(Code::BadSetting, error.to_string()).at(error.span);
                RenderedApplication::failed(finding.help("give it a `metadata.name`"))
            }
        };
        finish(id, rendered, Given::AsApplication, request)
    }
}

/// How an app came to be rendered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Given {
    AsApplication,
    /// The user gave paths, so nothing says whether Argo CD runs the plugin for the app.
    AsPaths,
}

pub fn finish(
    id: RenderId,
    rendered: RenderedApplication,
    given: Given,
    request: &Request,
) -> Render {
    let RenderedApplication {
        sources,
        mut extent,
        gaps,
        mut error,
        touched,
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

    let has_other_plugin = gaps
        .iter()
        .any(|gap| matches!(gap.kind, GapKind::Plugin { .. }));
    let mut contents = Contents::default();
    for outcome in &outcomes {
        let mut findings = outcome.findings.clone();
        if outcome.app.settings.order.is_native && !has_other_plugin {
            findings.extend(outcome.admit(Vec::from_iter(idle_declarations(outcome))));
        }
        findings.retain(|finding| is_sure(finding, outcome, gaps.is_empty()));
        relocate(&source_maps, &mut findings);
        let (errors, others) = findings.into_iter().partition(Finding::is_error);
        error = error.or(first_of(errors));
        contents::add_outcome(&mut contents, outcome, others);
        if request.compared != Compared::Nothing {
            contents
                .revision
                .add_digests(revision(outcome, request.compared));
        }
    }
    request.observer.rendered(id, &outcomes, &source_maps);

    if error.as_ref().is_some_and(loses_objects) {
        extent = extent.min(if contents.objects.is_empty() {
            Extent::No
        } else {
            Extent::Partly
        });
    }
    if contents.children.is_empty() {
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
        source_maps,
    }
}

/// An app that fails has no output, so what it is meant to hold is known only from its input.
fn revision(outcome: &Outcome, compared: Compared) -> Revision {
    let has_output = !outcome.app.settings.order.is_native && !outcome.failed();
    if compared == Compared::Output
        && has_output
        && let Ok(output) = Revision::of_output(outcome)
    {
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

/// The first error, which stands for all those of a broken app.
fn first_of(errors: Vec<Finding>) -> Option<Finding> {
    let others = errors.len().saturating_sub(1);
    let first = errors.into_iter().next()?;
    if others == 0 {
        return Some(first);
    }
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
