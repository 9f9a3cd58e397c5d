//! Expands a glob over the file system, in the order that Argo CD gives value files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use walkdir::WalkDir;

use super::files::{Files, unreadable};
use crate::finding::{Code, Fallible, Finding};
use crate::system::paths;

pub fn is_glob(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

/// Compiles a glob with Go's syntax: a backslash escapes, and an alternative in braces may be
/// empty.
pub fn compile(pattern: &str) -> Result<GlobMatcher, globset::Error> {
    let glob = GlobBuilder::new(pattern)
        .backslash_escape(true)
        .empty_alternates(true)
        .build()?;
    Ok(glob.compile_matcher())
}

/// The matches below an absolute path, by name. But under `**` a directory's own entries come
/// before those of its subdirectories.
pub fn expand(base: &Path, pattern: &str, files: &mut Files) -> Fallible<Vec<PathBuf>> {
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
    let glob = compile(segment).map_err(|error| {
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
