//! Where a render's files are.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::system::git;
use crate::system::paths::{self, Route};

/// A place in a tree of files, which is to a render what the working directory is to a process.
#[derive(Clone, Debug)]
pub struct Checkout {
    /// A real path. Relative paths count from here, and so do the names of files in messages.
    directory: PathBuf,
    boundary: Boundary,
    /// The way from the repository's root to the boundary. It is empty unless Argo CD uploaded
    /// only a part, as it does with `--plugin-use-manifest-generate-paths`.
    upload_prefix: PathBuf,
    /// The real paths beyond the boundary that the user named on the command line.
    named: Vec<PathBuf>,
    /// The roots of the Application's other sources, by `$` and their `ref`.
    references: BTreeMap<String, PathBuf>,
}

/// The real directory that no path may leave.
#[derive(Clone, Debug)]
enum Boundary {
    None,
    /// What Argo CD uploaded to the sidecar. Other apps' repositories lie beside it.
    Upload(PathBuf),
    /// A repository whose content may be a stranger's.
    Repository(PathBuf),
}

impl Checkout {
    /// A checkout at an absolute path on the user's own machine, where a render may read any file.
    pub fn local(directory: &Path) -> Self {
        Self::new(paths::real(directory), Boundary::None)
    }

    fn new(directory: PathBuf, boundary: Boundary) -> Self {
        Self {
            directory,
            boundary,
            upload_prefix: PathBuf::new(),
            named: Vec::new(),
            references: BTreeMap::new(),
        }
    }

    /// A checkout that is confined to a repository. Messages name its files from `directory`. Both
    /// paths are real.
    pub fn of_repository(directory: &Path, root: &Path) -> Self {
        Self::new(directory.to_owned(), Boundary::Repository(root.to_owned()))
    }

    /// Lets a render read what the user named, even beyond the boundary. That doesn't hold where a
    /// link of the repository leads there, since the user didn't choose the link's target.
    pub fn allow(&mut self, path: &Path) {
        let route = self.route(path);
        if !self.may_read(path) && !route.links.iter().any(|link| self.holds(link)) {
            self.named.push(route.end);
        }
    }

    /// Whether a path that the user named passes a link which leads out of the repository that the
    /// link is in.
    pub fn is_led_outside(&self, path: &Path) -> bool {
        let route = self.route(path);
        route.links.iter().any(|link| {
            let own = Some(self.directory()).filter(|it| it.parent().is_some());
            let root = link.parent().and_then(git::work_tree).or(own);
            root.is_some_and(|root| link.starts_with(root) && !git::is_content(&route.end, root))
        })
    }

    pub fn add_reference(&mut self, name: &str, root: PathBuf) {
        self.references.insert(format!("${name}"), root);
    }

    /// For `$values/a.yaml`, the root of that source and `a.yaml`.
    pub fn split_reference<'a>(&self, text: &'a str) -> Option<(&Path, &'a str)> {
        let (name, rest) = text.split_once('/')?;
        Some((self.references.get(name)?, rest))
    }

    /// The absolute path of an app in the tree that Argo CD uploaded to the sidecar.
    ///
    /// No variable names the top of that tree, which is `_cmp_server/<id>`.
    pub fn uploaded(directory: &Path, source_path: Option<&str>) -> Self {
        let directory = paths::real(directory);
        let is_upload = |path: &&Path| {
            path.parent()
                .is_some_and(|parent| parent.ends_with("_cmp_server"))
        };
        // Take the outermost `_cmp_server`, since a repository may have a directory of that name
        // too.
        let upload = directory.ancestors().filter(is_upload).last();
        let upload_prefix =
            upload.and_then(|top| find_upload_prefix(top, &directory, source_path?));
        let boundary = upload
            .or_else(|| strip_source_path(&directory, source_path))
            .unwrap_or(&directory)
            .to_owned();
        Self {
            upload_prefix: upload_prefix.unwrap_or_default(),
            boundary: Boundary::Upload(boundary),
            ..Self::local(&directory)
        }
    }

    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// Whether paths must stay within a boundary. If so, an app's settings are not trusted with the
    /// rest of the machine.
    pub fn is_confined(&self) -> bool {
        !matches!(self.boundary, Boundary::None)
    }

    /// Whether this is the sidecar.
    pub fn is_upload(&self) -> bool {
        matches!(self.boundary, Boundary::Upload(_))
    }

    pub fn upload_prefix(&self) -> &Path {
        &self.upload_prefix
    }

    pub fn may_read(&self, path: &Path) -> bool {
        if !self.is_confined() {
            return true;
        }
        let path = self.real(path);
        let mut others = self.references.values().chain(&self.named);
        self.holds(&path) || others.any(|root| git::is_content(&path, root))
    }

    /// Whether a real path lies within the boundary.
    fn holds(&self, path: &Path) -> bool {
        match &self.boundary {
            Boundary::None => true,
            Boundary::Upload(top) => path.starts_with(top),
            Boundary::Repository(root) => git::is_content(path, root),
        }
    }

    /// The path to hand to the file system.
    pub fn absolute(&self, path: &Path) -> PathBuf {
        self.directory.join(path)
    }

    /// The absolute path with links followed, as far as it exists.
    pub fn real(&self, path: &Path) -> PathBuf {
        paths::real(&self.absolute(path))
    }

    pub fn route(&self, path: &Path) -> Route {
        let known = match &self.boundary {
            Boundary::Upload(top) | Boundary::Repository(top) => top,
            Boundary::None => &self.directory,
        };
        paths::route(&self.absolute(path), known)
    }

    /// A path for a message: relative to our directory, unless that way leads through the root.
    pub fn short_name(&self, path: &Path) -> String {
        let is_near = paths::common_ancestor(&self.directory, path)
            .parent()
            .is_some();
        if path.is_absolute() && is_near {
            return paths::name(&paths::between(&self.directory, path));
        }
        paths::name(path)
    }

    /// The root of an app's repository, from which `/values.yaml` and Jsonnet's libraries count.
    /// Of a partial upload it is the top.
    pub fn repository_root(&self, app: &Path, source_path: Option<&str>) -> PathBuf {
        if let Boundary::Upload(root) | Boundary::Repository(root) = &self.boundary {
            return root.clone();
        }
        let app = self.real(app);
        if let Some(root) = strip_source_path(&app, source_path).or_else(|| git::work_tree(&app)) {
            return root.to_owned();
        }
        if app.starts_with(&self.directory) {
            return self.directory.clone();
        }
        app
    }
}

/// The directory from which the Application's `path` leads to the app, if there is one.
fn strip_source_path<'a>(app: &'a Path, source_path: Option<&str>) -> Option<&'a Path> {
    let source_path = paths::clean(Path::new(source_path?));
    app.ancestors()
        .nth(source_path.components().count())
        .filter(|root| root.join(&source_path) == app)
}

/// The start of the Application's `path` that the upload lacks: the rest leads to the app.
fn find_upload_prefix(upload: &Path, app: &Path, source_path: &str) -> Option<PathBuf> {
    let source_path = paths::clean(Path::new(source_path));
    let mut rest = source_path.components();
    let mut prefix = PathBuf::new();
    while paths::real(&upload.join(rest.as_path())) != app {
        prefix.push(rest.next()?);
    }
    Some(prefix)
}
