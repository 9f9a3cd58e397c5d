//! A plain directory, read by Argo CD's rules.

use std::ffi::OsStr;
use std::path::Path;

use globset::GlobMatcher;
use walkdir::WalkDir;

use super::context::Context;
use super::files::{self, Files, unreadable};
use super::jsonnet;
use crate::finding::{Code, Fallible, Finding};
use crate::k8s::manifest::{Input, InputKind};
use crate::settings::Setting;
use crate::settings::app::Directory;
use crate::system::paths;

const SKIP_MARK: &[u8] = b"+argocd:skip-file-rendering";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Yaml,
    Json,
    Jsonnet,
}

impl Format {
    fn of(file_name: &OsStr) -> Option<Self> {
        let file_name = file_name.to_string_lossy();
        let (_, extension) = file_name.rsplit_once('.')?;
        match extension {
            "yaml" | "yml" => Some(Self::Yaml),
            "json" => Some(Self::Json),
            "jsonnet" => Some(Self::Jsonnet),
            _ => None,
        }
    }

    fn input_kind(self) -> InputKind {
        match self {
            Self::Yaml => InputKind::YamlFile,
            Self::Json => InputKind::JsonFile,
            Self::Jsonnet => InputKind::Stream,
        }
    }
}

pub fn read(root: &Path, context: Context, files: &mut Files) -> Fallible<Vec<Input>> {
    let _span = tracing::info_span!("directory", path = %root.display()).entered();
    let settings = &context.settings.directory;
    let filter = Filter::new(settings)?;
    let absolute_root = context.checkout.absolute(root);
    let max_depth = if settings.recurse { usize::MAX } else { 1 };

    let mut inputs = Vec::new();
    let mut jsonnet_files = Vec::new();
    let mut jsonnet_indexes = Vec::new();
    for entry in WalkDir::new(&absolute_root)
        .max_depth(max_depth)
        .sort_by_file_name()
    {
        let entry = entry.map_err(|error| walk_failed(root, &absolute_root, &error))?;
        if settings.recurse && entry.file_type().is_dir() {
            files.touch_unchecked(entry.path());
        }
        let format = match Format::of(entry.file_name()) {
            Some(format) => format,
            None if settings.disable_extension_filter => Format::Yaml,
            None => continue,
        };
        let relative = entry
            .path()
            .strip_prefix(&absolute_root)
            .unwrap_or(entry.path());
        let path = root.join(relative);
        if !filter.accepts(relative) || files.is_settings_file(&path) {
            continue;
        }
        // A link that leads to no file is passed over, but what it names may come to be one.
        if !entry.path().is_file() {
            files.touch_unchecked(&path);
            continue;
        }
        if format == Format::Jsonnet && !jsonnet::is_enabled_for(&path, context) {
            continue;
        }
        let bytes = files.read(&path)?;
        if memchr::memmem::find(&bytes, SKIP_MARK).is_some() {
            continue;
        }
        if format == Format::Jsonnet {
            jsonnet_files.push(path.clone());
            jsonnet_indexes.push(inputs.len());
        }
        inputs.push(Input {
            name: paths::name(&path),
            bytes,
            kind: format.input_kind(),
        });
    }

    // Jsonnet files are evaluated together, and each one's output then takes the file's place.
    let outputs = jsonnet::render(root, &jsonnet_files, context, files)?;
    for (index, output) in jsonnet_indexes.into_iter().zip(outputs) {
        inputs[index] = output;
    }
    Ok(inputs)
}

/// The walk's error has an absolute path in it, which is put back as the user wrote it.
fn walk_failed(root: &Path, absolute_root: &Path, error: &walkdir::Error) -> Box<Finding> {
    let absolute_root = absolute_root.to_string_lossy();
    let reason = error
        .to_string()
        .replacen(&*absolute_root, &root.to_string_lossy(), 1);
    unreadable(&paths::name(root), reason)
}

struct Filter {
    include: Option<GlobMatcher>,
    exclude: Option<GlobMatcher>,
}

impl Filter {
    fn new(settings: &Directory) -> Fallible<Self> {
        Ok(Self {
            include: compile(Setting::DirectoryInclude, settings.include.as_deref())?,
            exclude: compile(Setting::DirectoryExclude, settings.exclude.as_deref())?,
        })
    }

    fn accepts(&self, path: &Path) -> bool {
        let is_included = self.include.as_ref().is_none_or(|glob| glob.is_match(path));
        let is_excluded = self
            .exclude
            .as_ref()
            .is_some_and(|glob| glob.is_match(path));
        is_included && !is_excluded
    }
}

/// Compiles an `include` or `exclude`. Argo CD's globs know no separator: `*` crosses `/`, and `**`
/// is no more than `*`.
///
/// In Argo CD an invalid pattern matches nothing. Here it is an error, since an `include` that
/// matches nothing prunes everything.
fn compile(setting: Setting, pattern: Option<&str>) -> Fallible<Option<GlobMatcher>> {
    let Some(pattern) = pattern else {
        return Ok(None);
    };
    let mut pattern = pattern.to_owned();
    while pattern.contains("**") {
        pattern = pattern.replace("**", "*");
    }
    match files::compile_glob(&pattern) {
        Ok(glob) => Ok(Some(glob)),
        Err(error) => {
            let name = setting.row().name;
            let message = format!("`{name}` is not a valid glob: {}", error.kind());
            let help = "give one pattern, such as `{*.yaml,config/*.json}`";
            Err(Finding::error(Code::BadSetting, message).help(help).into())
        }
    }
}
