//! The old side of `plan --against`: another path, or the same paths at a git revision.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::git::Repository;
use super::paths::resolve;
use crate::finding::{Code, Fallible, Finding};
use crate::pipeline::{self, Outcome};
use crate::settings::table;
use crate::source::{Request, STDIN};

pub struct Old {
    /// `None` if the app was not there yet.
    pub outcome: Option<Outcome>,
    /// Where the files of a revision are, for as long as they are needed.
    export: Option<TempDir>,
    root: PathBuf,
}

impl Old {
    /// Renders the old side with the flags of the new. A path that exists beats a revision of the same name.
    pub fn render(old: &OsStr, new: &Request, has_revision: bool) -> Fallible<Self> {
        let mut request = new.clone();
        // Its warnings are history.
        set(&mut request, "strict", "false")?;
        if Path::new(old).exists() {
            request.paths = vec![old.into()];
            return Ok(Self { outcome: Some(pipeline::run(&request)), export: None, root: PathBuf::new() });
        }
        let neither = |why: String| {
            let message = format!("`{}` is no path, and can't be read as a git revision: {why}", old.display());
            Box::new(
                Finding::error(Code::Unreadable, message)
                    .help("give a file, a directory, or a revision such as `origin/main`"),
            )
        };
        if new.paths.iter().any(|path| path == Path::new(STDIN)) {
            return Err(neither("standard input has no history".to_owned()));
        }
        let paths: Vec<PathBuf> = new.paths.iter().map(|path| resolve(path)).collect();
        let repository = Repository::around(&paths[0]).map_err(neither)?;
        let commit = repository.commit(old).map_err(neither)?;
        let (export, root) = repository.export(&commit).map_err(neither)?;
        let exported = |path: &Path| Some(root.join(path.strip_prefix(&repository.root).ok()?));
        let inside = |path: &PathBuf| {
            exported(path).ok_or_else(|| neither(format!("{} is outside the repository", path.display())))
        };
        request.paths = paths.iter().map(inside).collect::<Fallible<_>>()?;
        request.paths.retain(|path| path.exists());
        // A settings file that git doesn't have serves both sides.
        let config = new.config.as_deref().and_then(|config| exported(&resolve(config)));
        request.config = config.filter(|config| config.exists()).or(request.config);
        if has_revision {
            set(&mut request, "revision", &commit)?;
        }
        let outcome = (!request.paths.is_empty()).then(|| pipeline::run(&request));
        Ok(Self { outcome, export: Some(export), root })
    }

    /// What `--watch` should watch of it. A revision's files are gone by then.
    pub fn touched(&self) -> impl Iterator<Item = PathBuf> {
        self.outcome.iter().filter(|_| self.export.is_none()).flat_map(|outcome| outcome.touched.iter().cloned())
    }

    /// Messages with files named as git names them, `main:apps/shop.yaml`, and not by a temporary path.
    pub fn rename(&self, messages: String, revision: &str) -> String {
        match self.export {
            Some(_) => messages.replace(&self.root.join("").display().to_string(), &format!("{revision}:")),
            None => messages,
        }
    }
}

fn set(request: &mut Request, name: &str, value: &str) -> Fallible<()> {
    table::find(name).map_or(Ok(()), |setting| request.flags.set(setting, value.into(), None))
}
