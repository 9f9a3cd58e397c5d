//! What to render, and the settings that apply to it.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use super::application::Application;
use super::{Files, Loaded, repository};
use crate::argocd::environment::Environment;
use crate::finding::{Code, Fallible, Finding};
use crate::settings::table::Setting;
use crate::settings::{self, Layer, Settings};

/// What to render.
#[derive(Clone, Default)]
pub struct Request {
    /// With an Application, these stand in for its source's path, and there may be none.
    pub paths: Vec<PathBuf>,
    /// The settings file, where it is not the app directory's own.
    pub config: Option<PathBuf>,
    /// An Application manifest to take the source from.
    pub application: Option<PathBuf>,
    pub source_position: Option<NonZeroUsize>,
    pub flags: Layer,
    /// Flags that name the file which holds their value.
    pub flag_files: Vec<(&'static Setting, PathBuf)>,
    /// Argo CD runs us, so the app's settings are not to be trusted with this machine.
    pub in_sidecar: bool,
}

impl Request {
    /// The manifests' text, the settings, and every path that fed them.
    pub fn load(&self, findings: &mut Vec<Finding>) -> (Loaded, Settings, BTreeSet<PathBuf>) {
        let mut files = Files::default();
        let (paths, settings) = self.settle(&mut files, findings).unwrap_or_else(|fault| {
            findings.push(*fault);
            Default::default()
        });
        let mut loaded = super::load(&paths, &settings, &mut files, findings);
        // With a source missing, every reference into it would be reported as well.
        if findings
            .iter()
            .any(|finding| finding.is_error() && finding.code != Code::BadSetting)
        {
            loaded = Loaded::default();
        }
        (loaded, settings, files.touched)
    }

    /// The paths to render, and their settings.
    fn settle(
        &self,
        files: &mut Files,
        findings: &mut Vec<Finding>,
    ) -> Fallible<(Vec<PathBuf>, Settings)> {
        let mut environment = Environment::of_process();
        files.config.clone_from(&self.config);
        files.boundary = self.in_sidecar.then(|| repository::uploaded(&environment));
        let (paths, native) = match &self.application {
            Some(file) => Application::read(file, self, files)?.apply(
                &self.paths,
                &mut environment,
                files,
                findings,
            )?,
            None => (self.paths.clone(), Layer::default()),
        };
        let mut layers = Vec::new();
        if let Some(path) = self
            .config
            .clone()
            .or_else(|| own_settings_file(&paths, files, findings))
        {
            layers.push(settings::file::read(
                super::name(&path),
                files.read(&path)?,
                findings,
            ));
        }
        layers.push(native);
        if self.in_sidecar || self.application.is_some() {
            layers.push(settings::parameters::read(&environment, findings));
        }
        let mut flags = self.flags.clone();
        for (setting, path) in &self.flag_files {
            let text = String::from_utf8(files.read(path)?).map_err(|_| {
                Finding::error(
                    Code::Encoding,
                    format!("{} is not UTF-8", super::name(path)),
                )
                .help("save it as UTF-8")
            })?;
            flags.set(setting, text.into(), None)?;
        }
        Ok((
            paths,
            Settings::resolve(environment, layers.into_iter().chain([flags]))?,
        ))
    }
}

/// The settings file in the directory that was given, or beside the files that were.
fn own_settings_file(
    paths: &[PathBuf],
    files: &mut Files,
    findings: &mut Vec<Finding>,
) -> Option<PathBuf> {
    let paths = paths.iter().filter(|path| *path != Path::new(super::STDIN));
    let directories = paths.filter_map(|path| {
        if path.is_dir() {
            Some(path.as_path())
        } else {
            path.parent()
        }
    });
    let mut found: Vec<PathBuf> = directories
        .map(|directory| directory.join(settings::file::NAME))
        .collect();
    files.touched.extend(found.iter().cloned());
    let mut seen = BTreeSet::new();
    found.retain(|path| path.canonicalize().is_ok_and(|real| seen.insert(real)));
    if let [one, other, ..] = found.as_slice() {
        let message = format!(
            "{} and {} are both settings files for this render",
            one.display(),
            other.display()
        );
        findings.push(
            Finding::error(Code::BadSetting, message)
                .help("render one app at a time, or choose with `--config`"),
        );
    }
    found.into_iter().next()
}
