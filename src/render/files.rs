//! Reads the files of a render within the size limit and remembers which, and expands globs in Argo
//! CD's order.

use std::collections::{BTreeSet, HashSet};
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Command;

use globset::{GlobBuilder, GlobMatcher};
use serde_json::Value as Json;
use walkdir::WalkDir;

use super::charts::Charts;
use super::checkout::Checkout;
use super::{chart_files, redact};
use crate::finding::{Code, Fallible, Finding, Text};
use crate::k8s::manifest::{Input, InputKind};
use crate::system::paths::{self, Route};
use crate::yaml::{Document, quoted, read_whole};
use crate::{limits, settings};

/// The files of one render. A path may be relative to the checkout, and messages name it so.
pub struct Files<'a> {
    checkout: &'a Checkout,
    /// The settings file that the user chose.
    settings_file: Option<&'a Path>,
    touched: BTreeSet<PathBuf>,
    bytes_read: usize,
    /// What else holds values that no message may show.
    pub sources: redact::Sources,
    pub charts: Charts,
}

impl<'a> Files<'a> {
    pub fn new(checkout: &'a Checkout, settings_file: Option<&'a Path>) -> Self {
        Self {
            checkout,
            settings_file,
            touched: BTreeSet::new(),
            bytes_read: 0,
            sources: redact::Sources::default(),
            charts: Charts::default(),
        }
    }

    pub fn checkout(&self) -> &'a Checkout {
        self.checkout
    }

    pub fn into_touched(self) -> BTreeSet<PathBuf> {
        self.touched
    }

    /// Records that a path feeds the render, and fails if it lies outside the boundary. It need not
    /// exist.
    pub fn touch(&mut self, path: &Path) -> Fallible<()> {
        if !self.checkout.may_read(path) {
            return Err(outside_repository(
                &self.checkout.short_name(path),
                self.checkout,
            ));
        }
        self.touch_unchecked(path);
        Ok(())
    }

    /// Records a path without checking the boundary: a directory whose files are checked as they
    /// are read, or a file that is only looked for.
    pub fn touch_unchecked(&mut self, path: &Path) {
        // A change to any link on the way, or to where they lead, changes what is read.
        let Route { links, end } = self.checkout.route(path);
        self.touched.extend(links);
        self.touched.extend([end, self.checkout.absolute(path)]);
    }

    /// Touches a directory that another program reads, with all that is in it. The caller must keep
    /// that program from the directory's own `.git`.
    pub fn touch_tree(&mut self, directory: &Path) -> Fallible<()> {
        self.touch(directory)?;
        let top = self.checkout.real(directory);
        let mut seen = HashSet::new();
        let mut trees = vec![top.clone()];
        while let Some(tree) = trees.pop() {
            // Many links may lead to one directory, which is entered only once.
            let mut entries = WalkDir::new(tree).into_iter();
            while let Some(entry) = entries.next() {
                // What can't be read is for that program to report.
                let Ok(entry) = entry else { continue };
                let path = entry.path();
                if entry.path_is_symlink() && entry.file_name() != ".git" {
                    self.touch(path)?;
                    trees.extend(path.canonicalize());
                } else if !entry.file_type().is_dir() {
                    continue;
                } else if entry.file_name() == ".git" {
                    if path.parent() != Some(&top) {
                        self.touch(path)?;
                    }
                    entries.skip_current_dir();
                } else if seen.insert(path.to_owned()) {
                    self.touched.insert(path.to_owned());
                } else {
                    entries.skip_current_dir();
                }
            }
        }
        Ok(())
    }

    /// Keeps the files of the charts that a program has read, since they may be in a temporary
    /// directory.
    pub fn note_charts(&mut self, program: &Command) {
        let directory = program.get_current_dir().unwrap_or(Path::new(""));
        let is_helm = program.get_program() == "helm";
        let charts = directory.join(if is_helm { "" } else { "charts" });
        self.sources.set_chart_files(chart_files::sources(&charts));
    }

    /// Reads the render's input again, to tell which words of a message are values.
    pub fn vocabulary(&self) -> redact::Vocabulary {
        let readable = self.touched.iter().filter(|it| self.checkout.may_read(it));
        self.sources.vocabulary(readable)
    }

    /// The documents of a file that is no manifest.
    pub fn read_yaml(&mut self, path: &Path) -> Fallible<Vec<Document>> {
        let bytes = self.read(path)?;
        parse_yaml(self.checkout.short_name(path), bytes)
    }

    pub fn read(&mut self, path: &Path) -> Fallible<Vec<u8>> {
        self.touch(path)?;
        let name = paths::name(path);
        let file = File::open(self.checkout.absolute(path));
        let file = file.map_err(|error| unreadable(&name, error))?;
        let size = file.metadata().map_or(0, |metadata| metadata.len());
        self.read_counted(&name, file, usize::try_from(size).unwrap_or(usize::MAX))
    }

    /// Reads to the end, and counts the bytes against the limit for the whole run.
    pub fn read_stream(&mut self, name: &str, reader: impl Read) -> Fallible<Vec<u8>> {
        self.read_counted(name, reader, 0)
    }

    fn read_counted(&mut self, name: &str, reader: impl Read, size: usize) -> Fallible<Vec<u8>> {
        let room = self.bytes_left();
        if size > room {
            return Err(too_large(name));
        }
        let mut bytes = Vec::with_capacity(size);
        // One byte more shows that there is too much.
        reader
            .take(room as u64 + 1)
            .read_to_end(&mut bytes)
            .map_err(|error| unreadable(name, error))?;
        if bytes.len() > room {
            return Err(too_large(name));
        }
        self.count_bytes(bytes.len());
        Ok(bytes)
    }

    /// How much more may be read before the render passes the input limit.
    pub fn bytes_left(&self) -> usize {
        limits::INPUT_BYTES - self.bytes_read
    }

    pub fn count_bytes(&mut self, count: usize) {
        self.bytes_read += count;
    }

    /// Looks for a file. The answer feeds the render, whichever it is.
    pub fn is_file(&mut self, path: &Path) -> bool {
        self.touch_unchecked(path);
        self.checkout.absolute(path).is_file()
    }

    /// The names in a directory.
    pub fn list(&mut self, directory: &Path) -> Fallible<Vec<String>> {
        self.touch_unchecked(directory);
        entry_names(&self.checkout.absolute(directory))
            .map_err(|error| unreadable(&paths::name(directory), error))
    }

    /// A settings file is never read as a manifest.
    pub fn is_settings_file(&self, path: &Path) -> bool {
        if path.ends_with(settings::file::NAME) {
            return true;
        }
        let Some(settings_file) = self.settings_file else {
            return false;
        };
        let settings_file = self.checkout.absolute(settings_file).canonicalize();
        match (settings_file, self.checkout.absolute(path).canonicalize()) {
            (Ok(settings_file), Ok(path)) => settings_file == path,
            _ => false,
        }
    }
}

fn entry_names(directory: &Path) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(directory)? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    Ok(names)
}

/// A renderer's output.
pub fn rendered_input(source: &Path, bytes: Vec<u8>) -> Input {
    Input {
        name: Text::rendered_name(&paths::name(source)),
        bytes,
        kind: InputKind::Stream,
    }
}

pub fn unreadable(name: &str, error: impl Display) -> Box<Finding> {
    Finding::error(Code::Unreadable, format!("can't read {name}: {error}"))
        .help("check the path and its permissions")
        .into()
}

pub fn outside_repository(name: &str, checkout: &Checkout) -> Box<Finding> {
    let message = format!("{name} lies outside the repository");
    let help = if checkout.is_upload() {
        "keep it in the repository; with --plugin-use-manifest-generate-paths, \
         also in `manifest-generate-paths`"
    } else {
        "keep it in the repository, which is the git work tree, or else the current directory"
    };
    Finding::error(Code::OutsideRepository, message)
        .help(help)
        .into()
}

pub fn too_large(name: &str) -> Box<Finding> {
    let mebibytes = limits::INPUT_BYTES >> 20;
    let message = format!("{name} takes the input past the size limit of {mebibytes} MiB");
    Finding::error(Code::Limit, message)
        .help("that is Argo CD's own limit; split the app")
        .into()
}

/// Parses a renderer's own file, such as Chart.yaml or values, and reports its first error. Never
/// use it for manifests, which keep their own bytes.
pub fn parse_yaml(name: String, bytes: Vec<u8>) -> Fallible<Vec<Document>> {
    read_whole(name, bytes).map_err(|mut errors| errors.swap_remove(0).into())
}

/// Flow style with every string quoted, so that Go reads back the same value.
pub fn write_yaml(value: &Json) -> String {
    match value {
        Json::String(text) => quoted(text),
        Json::Array(items) => {
            let items: Vec<String> = items.iter().map(write_yaml).collect();
            format!("[{}]", items.join(", "))
        }
        Json::Object(map) => {
            let mut entries = Vec::new();
            for (key, value) in map {
                entries.push(format!("{}: {}", quoted(key), write_yaml(value)));
            }
            format!("{{{}}}", entries.join(", "))
        }
        other => other.to_string(),
    }
}

pub fn is_glob(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

/// The part of a path before the first name that has a wildcard.
pub fn before_glob(path: &str) -> PathBuf {
    let names = Path::new(path).iter();
    names
        .take_while(|name| !is_glob(&name.to_string_lossy()))
        .collect()
}

/// Compiles a glob with Go's syntax: a backslash escapes, and an alternative in braces may be
/// empty.
pub fn compile_glob(pattern: &str) -> Result<GlobMatcher, globset::Error> {
    let glob = GlobBuilder::new(pattern)
        .backslash_escape(true)
        .empty_alternates(true)
        .build()?;
    Ok(glob.compile_matcher())
}

/// The matches below an absolute path, by name. But under `**` a directory's own entries come
/// before those of its subdirectories.
pub fn expand_glob(base: &Path, pattern: &str, files: &mut Files) -> Fallible<Vec<PathBuf>> {
    let mut found = vec![base.to_owned()];
    for segment in &paths::clean(Path::new(pattern)) {
        let segment = segment.to_string_lossy();
        let mut next = Vec::new();
        for directory in found.iter().filter(|path| path.is_dir()) {
            if segment == "**" {
                next.extend(directories_below(directory, files)?);
            } else if segment.contains(['*', '?', '[', '{']) {
                next.extend(matching_entries(directory, &segment, files)?);
            } else {
                next.push(paths::join(directory, &*segment));
            }
        }
        let mut seen = HashSet::new();
        next.retain(|path| seen.insert(path.clone()));
        for path in &next {
            files.touch(path)?;
        }
        found = next;
    }
    found.retain(|path| path.exists());
    Ok(found)
}

fn matching_entries(directory: &Path, segment: &str, files: &mut Files) -> Fallible<Vec<PathBuf>> {
    let glob = compile_glob(segment).map_err(|error| {
        let message = format!("`{segment}` is not a valid glob: {}", error.kind());
        Finding::error(Code::BadSetting, message)
            .help("write it as in `values/*.yaml`; braces can't hold a `/`")
    })?;
    let mut names = files.list(directory)?;
    names.retain(|name| glob.is_match(name));
    names.sort();
    Ok(names.iter().map(|name| directory.join(name)).collect())
}

/// The directories below `top`, including `top` itself.
fn directories_below(top: &Path, files: &mut Files) -> Fallible<Vec<PathBuf>> {
    let entries = WalkDir::new(top)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.file_type().is_dir());
    let mut found = Vec::new();
    for entry in entries {
        match entry {
            Ok(entry) => {
                files.touch(entry.path())?;
                found.push(entry.into_path());
            }
            // A link that dangles or loops leads to no directory.
            Err(error) if error.path().is_some_and(Path::is_symlink) => {}
            Err(error) => return Err(unreadable(&files.checkout().short_name(top), error)),
        }
    }
    Ok(found)
}
