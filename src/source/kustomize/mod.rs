//! A kustomization, built by `kustomize` after the edits that Argo CD would make.

mod edit;
mod survey;

use std::path::{Path, PathBuf};
use std::process::Command;

use self::edit::Edits;
use self::survey::Survey;
use super::scratch::{Links, Scratch};
use super::{Files, cluster, paths, program, rendered, repository};
use crate::finding::{Code, Fallible, Finding};
use crate::k8s::manifest::Input;
use crate::settings::Settings;
use crate::source::Renames;

pub const FILES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// The operator's `kustomize.buildOptions`. An Application can't set it: its variables all start with `ARGOCD_ENV_`.
const OPTIONS: &str = "ARGOCD_DAG_KUSTOMIZE_BUILD_OPTIONS";

pub fn render(
    path: &Path,
    settings: &Settings,
    files: &mut Files,
    renames: &mut Renames,
) -> Fallible<Input> {
    let app = paths::real(path);
    let options = build_options(settings, files)?;
    let edits = Edits::of(&app, settings, files)?;
    let directories = Survey::run(&app, &edits, files, renames)?;
    let build = |directory: &Path, files: &mut Files| {
        let mut build = kustomize(directory, files);
        program::run(
            "kustomize build",
            build.args(["build", "."]).args(&options),
            files,
        )
        .map_err(advise)
    };
    // Inflation downloads charts into the kustomization's directory.
    let output = if edits.is_empty() && !inflates(&options) {
        build(&app, files)?
    } else {
        let scratch = Scratch::new()?;
        scratch.copy(
            &directories,
            &repository::root(&app, settings, files),
            Links::Keep,
        )?;
        let built = edits
            .apply(&app, &scratch, files)
            .and_then(|()| build(&scratch.copy_of(&app), files));
        built.map_err(|fault| scratch.unmask(fault))?
    };
    Ok(rendered(
        &file_in(path).unwrap_or_else(|| path.to_owned()),
        output,
    ))
}

fn file_in(directory: &Path) -> Option<PathBuf> {
    FILES
        .iter()
        .map(|name| directory.join(name))
        .find(|file| file.is_file())
}

fn kustomize(directory: &Path, files: &Files) -> Command {
    let mut kustomize = Command::new("kustomize");
    kustomize.current_dir(directory);
    if files.boundary.is_some() {
        // Not `file`, by which a remote base could clone another app's upload.
        kustomize.env("GIT_ALLOW_PROTOCOL", "https:http:ssh:git");
    }
    kustomize
}

fn inflates(options: &[String]) -> bool {
    options
        .iter()
        .any(|option| option.starts_with("--enable-helm"))
}

/// In the sidecar an app gets no more than the operator allows: even `--enable-helm` lets it run Helm plugins.
fn build_options(settings: &Settings, files: &Files) -> Fallible<Vec<String>> {
    let own = &settings.kustomize;
    if let Some(version) = &own.version {
        let finding = Finding::error(
            Code::Unsupported,
            format!("a plugin can't choose Kustomize `{version}`"),
        );
        let help = "remove `kustomize.version`; to pin a version, build the image with it";
        return Err(finding
            .at(settings.place("kustomize.version"))
            .help(help)
            .into());
    }
    let mut options: Vec<String> = settings
        .environment
        .get(OPTIONS)
        .unwrap_or_default()
        .split_whitespace()
        .map(str::to_owned)
        .collect();
    let allowed = options.join("=");
    for option in own
        .build_options
        .iter()
        .filter(|option| !allowed.contains(*option))
    {
        if files.boundary.is_some() {
            let finding = Finding::error(
                Code::BadSetting,
                format!("an app can't turn on Kustomize's `{option}`"),
            );
            let help = "the operator can, with `kustomize.buildOptions` in argocd-cm and a restart of the repo-server";
            return Err(finding
                .at(settings.place("kustomize.buildOptions"))
                .help(help)
                .into());
        }
        options.push(option.clone());
    }
    if inflates(&options) {
        options.extend(cluster::flags(
            "helm-",
            own.kube_version.as_deref(),
            &own.api_versions,
            settings,
        )?);
    }
    Ok(options)
}

fn advise(mut failure: Box<Finding>) -> Box<Finding> {
    if failure
        .notes
        .iter()
        .any(|note| note.contains("--enable-helm"))
    {
        let help = "add --enable-helm to `kustomize.buildOptions`: in argocd-cm for the sidecar, else as a setting";
        failure.help.push(help.to_owned());
    }
    failure
}
