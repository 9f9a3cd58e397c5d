//! Renders each source of an Application, natively or as this plugin would, and gathers the
//! results.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::locate::{self, Unavailable};
use crate::argocd::application::{ApplicationManifest, WrittenSource};
use crate::argocd::environment::BuildEnvironment;
use crate::finding::{Code, Fallible, Finding, Severity};
use crate::k8s::manifest::{Input, InputKind};
use crate::render::application::{AppSpec, Renderer};
use crate::render::charts::Charts;
use crate::render::checkout::Checkout;
use crate::render::context::{AppSource, Context, Definition, Gap, GapKind, Overrides};
use crate::render::files::{self, Files};
use crate::render::kind::SourceKind;
use crate::render::one_source::{self, Remote, Rendered, directory_kind, render_with};
use crate::render::renames::Renames;
use crate::render::repositories::{Repositories, url};
use crate::render::resolve::{self, resolve};
use crate::render::source_map::SourceMap;
use crate::settings::{AppSettings, Layer, OperatorSettings, Settings};
use crate::system::cache::digest;
use crate::system::paths;
use crate::yaml::{Document, Value};

/// How much of an app was rendered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    No,
    Partly,
    Whole,
}

pub struct RenderedApplication {
    /// The sources that gave manifests.
    pub sources: Vec<RenderedSource>,
    pub extent: Extent,
    pub gaps: Vec<Gap>,
    /// Why it is broken: a fault of the app, unlike a gap. It is in no source's findings.
    pub error: Option<Finding>,
    /// The absolute paths that fed any source or would have, also where that failed.
    pub touched: BTreeSet<PathBuf>,
    pub charts: Charts,
}

impl RenderedApplication {
    pub fn empty(extent: Extent) -> Self {
        Self {
            sources: Vec::new(),
            extent,
            gaps: Vec::new(),
            error: None,
            touched: BTreeSet::new(),
            charts: Charts::default(),
        }
    }

    pub fn failed(error: Finding) -> Self {
        Self {
            error: Some(without_credentials(error)),
            ..Self::empty(Extent::No)
        }
    }

    /// The result for a single render that is taken to be this plugin's.
    pub fn of_one(mut rendered: Rendered, gaps: Vec<Gap>) -> Self {
        let touched = std::mem::take(&mut rendered.touched);
        let charts = std::mem::take(&mut rendered.charts);
        if rendered.inputs.is_empty()
            && let Some(position) = rendered.findings.iter().position(Finding::is_error)
        {
            let error = rendered.findings.swap_remove(position);
            return Self {
                touched,
                charts,
                ..Self::failed(error)
            };
        }
        Self {
            sources: vec![RenderedSource {
                rendered,
                uses_plugin: true,
            }],
            extent: if gaps.is_empty() {
                Extent::Whole
            } else {
                Extent::Partly
            },
            gaps,
            error: None,
            touched,
            charts,
        }
    }
}

/// Of the `environment`, what the cluster serves counts. The rest comes from the Application.
pub fn render_application(
    application: &ApplicationManifest,
    repositories: &Repositories,
    operator: &OperatorSettings,
    environment: &BuildEnvironment,
    overrides: &Overrides,
) -> RenderedApplication {
    let _span = tracing::info_span!("render", app = application.key().name).entered();
    let mut whole = RenderedApplication::empty(Extent::Whole);
    if application.sources.is_empty() {
        let finding = Finding::error(Code::BadSetting, "the Application has no source")
            .at(application.span.clone())
            .help("give it `spec.source` or `spec.sources`");
        whole.error = Some(finding);
    }
    let operator = &overrides.operator(operator);
    for source in &application.sources {
        if source.is_only_reference() {
            continue;
        }
        let job = Job {
            application,
            source,
            repositories,
            operator,
            cluster: environment,
            overrides,
        };
        let mut gaps = Vec::new();
        match job.render(&mut gaps, &mut whole.touched, &mut whole.charts) {
            Ok(rendered) => whole.sources.extend(rendered),
            Err(error) => whole.error = whole.error.or(Some(without_credentials(*error))),
        }
        for gap in gaps {
            if !whole.gaps.contains(&gap) {
                whole.gaps.push(gap);
            }
        }
    }
    if whole.error.is_some() || !whole.gaps.is_empty() {
        let has_manifests = whole.sources.iter().any(RenderedSource::has_manifests);
        whole.extent = if has_manifests {
            Extent::Partly
        } else {
            Extent::No
        };
    }
    whole
}

/// Stands for an app that the user has asked not to render. Its files still count as touched.
pub fn skip_application(
    application: &ApplicationManifest,
    repositories: &Repositories,
) -> RenderedApplication {
    let mut skipped = RenderedApplication::empty(Extent::No);
    let gap = Gap::new(GapKind::Other, "`skip-apps` leaves it out");
    skipped.gaps.push(gap);
    for source in &application.sources {
        if let Some(root) = source.repo_url().and_then(|url| repositories.local(url))
            && let Some(path) = source.path()
        {
            let checkout = Checkout::of_repository(root, root);
            let mut files = Files::new(&checkout, None);
            files.touch_tree(&paths::join(root, path)).ok();
            skipped.touched.extend(files.into_touched());
        }
    }
    skipped
}

fn without_credentials(mut error: Finding) -> Finding {
    error.message = url::without_credentials(&error.message);
    error
}

pub struct RenderedSource {
    pub rendered: Rendered,
    /// Whether this plugin renders it, so that its declarations count.
    pub uses_plugin: bool,
}

impl RenderedSource {
    pub(super) fn has_manifests(&self) -> bool {
        let mut inputs = self.rendered.inputs.iter();
        inputs.any(|input| memchr::memmem::find(&input.bytes, b"apiVersion").is_some())
    }
}

pub struct Job<'a> {
    pub application: &'a ApplicationManifest<'a>,
    pub source: &'a WrittenSource<'a>,
    pub repositories: &'a Repositories,
    pub operator: &'a OperatorSettings,
    pub cluster: &'a BuildEnvironment,
    pub overrides: &'a Overrides,
}

impl Job<'_> {
    pub fn render(
        &self,
        gaps: &mut Vec<Gap>,
        touched: &mut BTreeSet<PathBuf>,
        charts: &mut Charts,
    ) -> Fallible<Option<RenderedSource>> {
        if self.source.repo_url().is_none() {
            let finding = Finding::error(Code::BadSetting, "the source has no `repoURL`")
                .at(self.source.span())
                .help("give it the URL of its repository");
            return Err(finding.into());
        }
        let root = match locate::root(self.application, self.source, self.repositories) {
            Ok(root) => root,
            Err(Unavailable::Broken(error)) => return Err(error),
            Err(Unavailable::Gap(gap)) => {
                let files = self.referenced_files();
                if let GapKind::Chart { name, .. } = &gap.kind {
                    let version = self.source.target_revision().unwrap_or_default();
                    charts.add(name, version, self.digest_of_values(&files));
                }
                gaps.push(*gap);
                touched.extend(files);
                return Ok(None);
            }
        };
        let path = self.source.path().unwrap_or(".");
        let route = paths::route(&paths::join(&root, path), &root);
        touched.extend(route.links.into_iter().chain([route.end]));
        let directory = locate::directory(self.source, &root)?;
        if !directory.is_dir() {
            return Err(locate::missing_directory(self.source).into());
        }
        let working_directory = self.repositories.working_directory();
        let mut checkout = Checkout::of_repository(working_directory, &root);
        self.overrides.allow_in(&mut checkout, &directory);
        let path = match directory.strip_prefix(working_directory) {
            Ok(below) if below.as_os_str().is_empty() => Path::new("."),
            Ok(below) => below,
            Err(_) => &directory,
        };
        self.render_directory(path, checkout, gaps, touched, charts)
    }

    fn render_directory(
        &self,
        path: &Path,
        mut checkout: Checkout,
        gaps: &mut Vec<Gap>,
        touched: &mut BTreeSet<PathBuf>,
        charts: &mut Charts,
    ) -> Fallible<Option<RenderedSource>> {
        let mut findings = Vec::new();
        let mut files = Files::new(&checkout, None);
        let read = self.read_settings(path, &mut files, &mut findings);
        let mut own_touched = files.into_touched();
        touched.extend(own_touched.iter().cloned());
        let (renderer, mut settings) = read?;
        if let Renderer::Native(_) = renderer {
            let source = &mut settings.source;
            checkout = locate::resolve_references(
                source,
                checkout,
                self.application,
                self.repositories,
                gaps,
            )?;
        }

        let mut rendered = Rendered {
            paths: vec![path.to_owned()],
            inputs: Vec::new(),
            renames: Renames::default(),
            source_map: SourceMap::new(&checkout),
            settings: settings.app,
            findings,
            touched: BTreeSet::new(),
            charts: Charts::default(),
        };
        let context = Context {
            checkout: &checkout,
            settings: &settings.source,
            operator: self.operator,
        };
        let mut files = Files::new(&checkout, None);
        let repositories = self.repositories;
        let result = self
            .kind(path, &renderer, context, &mut files)
            .and_then(|kind| {
                rendered.inputs = one_source::render_directory(
                    path,
                    kind,
                    context,
                    &mut files,
                    &mut rendered.renames,
                    &mut rendered.source_map,
                    Some(&mut Remote { repositories, gaps }),
                )?;
                Ok(())
            });
        if let Renderer::OtherPlugin { .. } = renderer {
            // It may read any file below its directory.
            files.touch_tree(path).ok();
        }
        charts.extend(std::mem::take(&mut files.charts));
        own_touched.extend(files.into_touched());
        touched.extend(own_touched.iter().cloned());
        rendered.touched = own_touched;

        if let Renderer::OtherPlugin { name, .. } = &renderer {
            gaps.insert(0, other_plugin(name.clone()));
            // The other plugin may well be able to render it.
            if result.is_err() {
                return Ok(None);
            }
            rendered.inputs.retain(holds_only_objects);
        }
        result?;
        Ok(Some(RenderedSource {
            rendered,
            uses_plugin: matches!(renderer, Renderer::ThisPlugin),
        }))
    }

    fn read_settings(
        &self,
        path: &Path,
        files: &mut Files,
        findings: &mut Vec<Finding>,
    ) -> Fallible<(Renderer, Settings)> {
        let mut spec = AppSpec {
            paths: vec![path.to_owned()],
            environment: BuildEnvironment {
                kube_version: self.cluster.kube_version.clone(),
                api_versions: self.cluster.api_versions.clone(),
                likely_api_versions: self.cluster.likely_api_versions.clone(),
                ..BuildEnvironment::default()
            },
            given_name: None,
            native_settings: Layer::default(),
            parameters: Ok(Vec::new()),
        };
        let renderer = spec.apply_source(self.application, self.source, None, files, findings)?;
        let mut settings_file = None;
        match renderer {
            Renderer::ThisPlugin => {
                let own = resolve::find_settings_file(&spec.paths, files, findings);
                settings_file = self.overrides.settings_file.clone().or(own);
            }
            // Kubernetes drops a field that the Application's schema lacks.
            Renderer::Native(_) => {
                for finding in findings.iter_mut() {
                    finding.severity = finding.severity.max(Severity::Warning);
                }
            }
            Renderer::OtherPlugin { .. } => {
                spec.parameters = Ok(Vec::new());
                findings.clear();
            }
        }
        let resolved = resolve::combine(
            spec,
            settings_file,
            self.overrides,
            self.operator,
            files,
            findings,
        )?;
        let stops_render =
            |finding: &Finding| finding.is_error() && finding.code != Code::BadSetting;
        if let Some(position) = findings.iter().position(stops_render) {
            return Err(findings.swap_remove(position).into());
        }
        let mut settings = resolved.settings;
        if let Renderer::Native(_) = renderer {
            // Argo CD has several versions, and PATH has one.
            settings.source.kustomize.version = None;
        }
        Ok((renderer, settings))
    }

    fn kind(
        &self,
        path: &Path,
        renderer: &Renderer,
        context: Context,
        files: &mut Files,
    ) -> Fallible<SourceKind> {
        let by_settings_or_files = directory_kind(path, true, context, files)?;
        Ok(match renderer {
            Renderer::Native(Some(kind)) if kind.is_enabled(self.operator) => *kind,
            _ => by_settings_or_files,
        })
    }

    /// A change to its values touches an app, also while its chart can't be had.
    fn referenced_files(&self) -> Vec<PathBuf> {
        let mut environment = BuildEnvironment::default();
        environment.set_application(self.application, self.source);
        locate::referenced_files(
            self.application,
            self.source,
            &environment,
            self.repositories,
        )
    }

    /// Of the source's `helm` block, and of the files that it names in other sources.
    fn digest_of_values(&self, files: &[PathBuf]) -> String {
        let helm = self.source.yaml.get("helm").map(Value::to_json);
        let mut parts = vec![helm.unwrap_or_default().to_string().into_bytes()];
        let checkout = Checkout::local(self.repositories.working_directory());
        for file in files.iter().filter(|file| file.is_file()) {
            parts.extend(Files::new(&checkout, None).read(file));
        }
        digest(&parts)
    }
}

/// Another plugin's files may be templates, or its own configuration.
fn holds_only_objects(input: &Input) -> bool {
    let documents = files::parse_yaml(String::new(), input.bytes.clone());
    documents.is_ok_and(|documents| {
        documents.iter().map(Document::root).all(|root| {
            let has = |path| root.text_at(path).is_some();
            has("apiVersion")
                && has("kind")
                && (has("metadata.name") || root.get("items").is_some())
        })
    })
}

fn other_plugin(name: Option<String>) -> Gap {
    let message = match &name {
        Some(name) => format!("plugin {name} was not run"),
        None => "the plugin that Argo CD discovers for it was not run".to_owned(),
    };
    Gap::new(GapKind::Plugin { name }, message)
}

/// Renders as `render` does, but only from the paths' repository, and without the charts and bases
/// that can't be had.
pub fn render_paths(
    checkout: &Checkout,
    source: &AppSource,
    repositories: &Repositories,
    operator: &OperatorSettings,
) -> RenderedApplication {
    let mut gaps = Vec::new();
    let remote = Remote {
        repositories,
        gaps: &mut gaps,
    };
    let operator = source.overrides.operator(operator);
    let rendered = render_with(&source.confine(checkout), source, &operator, Some(remote));
    RenderedApplication::of_one(rendered, gaps)
}

/// The flags over the settings file of a directory, with the files that were looked for.
pub fn read_settings(
    checkout: &Checkout,
    source: &AppSource,
    directory: Option<PathBuf>,
    operator: &OperatorSettings,
    findings: &mut Vec<Finding>,
) -> (AppSettings, BTreeSet<PathBuf>) {
    let source = AppSource {
        definition: Definition::PathsOnly,
        paths: Vec::from_iter(directory),
        ..source.clone()
    };
    let checkout = source.confine(checkout);
    let mut files = Files::new(&checkout, source.overrides.settings_file.as_deref());
    let settings = match resolve(&source, operator, &mut files, findings) {
        Ok(resolved) => resolved.settings.app,
        Err(error) => {
            findings.push(*error);
            AppSettings::default()
        }
    };
    (settings, files.into_touched())
}

/// Refuses a path of the command line that the repository has made a link to somewhere else.
pub fn check_named(path: &Path, checkout: &Checkout) -> Fallible<()> {
    if !checkout.is_led_outside(path) {
        return Ok(());
    }
    let message = format!("a link leads {} out of the repository", path.display());
    let help = "if you trust that link, give the path that it leads to";
    Err(Finding::error(Code::OutsideRepository, message)
        .help(help)
        .into())
}

/// A file of manifests that the user named.
pub fn read_stream(path: &Path, checkout: &Checkout) -> Fallible<Input> {
    check_named(path, checkout)?;
    Ok(Input {
        name: paths::name(path),
        bytes: Files::new(checkout, None).read(path)?,
        kind: InputKind::Stream,
    })
}
