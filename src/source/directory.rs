//! A plain directory, read by Argo CD's rules.

use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};
use walkdir::WalkDir;

use super::files::{self, Files};
use super::jsonnet;
use crate::finding::{Code, Fallible, Finding};
use crate::k8s::manifest::{Input, InputKind};
use crate::settings::Settings;

const SKIP_MARK: &[u8] = b"+argocd:skip-file-rendering";

pub fn read(root: &Path, all: &Settings, files: &mut Files) -> Fallible<Vec<Input>> {
    let settings = &all.directory;
    let include = settings
        .include
        .as_deref()
        .map(|pattern| glob("include", pattern))
        .transpose()?;
    let exclude = settings
        .exclude
        .as_deref()
        .map(|pattern| glob("exclude", pattern))
        .transpose()?;
    let (mut inputs, mut programs, mut places) = (Vec::new(), Vec::new(), Vec::new());
    for entry in WalkDir::new(root)
        .max_depth(if settings.recurse { usize::MAX } else { 1 })
        .sort_by_file_name()
    {
        let entry = entry.map_err(|error| files::unreadable(&files::name(root), &error.into()))?;
        let path = entry.path();
        if settings.recurse && entry.file_type().is_dir() {
            files.touched.insert(path.to_owned());
        }
        let rules = match entry.file_name().to_string_lossy().rsplit_once('.') {
            Some((_, "yaml" | "yml")) => Some(InputKind::YamlFile),
            Some((_, "json")) => Some(InputKind::JsonFile),
            Some((_, "jsonnet")) => None,
            _ => continue,
        };
        let relative = path.strip_prefix(root).unwrap_or(path);
        let chosen = include.as_ref().is_none_or(|glob| glob.is_match(relative))
            && !exclude.as_ref().is_some_and(|glob| glob.is_match(relative));
        // This follows a link to a file, and passes over a dangling one.
        if !chosen || !path.is_file() || files.is_settings(path) {
            continue;
        }
        let bytes = files.read(path)?;
        if memchr::memmem::find(&bytes, SKIP_MARK).is_some() {
            continue;
        }
        if rules.is_none() {
            programs.push(path.to_owned());
            places.push(inputs.len());
        }
        inputs.push(Input {
            name: files::name(path),
            bytes,
            kind: rules.unwrap_or(InputKind::Stream),
        });
    }
    for (place, output) in places
        .into_iter()
        .zip(jsonnet::render(root, &programs, all, files)?)
    {
        inputs[place] = output;
    }
    Ok(inputs)
}

/// Argo CD's globs know no separator: `*` crosses `/`, and `**` is no more than `*`.
///
/// There an invalid pattern matches nothing. Here it is an error, since an `include` that matches nothing prunes all.
fn glob(setting: &str, pattern: &str) -> Fallible<GlobMatcher> {
    let mut stars: Vec<char> = pattern.chars().collect();
    stars.dedup_by(|next, previous| *next == '*' && *previous == '*');
    let built = GlobBuilder::new(&String::from_iter(stars))
        .backslash_escape(true)
        .empty_alternates(true)
        .build();
    built.map(|glob| glob.compile_matcher()).map_err(|error| {
        let message = format!(
            "`directory.{setting}` is not a valid glob: {}",
            error.kind()
        );
        Finding::error(Code::BadSetting, message)
            .help("give one pattern, such as `{*.yaml,config/*.json}`")
            .into()
    })
}
