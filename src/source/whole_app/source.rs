//! Renders one source of an Application: natively, as this plugin would, or by its files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{locate, references};
use crate::argocd::application::{ApplicationManifest, WrittenSource};
use crate::argocd::environment::BuildEnvironment;
use crate::finding::{Code, Fallible, Finding, Severity};
use crate::k8s::manifest::Input;
use crate::settings::{Layer, OperatorSettings, Settings};
use crate::source::app_source::Overrides;
use crate::source::application::{AppSpec, Renderer};
use crate::source::checkout::Checkout;
use crate::source::context::Context;
use crate::source::files::Files;
use crate::source::gap::{Gap, GapKind};
use crate::source::kind::SourceKind;
use crate::source::renames::Renames;
use crate::source::render::{self, Remote, Rendered, directory_kind};
use crate::source::repositories::Repositories;
use crate::source::source_map::SourceMap;
use crate::source::{resolve, yaml};
use crate::yaml::Document;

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
    ) -> Fallible<Option<RenderedSource>> {
        if self.source.repo_url().is_none() {
            let finding = Finding::error(Code::BadSetting, "the source has no `repoURL`")
                .at(self.source.span())
                .help("give it the URL of its repository");
            return Err(finding.into());
        }
        let root = match locate::root(self.application, self.source, self.repositories) {
            Ok(root) => root,
            Err(gap) => {
                gaps.push(*gap);
                self.touch_referenced_files(touched);
                return Ok(None);
            }
        };
        let directory = locate::directory(self.source, &root)?;
        touched.insert(directory.clone());
        if !directory.is_dir() {
            return Err(locate::missing_directory(self.source).into());
        }
        let working_directory = self.repositories.working_directory();
        let was_fetched = self.repositories.was_fetched(&root);
        let checkout = Checkout::of_repository(working_directory, &root, was_fetched);
        let path = match directory.strip_prefix(working_directory) {
            Ok(below) if below.as_os_str().is_empty() => Path::new("."),
            Ok(below) => below,
            Err(_) => &directory,
        };
        self.render_directory(path, checkout, gaps, touched)
    }

    fn render_directory(
        &self,
        path: &Path,
        mut checkout: Checkout,
        gaps: &mut Vec<Gap>,
        touched: &mut BTreeSet<PathBuf>,
    ) -> Fallible<Option<RenderedSource>> {
        let mut findings = Vec::new();
        let mut files = Files::new(&checkout, None);
        let read = self.read_settings(path, &mut files, &mut findings);
        let mut own_touched = files.into_touched();
        touched.extend(own_touched.iter().cloned());
        let (renderer, mut settings) = read?;
        if let Renderer::Native(_) = renderer {
            let source = &mut settings.source;
            checkout =
                references::resolve(source, checkout, self.application, self.repositories, gaps)?;
        }

        let mut rendered = Rendered {
            paths: vec![path.to_owned()],
            inputs: Vec::new(),
            renames: Renames::default(),
            source_map: SourceMap::new(&checkout),
            settings: settings.app,
            findings,
            touched: BTreeSet::new(),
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
                rendered.inputs = render::render_directory(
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
    fn touch_referenced_files(&self, touched: &mut BTreeSet<PathBuf>) {
        let mut environment = BuildEnvironment::default();
        environment.set_application(self.application, self.source);
        touched.extend(references::files(
            self.application,
            self.source,
            &environment,
            self.repositories,
        ));
    }
}

/// Another plugin's files may be templates, or its own configuration.
fn holds_only_objects(input: &Input) -> bool {
    let documents = yaml::parse(String::new(), input.bytes.clone());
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
