//! Renders one app: finds its paths and settings, and hands each path to its renderer.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::charts::Charts;
use super::checkout::Checkout;
use super::context::{AppSource, Context, Gap, STDIN};
use super::files::Files;
use super::kind::SourceKind;
use super::renames::Renames;
use super::repositories::{Repositories, url};
use super::resolve::{Resolved, resolve};
use super::source_map::SourceMap;
use super::{directory, helm, jsonnet, kustomize, redact};
use crate::finding::{Code, Fallible, Finding};
use crate::k8s::manifest::{Input, InputKind};
use crate::settings::{AppSettings, OperatorSettings};
use crate::system::paths;

pub struct Rendered {
    /// The paths that were rendered: those of the request, or the one that its Application names.
    pub paths: Vec<PathBuf>,
    pub inputs: Vec<Input>,
    pub renames: Renames,
    pub source_map: SourceMap,
    /// The settings for the stages that follow.
    pub settings: AppSettings,
    pub findings: Vec<Finding>,
    /// The absolute path of every file and directory that fed the render, or would have. A
    /// directory stands for its own entries.
    pub touched: BTreeSet<PathBuf>,
    pub charts: Charts,
}

/// Where remote charts and bases come from, and those that had to be left out.
pub struct Remote<'a> {
    pub repositories: &'a Repositories,
    pub gaps: &'a mut Vec<Gap>,
}

pub fn render(checkout: &Checkout, source: &AppSource, operator: &OperatorSettings) -> Rendered {
    render_with(checkout, source, operator, None)
}

/// Without `remote`, Helm and Kustomize fetch what they need, and fail if they can't.
pub fn render_with(
    checkout: &Checkout,
    source: &AppSource,
    operator: &OperatorSettings,
    mut remote: Option<Remote>,
) -> Rendered {
    let _span = tracing::info_span!("render").entered();
    let mut files = Files::new(checkout, source.overrides.settings_file.as_deref());
    let mut findings = Vec::new();
    let Resolved { paths, settings } = match resolve(source, operator, &mut files, &mut findings) {
        Ok(resolved) => resolved,
        Err(error) => {
            findings.push(*error);
            Resolved::default()
        }
    };

    let context = Context {
        checkout,
        settings: &settings.source,
        operator,
    };
    let mut inputs = Vec::new();
    let mut renames = Renames::default();
    let mut source_map = SourceMap::new(checkout);
    for path in &paths {
        let result = if let Some(open_stdin) = source.open_stdin
            && path == Path::new(STDIN)
        {
            read_stdin(open_stdin(), &mut files)
        } else if checkout.absolute(path).is_dir() {
            directory_kind(path, paths.len() == 1, context, &mut files).and_then(|kind| {
                render_directory(
                    path,
                    kind,
                    context,
                    &mut files,
                    &mut renames,
                    &mut source_map,
                    remote.as_mut(),
                )
            })
        } else {
            render_file(path, context, &mut files)
        };
        match result {
            Ok(more) => inputs.extend(more),
            Err(error) => findings.push(*error),
        }
    }

    // With a source missing, every reference into it would be reported as well.
    let is_incomplete = findings
        .iter()
        .any(|finding| finding.is_error() && finding.code != Code::BadSetting);
    if is_incomplete {
        inputs.clear();
        renames = Renames::default();
    }
    Rendered {
        paths,
        inputs,
        renames,
        source_map,
        settings: settings.app,
        findings,
        charts: std::mem::take(&mut files.charts),
        touched: files.into_touched(),
    }
}

/// Empty input is refused: a renderer that failed earlier in a pipe must not look like an app
/// with no objects.
fn read_stdin(stdin: impl Read, files: &mut Files) -> Fallible<Vec<Input>> {
    let bytes = files.read_stream("standard input", stdin)?;
    if bytes.trim_ascii().is_empty() {
        let finding = Finding::error(Code::NoManifests, "standard input is empty")
            .help("pipe manifests in, or give a path, such as `.`");
        return Err(finding.into());
    }
    Ok(vec![Input {
        name: "<stdin>".to_owned(),
        bytes,
        kind: InputKind::Stream,
    }])
}

fn render_file(path: &Path, context: Context, files: &mut Files) -> Fallible<Vec<Input>> {
    if path
        .extension()
        .is_some_and(|extension| extension == "jsonnet")
    {
        if !jsonnet::is_enabled_for(path, context) {
            return Ok(Vec::new());
        }
        let app = path.parent().unwrap_or(path);
        return jsonnet::render(app, &[path.to_owned()], context, files);
    }
    if files.is_settings_file(path) {
        return Ok(Vec::new());
    }
    Ok(vec![Input {
        name: paths::name(path),
        bytes: files.read(path)?,
        kind: InputKind::Stream,
    }])
}

/// A directory that is rendered alone is of the kind that its settings are for. Otherwise its
/// files tell. As in Argo CD, a kind that the operator has turned off is passed over.
pub fn directory_kind(
    path: &Path,
    is_only_path: bool,
    context: Context,
    files: &mut Files,
) -> Fallible<SourceKind> {
    let names = files.list(path)?;
    let mut candidates = SourceKind::of_files(&names);
    if is_only_path && let Some(configured) = SourceKind::of_settings(context.settings)? {
        candidates = vec![configured];
    }
    for kind in candidates {
        if kind.is_enabled(context.operator) {
            return Ok(kind);
        }
        let key = kind.key();
        tracing::warn!(
            "{key} doesn't render {}: `{key}.enable` is off in argocd-cm",
            path.display()
        );
    }
    Ok(SourceKind::Directory)
}

/// An error holds none of the values that the renderer quoted.
pub fn render_directory(
    path: &Path,
    kind: SourceKind,
    context: Context,
    files: &mut Files,
    renames: &mut Renames,
    source_map: &mut SourceMap,
    remote: Option<&mut Remote>,
) -> Fallible<Vec<Input>> {
    let is_helm = matches!(kind, SourceKind::Helm);
    let is_among_all_apps = remote.is_some();
    // This comes first, since a renderer that succeeds may quote a value in a warning.
    files.sources.add_settings(context.settings, is_helm);
    let mut result = run_renderer(path, kind, context, files, renames, source_map, remote);
    if let Err(error) = &mut result
        && error.code == Code::Renderer
        && !matches!(kind, SourceKind::Directory)
    {
        let vocabulary = files.vocabulary();
        let mut notes = Vec::new();
        for note in &error.notes {
            let mut note = url::without_credentials(&vocabulary.redact(note));
            if is_among_all_apps {
                note = redact::without_quotes(&note, is_helm, &|it| vocabulary.has_only_names(it));
            }
            notes.push(note);
        }
        if notes.iter().any(|note| note.contains('…')) {
            let program = kind.key();
            let help = format!("each `…` may be a Secret's value; `{program}` itself shows them");
            error.help.push(help);
        }
        error.notes = notes;
    }
    result
}

fn run_renderer(
    path: &Path,
    kind: SourceKind,
    context: Context,
    files: &mut Files,
    renames: &mut Renames,
    source_map: &mut SourceMap,
    remote: Option<&mut Remote>,
) -> Fallible<Vec<Input>> {
    match kind {
        SourceKind::Directory => directory::read(path, context, files),
        SourceKind::Helm => {
            let chart = context.checkout.real(path);
            let templates = match remote {
                Some(Remote { repositories, gaps }) => {
                    helm::render_available(path, context, repositories, files, gaps)?
                }
                None => helm::render(path, context, files)?,
            };
            let mut inputs = Vec::new();
            for template in templates {
                source_map.add_template(&template, chart.clone());
                inputs.push(template.output);
            }
            Ok(inputs)
        }
        SourceKind::Kustomize => {
            let (input, root) = match remote {
                Some(Remote { repositories, gaps }) => {
                    kustomize::render_available(path, context, repositories, files, renames, gaps)?
                }
                None => kustomize::render(path, context, files, renames)?,
            };
            source_map.add_kustomization(&input.name, root);
            Ok(vec![input])
        }
    }
}
