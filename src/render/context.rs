//! What to render, what every renderer is given, and how it reports what it had to leave out.

use std::io::Read;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use super::checkout::Checkout;
use super::files;
use crate::argocd::application::Parameters;
use crate::argocd::environment::BuildEnvironment;
use crate::finding::{Code, Fallible, Finding};
use crate::settings::{Layer, OperatorSettings, Setting, SourceSettings};
use crate::system::paths;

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

impl Overrides {
    pub fn is_empty(&self) -> bool {
        self.flags.is_empty() && self.files().next().is_none()
    }

    /// The files that the flags name, which count from the working directory.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        let flag_files = self.flag_files.iter().map(|(_, path)| path);
        flag_files.chain(&self.settings_file)
    }

    /// Lets a confined render of the app at a real path read what the flags name.
    pub fn allow_in(&self, checkout: &mut Checkout, app: &Path) {
        for file in self.files() {
            checkout.allow(file);
        }
        let mut named = self.flags.list(Setting::HelmValueFiles);
        named.extend(self.flags.list(Setting::KustomizeComponents));
        let file_parameters = self.flags.pairs(Setting::HelmFileParameters);
        named.extend(file_parameters.into_iter().map(|pair| pair.value));
        for text in named {
            checkout.allow(&paths::join(app, files::before_glob(&text)));
        }
    }

    /// The operator's settings with the build options of the flags. A user is trusted as an
    /// operator is, and an app's own files are not.
    pub fn operator(&self, operator: &OperatorSettings) -> OperatorSettings {
        let mut operator = operator.clone();
        let options = self.flags.list(Setting::KustomizeBuildOptions);
        operator.kustomize_build_options.extend(options);
        operator
    }
}

impl AppSource {
    /// The same checkout, confined to the repository of the first path and to what the user named.
    pub fn confine(&self, checkout: &Checkout) -> Checkout {
        let first = self.paths.first().filter(|_| !self.reads_stdin());
        let app = checkout.real(first.map_or(Path::new("."), PathBuf::as_path));
        let source_path = self.environment.source_path.as_deref();
        let root_of = |path: &Path| checkout.repository_root(path, source_path);
        let mut root = root_of(&app);
        // Outside any repository, a file has its settings and its imports beside it.
        if root.is_file() {
            root.pop();
        }
        let mut confined = Checkout::of_repository(checkout.directory(), &root);
        for path in self.paths.iter().skip(1) {
            confined.allow(&root_of(path));
        }
        if let Some(file) = self.application_file() {
            confined.allow(file);
        }
        self.overrides.allow_in(&mut confined, &app);
        confined
    }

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

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub checkout: &'a Checkout,
    pub settings: &'a SourceSettings,
    pub operator: &'a OperatorSettings,
}

impl Context<'_> {
    pub fn repository_root(&self, app: &Path) -> PathBuf {
        let source_path = self.settings.environment.source_path.as_deref();
        self.checkout.repository_root(app, source_path)
    }

    /// Makes a path that counts from the repository's root count from [`Self::repository_root`].
    ///
    /// One that was not uploaded is an error even where a file may be missing, since nothing here
    /// can tell whether it is.
    pub fn below_root(&self, path: &str) -> Fallible<String> {
        let relative = path.trim_start_matches('/');
        let prefix = self.checkout.upload_prefix();
        if prefix.as_os_str().is_empty() {
            return Ok(relative.to_owned());
        }
        if let Ok(rest) = paths::clean(Path::new(relative)).strip_prefix(prefix) {
            return Ok(rest.display().to_string());
        }
        let message = format!(
            "`{path}` lies outside `{}`, which is all that Argo CD gave the plugin",
            prefix.display()
        );
        let help =
            "add its directory to the Application's `argocd.argoproj.io/manifest-generate-paths`";
        Err(Finding::error(Code::OutsideRepository, message)
            .help(help)
            .into())
    }

    /// Expands the app's variables in the value of a setting.
    pub fn substitute(&self, text: &str) -> String {
        self.settings.environment.substitute(text)
    }
}

/// Something that was not read. Unlike an error, it is no fault of the app.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    /// One clause, such as "chart redis 1.2.0 from https://example.com was not fetched".
    pub message: String,
    pub help: Option<String>,
    pub kind: GapKind,
}

/// What was left out. No URL in it has credentials.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GapKind {
    /// A source's `chart`, a chart's dependency, or one of Kustomize's `helmCharts`.
    Chart {
        name: String,
        repository: String,
        release: Option<String>,
        namespace: Option<String>,
    },
    /// A remote resource or component of a kustomization.
    Base {
        url: String,
    },
    Repository {
        url: String,
    },
    Plugin {
        name: Option<String>,
    },
    Other,
}

impl Gap {
    /// Whether it is the output of another Config Management Plugin.
    pub fn is_plugin(&self) -> bool {
        matches!(self.kind, GapKind::Plugin { .. })
    }

    pub fn new(kind: GapKind, message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            help: None,
            kind,
        }
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// The name of the chart or of the remote base, if it is one.
    pub fn package_name(&self) -> Option<&str> {
        match &self.kind {
            GapKind::Chart { name, .. } => Some(name),
            GapKind::Base { url } => Some(project_name(url)),
            _ => None,
        }
    }
}

/// The project in a URL: `cert-manager` for
/// `https://github.com/cert-manager/cert-manager/releases/…`.
fn project_name(url: &str) -> &str {
    let path = url.split_once("://").map_or(url, |(_, rest)| rest);
    // After `git@host:` the owner is still in the first part.
    let position = if path.starts_with("git@") && !url.contains("://") {
        1
    } else {
        2
    };
    let name = path.split(['/', '?']).nth(position).unwrap_or(path);
    name.trim_end_matches(".git")
}
