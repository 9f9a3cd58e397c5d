//! What to render, and the settings that apply to it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Files, Loaded};
use crate::argocd::environment::Environment;
use crate::finding::{Code, Finding};
use crate::settings::{self, Layer, Settings};

/// What to render.
#[derive(Clone, Default)]
pub struct Request {
    pub paths: Vec<PathBuf>,
    /// The settings file, where it is not the app directory's own.
    pub config: Option<PathBuf>,
    pub flags: Layer,
    /// Argo CD runs us, so the app's settings are not to be trusted with this machine.
    pub in_sidecar: bool,
}

impl Request {
    /// The manifests' text, the settings, and every path that fed them.
    pub fn load(&self, findings: &mut Vec<Finding>) -> (Loaded, Settings, BTreeSet<PathBuf>) {
        let mut files = Files::default();
        let settings = read_settings(self, &mut files, findings);
        let mut loaded = super::load(&self.paths, &settings, &mut files, findings);
        // With a source missing, every reference into it would be reported as well.
        if findings.iter().any(|finding| finding.is_error() && finding.code != Code::BadSetting) {
            loaded = Loaded::default();
        }
        (loaded, settings, files.touched)
    }
}

fn read_settings(request: &Request, files: &mut Files, findings: &mut Vec<Finding>) -> Settings {
    let environment = Environment::of_process();
    let mut layers = Vec::new();
    files.config.clone_from(&request.config);
    if let Some(path) = request.config.clone().or_else(|| own_settings_file(&request.paths, files, findings)) {
        match files.read(&path) {
            Ok(bytes) => layers.push(settings::file::read(super::name(&path), bytes, findings)),
            Err(fault) => findings.push(*fault),
        }
    }
    if request.in_sidecar {
        layers.push(settings::parameters::read(&environment, findings));
    }
    layers.push(request.flags.clone());
    Settings::resolve(environment, layers).unwrap_or_else(|fault| {
        findings.push(*fault);
        Settings::default()
    })
}

/// The settings file in the directory that was given, or beside the files that were.
fn own_settings_file(paths: &[PathBuf], files: &mut Files, findings: &mut Vec<Finding>) -> Option<PathBuf> {
    let paths = paths.iter().filter(|path| *path != Path::new(super::STDIN));
    let directories = paths.filter_map(|path| if path.is_dir() { Some(path.as_path()) } else { path.parent() });
    let mut found: Vec<PathBuf> = directories.map(|directory| directory.join(settings::file::NAME)).collect();
    files.touched.extend(found.iter().cloned());
    let mut seen = BTreeSet::new();
    found.retain(|path| path.canonicalize().is_ok_and(|real| seen.insert(real)));
    if let [one, other, ..] = found.as_slice() {
        let message = format!("{} and {} are both settings files for this render", one.display(), other.display());
        findings.push(
            Finding::error(Code::BadSetting, message).help("render one app at a time, or choose with `--config`"),
        );
    }
    found.into_iter().next()
}
