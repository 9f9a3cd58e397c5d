//! Arithmetic on paths.

use std::path::{Component, Path, PathBuf};

/// Joins as Go does, so as Argo CD, Helm and Kustomize do.
pub fn join(directory: &Path, path: impl AsRef<Path>) -> PathBuf {
    clean(&directory.join(path))
}

/// Drops each `.`, and lets `..` take off a name without looking for links.
pub fn clean(path: &Path) -> PathBuf {
    let mut cleaned = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if cleaned.file_name().is_some() || cleaned.has_root() => {
                cleaned.pop();
            }
            _ => cleaned.push(component),
        }
    }
    cleaned
}

/// An absolute path with links followed, as far as it exists.
pub fn real(absolute: &Path) -> PathBuf {
    // Without a final `/.`, after which a link to a file could not be followed.
    let path: PathBuf = absolute.components().collect();
    for ancestor in path.ancestors() {
        if let Ok(existing) = ancestor.canonicalize()
            && let Ok(rest) = path.strip_prefix(ancestor)
        {
            return join(&existing, rest);
        }
    }
    path
}

/// The nearest directory that holds both.
pub fn common_ancestor<'a>(path: &'a Path, other: &Path) -> &'a Path {
    path.ancestors()
        .find(|ancestor| other.starts_with(ancestor))
        .unwrap_or(path)
}

/// The relative path from one absolute path to another.
pub fn between(from: &Path, to: &Path) -> PathBuf {
    let shared = common_ancestor(from, to);
    let mut relative = PathBuf::new();
    for ancestor in from.ancestors() {
        if ancestor == shared {
            break;
        }
        relative.push(Component::ParentDir);
    }
    relative.extend(to.strip_prefix(shared).unwrap_or(to).components());
    if relative.as_os_str().is_empty() {
        return PathBuf::from(".");
    }
    relative
}

/// A path as messages give it: without a leading `./`.
pub fn name(path: &Path) -> String {
    match path.strip_prefix(".") {
        Ok(rest) if !rest.as_os_str().is_empty() => rest.display().to_string(),
        _ => path.display().to_string(),
    }
}

/// As many links as Linux follows in one path.
const MOST_LINKS: usize = 40;

/// How an absolute path leads to a place.
pub struct Route {
    /// Where each link on the way is.
    pub links: Vec<PathBuf>,
    /// Where it ends, which need not exist. Unlike [`real`], it follows a link that dangles.
    pub end: PathBuf,
}

/// `known` is a real path. What the other shares with it needs no second look.
pub fn route(absolute: &Path, known: &Path) -> Route {
    let start = common_ancestor(known, absolute);
    let mut route = Route {
        links: Vec::new(),
        end: start.to_owned(),
    };
    route.follow(absolute.strip_prefix(start).unwrap_or(absolute));
    route
}

impl Route {
    fn follow(&mut self, path: &Path) {
        for component in path.components() {
            self.end = join(&self.end, component);
            if self.links.len() < MOST_LINKS
                && let Ok(target) = self.end.read_link()
            {
                self.links.push(self.end.clone());
                self.end.pop();
                self.follow(&target);
            }
        }
    }
}
