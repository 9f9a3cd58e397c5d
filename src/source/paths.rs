//! Arithmetic on paths.

use std::path::{Component, Path, PathBuf};

/// Joins as Go does, so as Argo CD, Helm and Kustomize do: `..` takes off a name without looking for links.
pub fn join(directory: &Path, path: impl AsRef<Path>) -> PathBuf {
    let mut joined = PathBuf::new();
    for part in directory.join(path).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if joined.file_name().is_some() || joined.has_root() => {
                joined.pop();
            }
            _ => joined.push(part),
        }
    }
    joined
}

/// The absolute path with links followed, as far as it exists.
pub fn real(path: &Path) -> PathBuf {
    let absolute =
        std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
    let existing = |start: &Path| {
        Some(join(
            &start.canonicalize().ok()?,
            absolute.strip_prefix(start).ok()?,
        ))
    };
    absolute
        .ancestors()
        .find_map(existing)
        .unwrap_or_else(|| absolute.clone())
}

/// The nearest directory that holds both.
pub fn common<'a>(one: &'a Path, other: &Path) -> &'a Path {
    one.ancestors()
        .find(|ancestor| other.starts_with(ancestor))
        .unwrap_or(one)
}

/// The way from one absolute path to another.
pub fn between(from: &Path, to: &Path) -> PathBuf {
    let shared = common(from, to);
    let up = from
        .ancestors()
        .take_while(|ancestor| *ancestor != shared)
        .map(|_| Component::ParentDir);
    let way: PathBuf = up
        .chain(to.strip_prefix(shared).unwrap_or(to).components())
        .collect();
    if way.as_os_str().is_empty() {
        ".".into()
    } else {
        way
    }
}

/// For a message: the way from the current directory, unless that leads through the root.
pub fn short(path: &Path) -> String {
    let here = real(Path::new("."));
    let is_near = path.is_absolute() && common(&here, path).parent().is_some();
    if is_near {
        super::name(&between(&here, path))
    } else {
        super::name(path)
    }
}
