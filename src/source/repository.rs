//! Finds the root of the repository, from which `/values.yaml` and Jsonnet's libraries count.

use std::path::{Path, PathBuf};

use super::{Files, paths};
use crate::argocd::environment::Environment;
use crate::settings::Settings;

/// The tree that Argo CD uploaded, in which we run: `_cmp_server/<id>`. No variable names it.
pub fn uploaded(environment: &Environment) -> PathBuf {
    let here = paths::real(Path::new("."));
    let upload = here.ancestors().filter(|path| {
        path.parent()
            .is_some_and(|parent| parent.ends_with("_cmp_server"))
    });
    upload
        .last()
        .or_else(|| above_source_path(&here, environment))
        .unwrap_or(&here)
        .to_owned()
}

/// The root for an app's directory.
pub fn root(app: &Path, settings: &Settings, files: &Files) -> PathBuf {
    let (app, here) = (paths::real(app), paths::real(Path::new(".")));
    let known = files
        .boundary
        .as_deref()
        .or_else(|| above_source_path(&app, &settings.environment));
    known
        .or_else(|| checkout(&app))
        .unwrap_or(if app.starts_with(&here) { &here } else { &app })
        .to_owned()
}

/// The Git work tree that a real path is in.
pub fn checkout(path: &Path) -> Option<&Path> {
    path.ancestors()
        .find(|ancestor| ancestor.join(".git").exists())
}

fn above_source_path<'a>(app: &'a Path, environment: &Environment) -> Option<&'a Path> {
    let source = paths::join(Path::new(""), environment.get("ARGOCD_APP_SOURCE_PATH")?);
    app.ancestors()
        .nth(source.components().count())
        .filter(|root| root.join(&source) == app)
}
