//! Works out which paths to render, and with which settings.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use super::application::{self, AppSpec};
use super::context::{AppSource, Definition, Overrides, STDIN};
use super::files::{Files, unreadable};
use crate::finding::{Code, Fallible, Finding};
use crate::settings::{self, Layer, OperatorSettings, RuleList, Setting, Settings, app};
use crate::system::paths;

#[derive(Default)]
pub struct Resolved {
    pub paths: Vec<PathBuf>,
    pub settings: Settings,
}

pub fn resolve(
    source: &AppSource,
    operator: &OperatorSettings,
    files: &mut Files,
    findings: &mut Vec<Finding>,
) -> Fallible<Resolved> {
    let _span = tracing::info_span!("settings").entered();
    let spec = read_definition(source, files, findings)?;
    let settings_file = match &source.overrides.settings_file {
        Some(path) => Some(path.clone()),
        None => find_settings_file(&spec.paths, files, findings),
    };
    combine(
        spec,
        settings_file,
        &source.overrides,
        operator,
        files,
        findings,
    )
}

/// Reads each place that gives settings.
pub fn combine(
    spec: AppSpec,
    settings_file: Option<PathBuf>,
    overrides: &Overrides,
    operator: &OperatorSettings,
    files: &mut Files,
    findings: &mut Vec<Finding>,
) -> Fallible<Resolved> {
    // From the weakest to the strongest.
    let mut layers = vec![read_operator_rules(operator, files, findings)?];
    if let Some(path) = settings_file {
        let bytes = files.read(&path)?;
        layers.push(settings::file::read(paths::name(&path), bytes, findings));
    }
    layers.push(spec.native_settings);
    layers.push(settings::parameters::read(spec.parameters, findings));
    layers.push(read_flags(overrides, files)?);
    Ok(Resolved {
        paths: spec.paths,
        settings: settings::resolve(spec.environment, layers),
    })
}

/// The operator names this file, so it may lie outside the repository.
fn read_operator_rules(
    settings: &OperatorSettings,
    files: &mut Files,
    findings: &mut Vec<Finding>,
) -> Fallible<Layer> {
    let Some(path) = &settings.rules_file else {
        return Ok(Layer::default());
    };
    files.touch_unchecked(path);
    let name = paths::name(path);
    let file = File::open(files.checkout().absolute(path))
        .map_err(|error| unreadable(&format!("{name}, which {} names", app::RULES), error))?;
    let bytes = files.read_stream(&name, file)?;
    Ok(Layer::of_rules(RuleList::read_file(name, bytes, findings)))
}

fn read_definition(
    source: &AppSource,
    files: &mut Files,
    findings: &mut Vec<Finding>,
) -> Fallible<AppSpec> {
    let mut spec = AppSpec {
        paths: source.paths.clone(),
        environment: source.environment.clone(),
        given_name: source.overrides.flags.text(Setting::AppName),
        native_settings: Layer::default(),
        parameters: Ok(Vec::new()),
    };
    match &source.definition {
        Definition::PathsOnly => {}
        Definition::Plugin(parameters) => spec.parameters = parameters.clone(),
        Definition::ApplicationFile {
            path,
            source_position,
        } => {
            let document = application::read_file(path, files)?;
            let application = application::parse(&document)?;
            spec.apply(&application, *source_position, Some(path), files, findings)?;
        }
    }
    Ok(spec)
}

/// The settings file in the directory that was given, or beside the files that were.
pub fn find_settings_file(
    paths: &[PathBuf],
    files: &mut Files,
    findings: &mut Vec<Finding>,
) -> Option<PathBuf> {
    let checkout = files.checkout();
    let mut found = Vec::new();
    let mut seen = BTreeSet::new();
    for path in paths {
        if path == Path::new(STDIN) {
            continue;
        }
        let candidate = if checkout.absolute(path).is_dir() {
            path.join(settings::file::NAME)
        } else if let Some(parent) = path.parent() {
            parent.join(settings::file::NAME)
        } else {
            continue;
        };
        files.touch_unchecked(&candidate);
        // Several paths may lead to the same file.
        if let Ok(real) = checkout.absolute(&candidate).canonicalize()
            && seen.insert(real)
        {
            found.push(candidate);
        }
    }
    if let [first, second, ..] = found.as_slice() {
        let message = format!(
            "{} and {} are both settings files for this render",
            first.display(),
            second.display()
        );
        let help = "render one app at a time, or choose with `--config`";
        findings.push(Finding::error(Code::BadSetting, message).help(help));
    }
    found.into_iter().next()
}

fn read_flags(overrides: &Overrides, files: &mut Files) -> Fallible<Layer> {
    let mut flags = overrides.flags.clone();
    for (setting, path) in &overrides.flag_files {
        let Ok(text) = String::from_utf8(files.read(path)?) else {
            let message = format!("{} is not UTF-8", paths::name(path));
            return Err(Finding::error(Code::Encoding, message)
                .help("save it as UTF-8")
                .into());
        };
        if let Err(error) = flags.set(*setting, text.into(), None) {
            return Err(error.into_finding().into());
        }
    }
    Ok(flags)
}
