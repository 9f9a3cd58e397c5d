//! Expands a glob over the file system, in the order that Argo CD gives value files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use walkdir::WalkDir;

use super::{Files, files, paths};
use crate::finding::{Code, Fallible, Finding};

pub fn is_glob(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

/// The matches by name, but under `**` a directory's own entries come before those of its subdirectories.
pub fn expand(base: &Path, pattern: &str, files: &mut Files) -> Fallible<Vec<PathBuf>> {
    let mut found = vec![base.to_owned()];
    for part in &paths::join(Path::new(""), pattern) {
        let (part, mut next) = (part.to_string_lossy(), Vec::new());
        for directory in found.iter().filter(|path| path.is_dir()) {
            if part == "**" {
                next.extend(directories(directory, files)?);
            } else if part.contains(['*', '?', '[', '{']) {
                next.extend(matching(directory, &part, files)?);
            } else {
                next.push(paths::join(directory, &*part));
            }
        }
        let mut seen = HashSet::new();
        next.retain(|path| seen.insert(path.clone()));
        next.iter().try_for_each(|path| files.touch(path))?;
        found = next;
    }
    found.retain(|path| path.exists());
    Ok(found)
}

fn matching(directory: &Path, part: &str, files: &mut Files) -> Fallible<Vec<PathBuf>> {
    let glob = GlobBuilder::new(part)
        .backslash_escape(true)
        .empty_alternates(true)
        .build()
        .map_err(|error| {
            let finding = Finding::error(
                Code::BadSetting,
                format!("`{part}` is not a valid glob: {}", error.kind()),
            );
            finding.help("write it as in `values/*.yaml`; braces can't hold a `/`")
        })?;
    let (glob, mut names) = (glob.compile_matcher(), files.list(directory)?);
    names.sort();
    Ok(names
        .iter()
        .filter(|name| glob.is_match(name))
        .map(|name| directory.join(name))
        .collect())
}

fn directories(top: &Path, files: &mut Files) -> Fallible<Vec<PathBuf>> {
    let mut found = Vec::new();
    let entries = WalkDir::new(top)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    for entry in entries.filter_entry(|entry| entry.file_type().is_dir()) {
        match entry {
            Ok(entry) => {
                files.touch(entry.path())?;
                found.push(entry.into_path());
            }
            Err(error) if error.path().is_some_and(Path::is_symlink) => {}
            Err(error) => return Err(files::unreadable(&paths::short(top), &error.into())),
        }
    }
    Ok(found)
}
