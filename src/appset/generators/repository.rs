//! The files and directories of a checkout, as Argo CD would find them once they are committed.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::{GlobBuilder, GlobMatcher};
use serde_json::Value as Json;
use walkdir::WalkDir;

use crate::gotemplate::budget::{self, Fault, Outcome, VALUE_BYTES};
use crate::k8s::json;
use crate::system::cache::Memo;
use crate::system::git;

/// From a URL and a revision to a directory, or in words why it can't be had.
type FindCheckout<'a> = dyn Fn(&str, &str) -> Result<PathBuf, String> + Sync + 'a;

const WILDCARDS: [char; 4] = ['*', '?', '[', '\\'];

/// The checkouts that git generators read. Each is listed once, however many sets ask.
pub struct Checkouts<'a> {
    find: Box<FindCheckout<'a>>,
    /// By the path of the checkout.
    listed: Memo<Outcome<Arc<Repository>>>,
}

impl<'a> Checkouts<'a> {
    pub fn new(find: impl Fn(&str, &str) -> Result<PathBuf, String> + Sync + 'a) -> Self {
        Self {
            find: Box::new(find),
            listed: Memo::default(),
        }
    }

    pub(super) fn open(&self, generator: &Json) -> Outcome<Arc<Repository>> {
        let url = json::text(&generator["repoURL"]);
        let revision = json::text(&generator["revision"]);
        let root = (self.find)(url, revision).map_err(Fault::unevaluated)?;
        let list = || Repository::list(root.clone()).map(Arc::new);
        self.listed.get(&root.to_string_lossy(), list)
    }
}

pub struct Repository {
    root: PathBuf,
    real_root: PathBuf,
    /// The files, including symbolic links, even those to directories.
    files: Paths,
    /// The directories, without hidden ones and what lies in them.
    directories: Paths,
}

impl Repository {
    fn list(root: PathBuf) -> Outcome<Self> {
        let real_root = fs::canonicalize(&root)
            .map_err(|error| Fault::unevaluated(format!("can't read the checkout: {error}")))?;
        let mut files = BTreeSet::new();
        let mut directories = BTreeSet::new();
        let mut add_parents = |path: &str| {
            for (end, _) in path.match_indices('/') {
                let parent = &path[..end];
                let is_hidden = parent.starts_with('.') || parent.contains("/.");
                if !is_hidden && !directories.contains(parent) {
                    directories.insert(parent.to_owned());
                }
            }
        };
        for path in known_files(&root).unwrap_or_else(|| walk(&root, &root)) {
            // The index may hold a file that has been deleted since.
            let Ok(metadata) = root.join(&path).symlink_metadata() else {
                continue;
            };
            if !metadata.is_dir() {
                add_parents(&path);
                files.insert(path);
                continue;
            }
            // Argo CD finds the directories of a submodule, but not its files.
            add_parents(&format!("{}/", path.trim_end_matches('/')));
            for inner in walk(&root, &root.join(&path)) {
                add_parents(&inner);
            }
        }
        Ok(Self {
            root,
            real_root,
            files: Paths::new(files),
            directories: Paths::new(directories),
        })
    }

    /// The directories that match a pattern by Go's `path.Match`, in which no wildcard crosses a
    /// `/`.
    pub fn directories(&self, pattern: &str) -> Vec<&str> {
        // In `path.Match`, `[!a]` is no negation. A malformed pattern matches nothing.
        match compile(&pattern.replace("[!", "[/!"), true) {
            Some(glob) => self
                .directories
                .candidates(pattern)
                .filter(|path| glob.is_match(path))
                .collect(),
            None => Vec::new(),
        }
    }

    /// The files that match a pattern as in `git ls-files`: a wildcard crosses `/`, and a directory
    /// stands for all in it.
    pub fn files(&self, pattern: &str) -> Outcome<Vec<&str>> {
        let pattern = clean(pattern)?;
        let has_wildcard = pattern.contains(WILDCARDS);
        let glob = has_wildcard.then(|| compile(&pattern, false)).flatten();
        let is_match = |path: &str| {
            let is_inside = path.strip_prefix(&pattern).is_some_and(|rest| {
                rest.is_empty() || rest.starts_with('/') || pattern.ends_with('/')
            });
            pattern.is_empty() || is_inside || glob.as_ref().is_some_and(|glob| glob.is_match(path))
        };
        let candidates = self.files.candidates(&pattern);
        Ok(candidates.filter(|path| is_match(path)).collect())
    }

    pub fn read(&self, file: &str, touched: &mut BTreeSet<PathBuf>) -> Outcome<Vec<u8>> {
        let unreadable = |error| Fault::refused(format!("can't read {file}: {error}"));
        touched.insert(self.root.join(file));
        let real = fs::canonicalize(self.root.join(file)).map_err(unreadable)?;
        if !git::is_content(&real, &self.real_root) {
            let message = format!("{file} is a link that leads out of the repository");
            return Err(Fault::unevaluated(message));
        }
        touched.insert(real.clone());
        if !real.is_file() {
            return Err(Fault::refused(format!("{file} is not a regular file")));
        }
        let mut bytes = Vec::new();
        File::open(&real)
            .and_then(|file| file.take(VALUE_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(unreadable)?;
        budget::check_size(bytes.len()).map_err(|fault| fault.within(file))?;
        Ok(bytes)
    }
}

fn known_files(root: &Path) -> Option<Vec<String>> {
    let paths = git::known_files(root)?.into_iter();
    Some(
        paths
            .filter_map(|it| it.into_os_string().into_string().ok())
            .collect(),
    )
}

/// All below `top` but directories, relative to `root`.
fn walk(root: &Path, top: &Path) -> Vec<String> {
    WalkDir::new(top)
        .min_depth(1)
        .into_iter()
        .filter_entry(|entry| entry.file_name() != ".git")
        .flatten()
        .filter(|entry| !entry.file_type().is_dir())
        .filter_map(|entry| {
            let parts = entry.path().strip_prefix(root).ok()?.iter();
            let parts: Option<Vec<&str>> = parts.map(|part| part.to_str()).collect();
            Some(parts?.join("/"))
        })
        .collect()
}

/// Sorted paths, with an index, so that a pattern need not be held against them all.
struct Paths {
    all: Vec<String>,
    /// For the name of a file or directory, the positions of the paths that have it.
    by_name: HashMap<String, Vec<usize>>,
}

impl Paths {
    fn new(paths: BTreeSet<String>) -> Self {
        let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
        for (position, path) in paths.iter().enumerate() {
            for name in path.split('/').collect::<BTreeSet<_>>() {
                by_name.entry(name.to_owned()).or_default().push(position);
            }
        }
        Self {
            all: Vec::from_iter(paths),
            by_name,
        }
    }

    /// The paths that have the rarest of a pattern's plain names, or all if it has none.
    fn candidates(&self, pattern: &str) -> impl Iterator<Item = &str> + use<'_> {
        // A `/` in brackets is no separator.
        let names = pattern.split('/').take_while(|name| !name.contains('['));
        let plain = names.filter(|name| !name.is_empty() && !name.contains(WILDCARDS));
        let lists = plain.map(|name| self.by_name.get(name).map_or(&[][..], Vec::as_slice));
        let positions = match lists.min_by_key(|list| list.len()) {
            Some(rarest) => rarest.to_vec(),
            None => Vec::from_iter(0..self.all.len()),
        };
        positions.into_iter().map(|it| self.all[it].as_str())
    }
}

/// Neither sort of pattern gives `**` or braces a meaning.
fn compile(pattern: &str, stops_at_slash: bool) -> Option<GlobMatcher> {
    let mut plain = pattern.replace('{', "\\{").replace('}', "\\}");
    while plain.contains("**") {
        plain = plain.replace("**", "*");
    }
    let glob = GlobBuilder::new(&plain)
        .literal_separator(stops_at_slash)
        .backslash_escape(true)
        .build();
    Some(glob.ok()?.compile_matcher())
}

/// Without `.`, `..` and doubled slashes, as git reads it.
fn clean(pattern: &str) -> Outcome<String> {
    if pattern.starts_with(':') {
        let message = format!("git's special pattern `{pattern}` is not evaluated");
        return Err(Fault::unevaluated(message));
    }
    let outside = || Fault::refused(format!("`{pattern}` is outside the repository"));
    if pattern.starts_with('/') {
        return Err(outside());
    }
    let mut parts = Vec::new();
    for part in pattern.split('/') {
        match part {
            "" | "." => {}
            ".." => {
                parts.pop().ok_or_else(outside)?;
            }
            name => parts.push(name),
        }
    }
    if pattern.ends_with('/') {
        parts.push("");
    }
    Ok(parts.join("/"))
}
