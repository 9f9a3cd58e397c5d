//! From paths to manifest text. With `cli`, the only part that touches the outside.

mod directory;
mod files;
mod request;

use std::path::{Path, PathBuf};

use files::{Files, name};
pub use request::Request;

use crate::app::Renames;
use crate::finding::{Code, Fallible, Finding};
use crate::manifest::{Input, Rules};
use crate::settings::Settings;

/// The path that stands for standard input.
pub const STDIN: &str = "-";

#[derive(Default)]
pub struct Loaded {
    pub inputs: Vec<Input>,
    pub renames: Renames,
}

fn load(paths: &[PathBuf], settings: &Settings, files: &mut Files, findings: &mut Vec<Finding>) -> Loaded {
    let mut loaded = Loaded::default();
    for path in paths {
        if let Err(fault) = load_path(path, settings, files, &mut loaded) {
            findings.push(*fault);
        }
    }
    loaded
}

fn load_path(path: &Path, settings: &Settings, files: &mut Files, loaded: &mut Loaded) -> Fallible<()> {
    if path == Path::new(STDIN) {
        loaded.inputs.push(Input { name: "<stdin>".to_owned(), bytes: files.read_stdin()?, rules: Rules::Stream });
    } else if path.is_dir() {
        let names = files.list(path)?;
        let has = |endings: &[&str]| names.iter().any(|name| endings.iter().any(|ending| name.ends_with(ending)));
        if settings.directory.is_none()
            && has(&["kustomization.yaml", "kustomization.yml", "Kustomization", "Chart.yaml"])
        {
            return Err(unsupported(path));
        }
        loaded.inputs.extend(directory::read(path, &settings.directory.clone().unwrap_or_default(), files)?);
    } else if path.extension().is_some_and(|extension| extension == "jsonnet") {
        return Err(unsupported(path));
    } else if !files.is_settings(path) {
        loaded.inputs.push(Input { name: files::name(path), bytes: files.read(path)?, rules: Rules::Stream });
    }
    Ok(())
}

fn unsupported(path: &Path) -> Box<Finding> {
    let message = format!("{} is a Helm, Kustomize or Jsonnet source, which can't be rendered yet", files::name(path));
    Finding::error(Code::Unsupported, message).help("render it yourself and pipe the result in").into()
}
