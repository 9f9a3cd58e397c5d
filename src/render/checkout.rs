//! Where a render's files are.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::system::{git, paths};

/// A place in a tree of files, which is to a render what the working directory is to a process.
#[derive(Clone, Debug)]
pub struct Checkout {
    /// A real path. Relative paths count from here, and so do the names of files in messages.
    directory: PathBuf,
    /// In the sidecar, the uploaded repository. Other apps' repositories lie beside it, so no path
    /// may leave it.
    boundary: Option<PathBuf>,
    /// The way from the repository's root to the boundary. It is empty unless Argo CD uploaded
    /// only a part, as it does with `--plugin-use-manifest-generate-paths`.
    upload_prefix: PathBuf,
    /// The repository's root, where it is known beforehand.
    root: Option<PathBuf>,
    /// The roots of the Application's other sources, by `$` and their `ref`.
    references: BTreeMap<String, PathBuf>,
}

impl Checkout {
    /// A checkout at an absolute path on the user's own machine, where a render may read any file.
    pub fn local(directory: &Path) -> Self {
        Self {
            directory: paths::real(directory),
            boundary: None,
            upload_prefix: PathBuf::new(),
            root: None,
            references: BTreeMap::new(),
        }
    }

    /// A repository at a real path, whose files messages name from `directory`. One that was
    /// fetched is trusted no more than an upload.
    pub fn of_repository(directory: &Path, root: &Path, was_fetched: bool) -> Self {
        Self {
            boundary: was_fetched.then(|| root.to_owned()),
            root: Some(root.to_owned()),
            ..Self::local(directory)
        }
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
            boundary: Some(boundary),
            ..Self::local(&directory)
        }
    }

    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// Whether paths must stay within the boundary. In the sidecar, an app's settings are not
    /// trusted with the rest of the machine.
    pub fn is_confined(&self) -> bool {
        self.boundary.is_some()
    }

    pub fn upload_prefix(&self) -> &Path {
        &self.upload_prefix
    }

    pub fn may_read(&self, path: &Path) -> bool {
        let Some(boundary) = &self.boundary else {
            return true;
        };
        let path = self.real(path);
        path.starts_with(boundary) || self.references.values().any(|root| path.starts_with(root))
    }

    /// The path to hand to the file system.
    pub fn absolute(&self, path: &Path) -> PathBuf {
        self.directory.join(path)
    }

    /// The absolute path with links followed, as far as it exists.
    pub fn real(&self, path: &Path) -> PathBuf {
        paths::real(&self.absolute(path))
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
        if let Some(root) = self.root.as_ref().or(self.boundary.as_ref()) {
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
