//! What Argo CD would make of an Application before it renders one of its sources.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value as Json};

use super::checkout::Checkout;
use super::files::{self, Files};
use super::kind::SourceKind;
use crate::argocd::application::{
    AppKey, ApplicationManifest, Parameters, WrittenSource, holds_only_defaults,
};
use crate::argocd::environment::BuildEnvironment;
use crate::argocd::shape::{SHAPES, decode_into};
use crate::finding::{Code, Fallible, Finding, Span, words};
use crate::settings::{self, Layer};
use crate::system::{git, paths};
use crate::yaml::Document;

/// What an Application gives a render, whether we read it or Argo CD did.
pub struct AppSpec {
    pub paths: Vec<PathBuf>,
    pub environment: BuildEnvironment,
    /// The app's name, if a flag gives it.
    pub given_name: Option<String>,
    /// The settings from the source's own `helm`, `kustomize` and `directory`.
    pub native_settings: Layer,
    pub parameters: Parameters,
}

/// Who renders a source, once its override files are merged.
pub enum Renderer {
    /// Argo CD itself, with the kind that a block of the source asks for, even an empty one.
    Native(Option<SourceKind>),
    ThisPlugin,
    OtherPlugin {
        name: Option<String>,
        span: Span,
    },
}

impl Renderer {
    /// Decides who renders a source. This plugin has no rule of discovery, so Argo CD gives it only
    /// the sources that name it.
    pub fn of(source: &WrittenSource, drops_default_blocks: bool) -> Self {
        if source
            .plugin_name()
            .is_some_and(|name| name.contains("argocd-dag"))
        {
            return Self::ThisPlugin;
        }
        if source.uses_plugin() {
            return Self::OtherPlugin {
                name: source.plugin_name().map(str::to_owned),
                span: source.span(),
            };
        }
        Self::Native(SourceKind::ALL.into_iter().find(|kind| {
            let block = source.yaml.get(kind.key()).filter(|block| block.is_map());
            block.is_some_and(|block| !drops_default_blocks || !holds_only_defaults(block))
        }))
    }
}

impl AppSpec {
    /// Takes in one source of an Application. `file` holds that Application, if any file does.
    pub fn apply(
        &mut self,
        application: &ApplicationManifest,
        source_position: Option<NonZeroUsize>,
        file: Option<&Path>,
        files: &mut Files,
        findings: &mut Vec<Finding>,
    ) -> Fallible<()> {
        let source = choose_source(application, source_position)?;
        match self.apply_source(application, source, file, files, findings)? {
            Renderer::OtherPlugin {
                name: Some(name),
                span,
            } => Err(other_plugin(&name, span).into()),
            _ => Ok(()),
        }
    }

    pub fn apply_source(
        &mut self,
        application: &ApplicationManifest,
        source: &WrittenSource,
        file: Option<&Path>,
        files: &mut Files,
        findings: &mut Vec<Finding>,
    ) -> Fallible<Renderer> {
        self.environment.set_application(application, source);
        if self.paths.is_empty() {
            self.paths
                .push(find_directory(source, file, files.checkout())?);
        }

        let manifest_name = match file {
            Some(file) => paths::name(file),
            None => application.span.file().to_owned(),
        };
        let name = self.instance_name(application, files);
        let override_files = override_files(&name, &self.paths[0], files);
        self.environment.app_name = Some(name);
        let dropped = dropped_blocks(application, source);
        let merged = merge_overrides(source, &dropped, manifest_name, &override_files, files)?;
        let written = source;
        let (source, dropped) = match &merged {
            // Argo CD doesn't drop a block that an override file brings in, even one that holds
            // only defaults.
            Some(document) => (&WrittenSource::read(document.root()), Vec::new()),
            None => (source, dropped),
        };

        let mut faults = Vec::new();
        self.native_settings = read_native_settings(source, &dropped, &mut faults);
        if merged.is_some() && !faults.is_empty() {
            place_as_written(&mut faults, written, &override_files, files)?;
        }
        findings.append(&mut faults);
        if let Some(plugin) = &source.plugin {
            self.environment.add_plugin_env(plugin);
        }
        self.parameters = source.plugin_parameters();
        Ok(Renderer::of(
            source,
            application.spec.drops_default_blocks(),
        ))
    }

    /// What Argo CD calls the app: `namespace_name` if it is outside Argo CD's own namespace.
    ///
    /// No manifest tells which that is. A flag does, or else an override file with such a name.
    fn instance_name(&self, application: &ApplicationManifest, files: &mut Files) -> String {
        let AppKey { namespace, name } = application.key();
        if let Some(given) = &self.given_name
            && given
                .split_once('_')
                .map_or(given.as_str(), |(_, name)| name)
                == name
        {
            return given.clone();
        }
        if !namespace.is_empty() {
            let qualified = format!("{namespace}_{name}");
            if files.is_file(&own_override_file(&qualified, &self.paths[0])) {
                return qualified;
            }
        }
        name.to_owned()
    }
}

/// The one Application among the documents of a file.
pub fn read_file(path: &Path, files: &mut Files) -> Fallible<Document> {
    let mut documents = files.read_yaml(path)?;
    documents.retain(|document| document.root().text_at("kind") == Some("Application"));
    if documents.len() != 1 {
        let message = format!("{} must hold one Application", paths::name(path));
        let help = "give each its own file; `argocd app get NAME -o yaml` prints one";
        return Err(Finding::error(Code::BadSetting, message).help(help).into());
    }
    Ok(documents.remove(0))
}

pub fn parse(document: &Document) -> Fallible<ApplicationManifest<'_>> {
    ApplicationManifest::read(document.root()).map_err(|error| {
        Finding::error(Code::BadSetting, error.to_string())
            .at(error.span)
            .help("give it a `metadata.name`")
            .into()
    })
}

fn choose_source<'a>(
    application: &'a ApplicationManifest,
    position: Option<NonZeroUsize>,
) -> Fallible<&'a WrittenSource<'a>> {
    if let Some(source) = application.choose_source(position) {
        return Ok(source);
    }
    let sources = words::count(application.sources.len(), "source");
    let message = format!("the Application has {sources}, and one is rendered");
    let finding = Finding::error(Code::Unsupported, message)
        .at(application.span.clone())
        .help("choose it with `--source-position`, counted from 1");
    Err(finding.into())
}

/// The source's path in the checkout that we were given, or else in the one that holds the file.
fn find_directory(
    source: &WrittenSource,
    file: Option<&Path>,
    checkout: &Checkout,
) -> Fallible<PathBuf> {
    if source.is_downloaded() {
        let message = "Argo CD downloads this source, and a preview doesn't";
        let finding = Finding::error(Code::Unsupported, message)
            .at(source.span())
            .help("unpack it, as with `helm pull --untar`, and give its directory as PATH");
        return Err(finding.into());
    }
    let path = source.path().unwrap_or(".");
    for root in possible_roots(file, checkout) {
        let directory = paths::join(&root, path);
        if directory.is_dir() {
            // Messages name the app's files by this path.
            return Ok(checkout.short_name(&directory).into());
        }
    }
    let message = format!("can't find the Application's path `{path}`");
    let finding = Finding::error(Code::Unreadable, message)
        .at(source.span())
        .help("run in its repository, or give the directory as PATH");
    Err(finding.into())
}

/// The directories from which a source's path may count, best first.
pub fn possible_roots(file: Option<&Path>, checkout: &Checkout) -> Vec<PathBuf> {
    let mut roots = Vec::new();
    if let Some(work_tree) = git::work_tree(checkout.directory()) {
        roots.push(work_tree.to_owned());
    }
    roots.push(checkout.directory().to_owned());
    let Some(file) = file else {
        return roots;
    };
    let file = checkout.real(file);
    let work_tree = git::work_tree(&file);
    for ancestor in file.ancestors().skip(1) {
        // A directory of that name above the file's work tree is not the repository's.
        // Nor is one at the top of the file system, such as `/root` or `/sys`.
        if work_tree.is_some_and(|top| !ancestor.starts_with(top)) || ancestor.parent().is_none() {
            break;
        }
        roots.push(ancestor.to_owned());
    }
    roots
}

/// The app directory's `.argocd-source*.yaml`, in the order in which Argo CD applies them.
fn override_files(instance_name: &str, app: &Path, files: &mut Files) -> Vec<PathBuf> {
    let mut found = vec![
        app.join(".argocd-source.yaml"),
        own_override_file(instance_name, app),
    ];
    found.retain(|path| files.is_file(path));
    found
}

fn own_override_file(instance_name: &str, app: &Path) -> PathBuf {
    app.join(format!(".argocd-source-{instance_name}.yaml"))
}

/// The keys of the blocks beside `plugin` that Argo CD removes before it renders.
fn dropped_blocks(application: &ApplicationManifest, source: &WrittenSource) -> Vec<&'static str> {
    if !application.spec.drops_default_blocks() || !source.uses_plugin() {
        return Vec::new();
    }
    let mut keys = SourceKind::ALL.map(SourceKind::key).to_vec();
    keys.retain(|key| source.yaml.get(key).is_some_and(holds_only_defaults));
    keys
}

/// The source with those files merged over it, if there are any.
fn merge_overrides(
    source: &WrittenSource,
    dropped: &[&str],
    manifest_name: String,
    override_files: &[PathBuf],
    files: &mut Files,
) -> Fallible<Option<Document>> {
    if override_files.is_empty() {
        return Ok(None);
    }
    let mut merged = source.yaml.to_json();
    if let Some(fields) = merged.as_object_mut() {
        fields.retain(|key, _| !dropped.contains(&key.as_str()));
    }
    let mut names = vec![manifest_name];
    for path in override_files {
        if let Some(patch) = files.read_yaml(path)?.first() {
            // Argo CD decodes the patched source over the old one, so a null removes no field.
            let mut patched = merged.clone();
            merge_patch(&mut patched, patch.root().to_json());
            decode_into(&mut merged, patched, &SHAPES["source"]);
        }
        names.push(paths::name(path));
    }
    // Settings are read from a document, whose name tells the user where to look.
    let documents = files::parse_yaml(names.join(" + "), files::write_yaml(&merged).into_bytes())?;
    Ok(documents.into_iter().next())
}

/// Moves the findings about a merged source to the last file that has the same fault by itself.
fn place_as_written(
    findings: &mut [Finding],
    source: &WrittenSource,
    override_files: &[PathBuf],
    files: &mut Files,
) -> Fallible<()> {
    let mut written = Vec::new();
    read_native_settings(source, &[], &mut written);
    for path in override_files {
        if let Some(patch) = files.read_yaml(path)?.first() {
            read_native_settings(&WrittenSource::read(patch.root()), &[], &mut written);
        }
    }
    for finding in findings {
        if let Some(same) = written.iter().rfind(|it| it.message == finding.message) {
            finding.labels.clone_from(&same.labels);
        }
    }
    Ok(())
}

/// A JSON merge patch: mappings merge, null removes, and all else replaces.
fn merge_patch(target: &mut Json, patch: Json) {
    let Json::Object(patch) = patch else {
        *target = patch;
        return;
    };
    let mut map = match target.take() {
        Json::Object(map) => map,
        _ => Map::new(),
    };
    for (key, value) in patch {
        if value.is_null() {
            map.remove(&key);
        } else {
            merge_patch(map.entry(key).or_insert(Json::Null), value);
        }
    }
    *target = map.into();
}

fn read_native_settings(
    source: &WrittenSource,
    dropped: &[&str],
    findings: &mut Vec<Finding>,
) -> Layer {
    let mut layer = Layer::default();
    for kind in SourceKind::ALL {
        let key = kind.key();
        let Some(block) = source.yaml.get(key) else {
            continue;
        };
        let prefix = format!("{key}.");
        if dropped.contains(&key) {
            // The block is read all the same, so that a typo in it is reported.
            settings::file::read_block(&mut Layer::default(), &prefix, block, findings);
            continue;
        }
        if source.uses_plugin() && block.is_map() {
            let message = format!("Argo CD refuses `{key}` beside `plugin`");
            let help = format!(
                "remove it, and move any settings to parameters called `{key}.…`, or to {}",
                settings::file::NAME
            );
            let finding = Finding::error(Code::Unsupported, message);
            findings.push(finding.at(block.span().start()).help(help));
        }
        settings::file::read_block(&mut layer, &prefix, block, findings);
    }
    layer
}

fn other_plugin(name: &str, span: Span) -> Finding {
    let message = format!("the Application is rendered by another plugin, `{name}`");
    Finding::error(Code::Unsupported, message)
        .at(span)
        .help("pipe that plugin's output into `argocd-dag render -`")
}
