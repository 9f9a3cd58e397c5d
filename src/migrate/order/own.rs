//! The Application that a root app holds for itself.

use std::path::{Component, Path, PathBuf};

use crate::app::App;
use crate::argocd::application::Application;
use crate::argocd::kinds::APPLICATION;
use crate::graph::ItemId;
use crate::system::git;

/// The Applications that may be the app's own. One is known by the app's name. Without a name, any
/// whose path leads to one of the app's real paths may be it.
pub fn own_applications(app: &App, roots: &[PathBuf]) -> Vec<ItemId> {
    if app.settings.context.name.is_some() {
        return app.own_application().into_iter().collect();
    }
    let is_own = |&id: &ItemId| {
        let application = Application::read(app[id].object.root());
        let mut paths = application
            .spec
            .rendered_sources()
            .iter()
            .filter_map(|source| source.path());
        paths.any(|path| roots.iter().any(|root| leads_to(path, root)))
    };
    app.catalog.of_kind(&APPLICATION).filter(is_own).collect()
}

fn leads_to(path: &str, root: &Path) -> bool {
    let directory = root.parent().filter(|_| root.is_file()).unwrap_or(root);
    let names = Path::new(path).components();
    let path: PathBuf = names.filter(|name| *name != Component::CurDir).collect();
    if path.as_os_str().is_empty() {
        return git::work_tree(directory) == Some(directory);
    }
    directory.ends_with(path)
}
