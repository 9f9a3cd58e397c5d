//! The old side of `plan --against`: another path, or the same paths at a git revision.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::git::Repository;
use crate::finding::{Code, Fallible, Finding};
use crate::pipeline::{self, Outcome};
use crate::settings::table;
use crate::source::real_path;
use crate::source::{Request, STDIN};

/// Renders the old side with the flags of the new. `None` if the app was not there yet.
///
/// A path that exists beats a revision of the same name.
pub fn render(old: &OsStr, new: &Request, has_revision: bool) -> Fallible<Option<Outcome>> {
    let mut request = new.clone();
    // Its warnings are history.
    set(&mut request, "strict", "false")?;
    if Path::new(old).exists() {
        return Ok(Some(pipeline::run(&Request {
            paths: vec![old.into()],
            ..request
        })));
    }
    at_revision(old, request, has_revision).map_err(|why| {
        let message = format!(
            "`{}` is no path, and can't be read as a git revision: {why}",
            old.display()
        );
        let help = "give a file, a directory, or a revision such as `origin/main`";
        Finding::error(Code::Unreadable, message).help(help).into()
    })
}

fn at_revision(
    revision: &OsStr,
    mut request: Request,
    has_revision: bool,
) -> Result<Option<Outcome>, String> {
    if request.paths.iter().any(|path| path == Path::new(STDIN)) {
        return Err("standard input has no history".to_owned());
    }
    let around = |path: &Path| Repository::around(&real_path(path));
    let repository = match (request.paths.first(), &request.application) {
        (None, Some(application)) => around(Path::new(".")).or_else(|_| around(application))?,
        (path, _) => around(path.map_or(Path::new("."), PathBuf::as_path))?,
    };
    let commit = repository.commit(revision)?;
    if has_revision {
        set(&mut request, "revision", &commit).map_err(|fault| fault.message)?;
    }
    let (_removed_on_drop, root) = repository.export(&commit)?;
    let from_root = |path: &Path| {
        Some(Path::new(".").join(real_path(path).strip_prefix(&repository.root).ok()?))
    };

    let had_paths = !request.paths.is_empty();
    for path in &mut request.paths {
        *path = from_root(path)
            .ok_or_else(|| format!("{} is outside the repository", path.display()))?;
    }
    request.paths.retain(|path| root.join(path).exists());
    if had_paths && request.paths.is_empty() {
        return Ok(None);
    }
    // A file that a flag names serves both sides if the revision doesn't have it.
    // An Application is copied for that: from its own place, its path would lead to the new files.
    if let Some(file) = request
        .application
        .as_mut()
        .filter(|file| from_root(file).is_none_or(|old| !root.join(old).exists()))
    {
        let copy = root.join(".git/application.yaml");
        std::fs::copy(&file, &copy)
            .map_err(|error| format!("can't copy {}: {error}", file.display()))?;
        *file = copy;
    }
    let flag_files = request.flag_files.iter_mut().map(|(_, file)| file);
    for file in request
        .config
        .iter_mut()
        .chain(&mut request.application)
        .chain(flag_files)
    {
        *file = from_root(file)
            .filter(|old| root.join(old).exists())
            .unwrap_or_else(|| real_path(file));
    }
    let mut outcome = within(&root, || pipeline::run(&request))
        .map_err(|error| format!("can't change directory: {error}"))?;
    // A revision's files don't change, and are about to go.
    outcome.touched.clear();
    Ok(Some(outcome))
}

/// An Application's path counts from the checkout that we are in, and messages name files from there too.
fn within<T>(directory: &Path, work: impl FnOnce() -> T) -> std::io::Result<T> {
    let home = env::current_dir()?;
    env::set_current_dir(directory)?;
    let result = work();
    env::set_current_dir(home).map(|()| result)
}

fn set(request: &mut Request, name: &str, value: &str) -> Fallible<()> {
    table::find(name).map_or(Ok(()), |setting| {
        request.flags.set(setting, value.into(), None)
    })
}
