//! From paths to manifest text. With `cli`, the only part that touches the outside.

mod application;
mod cluster;
mod directory;
mod files;
mod glob;
mod helm;
mod jsonnet;
mod kustomize;
mod paths;
mod program;
mod renames;
mod repository;
mod request;
mod scratch;
#[cfg(test)]
mod tests;
mod yaml;

use std::path::{Path, PathBuf};

use files::{Files, name};
pub use paths::real as real_path;
pub use renames::Renames;
pub use request::Request;

use crate::finding::{Code, Fallible, Finding, words};
use crate::k8s::manifest::{Input, InputKind};
use crate::settings::Settings;

/// The path that stands for standard input.
pub const STDIN: &str = "-";

#[derive(Default)]
pub struct Loaded {
    pub inputs: Vec<Input>,
    pub renames: Renames,
}

#[derive(Clone, Copy)]
enum Kind {
    Directory,
    Helm,
    Kustomize,
}

fn load(
    paths: &[PathBuf],
    settings: &Settings,
    files: &mut Files,
    findings: &mut Vec<Finding>,
) -> Loaded {
    let mut loaded = Loaded::default();
    for path in paths {
        let inputs = match path.is_dir() && path != Path::new(STDIN) {
            true => load_directory(path, paths.len() == 1, settings, files, &mut loaded.renames),
            false => load_file(path, settings, files),
        };
        match inputs {
            Ok(inputs) => loaded.inputs.extend(inputs),
            Err(fault) => findings.push(*fault),
        }
    }
    loaded
}

fn load_file(path: &Path, settings: &Settings, files: &mut Files) -> Fallible<Vec<Input>> {
    if path == Path::new(STDIN) {
        Ok(vec![Input {
            name: "<stdin>".to_owned(),
            bytes: files.read_stdin()?,
            kind: InputKind::Stream,
        }])
    } else if path
        .extension()
        .is_some_and(|extension| extension == "jsonnet")
    {
        jsonnet::render(
            path.parent().unwrap_or(path),
            &[path.to_owned()],
            settings,
            files,
        )
    } else if files.is_settings(path) {
        Ok(Vec::new())
    } else {
        Ok(vec![Input {
            name: name(path),
            bytes: files.read(path)?,
            kind: InputKind::Stream,
        }])
    }
}

/// A directory that is rendered alone is of the kind that its settings are for. Otherwise its files tell.
fn load_directory(
    path: &Path,
    alone: bool,
    settings: &Settings,
    files: &mut Files,
    renames: &mut Renames,
) -> Fallible<Vec<Input>> {
    let names = files.list(path)?;
    let kind = match if alone {
        kind_of_settings(settings)?
    } else {
        None
    } {
        Some(kind) => kind,
        None if names
            .iter()
            .any(|name| kustomize::FILES.contains(&name.as_str())) =>
        {
            Kind::Kustomize
        }
        None if names.iter().any(|name| name.ends_with("Chart.yaml")) => Kind::Helm,
        None => Kind::Directory,
    };
    match kind {
        Kind::Directory => directory::read(path, settings, files),
        Kind::Helm => helm::render(path, settings, files),
        Kind::Kustomize => {
            kustomize::render(path, settings, files, renames).map(|input| vec![input])
        }
    }
}

/// As in Argo CD, a block that holds only defaults says nothing.
fn kind_of_settings(settings: &Settings) -> Fallible<Option<Kind>> {
    let blocks = [
        ("`helm`", Kind::Helm, settings.helm != Default::default()),
        (
            "`kustomize`",
            Kind::Kustomize,
            settings.kustomize != Default::default(),
        ),
        (
            "`directory`",
            Kind::Directory,
            settings.directory != Default::default(),
        ),
    ];
    let given: Vec<_> = blocks.into_iter().filter(|block| block.2).collect();
    if given.len() > 1 {
        let message = format!(
            "there are settings for {}",
            words::some_of(given.iter().map(|block| block.0), 3)
        );
        return Err(Finding::error(Code::BadSetting, message)
            .help("a source is of one kind; keep that one's")
            .into());
    }
    Ok(given.first().map(|block| block.1))
}

/// A renderer's output. Lines in messages are those of the output, so the name must not pass for the file's own.
fn rendered(source: &Path, bytes: Vec<u8>) -> Input {
    Input {
        name: format!("{} (rendered)", name(source)),
        bytes,
        kind: InputKind::Stream,
    }
}
