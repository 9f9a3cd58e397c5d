//! What to render.

use std::io::Read;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use super::checkout::Checkout;
use crate::argocd::application::Parameters;
use crate::argocd::environment::BuildEnvironment;
use crate::settings::{Layer, OperatorSettings, Setting};

/// The path that stands for standard input.
pub const STDIN: &str = "-";

/// All that a render depends on.
#[derive(Clone)]
pub struct RenderRequest {
    pub checkout: Checkout,
    pub source: AppSource,
    pub operator: OperatorSettings,
}

/// What to render. Each relative path in it counts from the checkout's directory.
#[derive(Clone, Default)]
pub struct AppSource {
    pub definition: Definition,
    /// With an Application, these stand in for its source's path, and there may be none.
    pub paths: Vec<PathBuf>,
    /// What is known of the app and its cluster beforehand. An Application's fields beat it.
    pub environment: BuildEnvironment,
    pub overrides: Overrides,
    /// Opens the stream that the path [`STDIN`] stands for. It is not read in advance, so that a
    /// render which can't start doesn't wait for a pipe.
    pub open_stdin: Option<fn() -> Box<dyn Read>>,
}

/// What describes the app, besides its own files.
#[derive(Clone, Default)]
pub enum Definition {
    #[default]
    PathsOnly,
    /// Argo CD runs us, and has passed on the Application's plugin parameters.
    Plugin(Parameters),
    /// A file that holds one Application.
    ApplicationFile {
        path: PathBuf,
        source_position: Option<NonZeroUsize>,
    },
}

/// What a user gives for one run.
#[derive(Clone, Default)]
pub struct Overrides {
    /// The settings file, where it is not the app directory's own.
    pub settings_file: Option<PathBuf>,
    /// The settings given as flags, which beat all others.
    pub flags: Layer,
    /// Flags that name the file which holds their value.
    pub flag_files: Vec<(Setting, PathBuf)>,
}

impl AppSource {
    /// The file that `--application` names.
    pub fn application_file(&self) -> Option<&Path> {
        match &self.definition {
            Definition::ApplicationFile { path, .. } => Some(path),
            _ => None,
        }
    }

    pub fn reads_stdin(&self) -> bool {
        self.paths.iter().any(|path| path == Path::new(STDIN))
    }
}
