//! A chart, rendered by `helm template` with the arguments that Argo CD gives it.

mod dependencies;
mod values;

use std::path::Path;
use std::process::Command;

use self::dependencies::Dependencies;
use super::scratch::Scratch;
use super::{Files, cluster, paths, program, rendered, repository};
use crate::finding::Fallible;
use crate::k8s::manifest::Input;
use crate::settings::Settings;

pub fn render(path: &Path, settings: &Settings, files: &mut Files) -> Fallible<Vec<Input>> {
    let (chart, root, scratch) = (
        paths::real(path),
        repository::root(path, settings, files),
        Scratch::new()?,
    );
    files.touch_tree(&chart)?;
    let dependencies = Dependencies::of(&chart, files)?;
    let mut flags = release(settings)?;
    flags.extend(values::flags(&chart, &root, settings, &scratch, files)?);
    let template = |chart: &Path, files: &mut Files| {
        program::run(
            "helm template",
            helm(chart, &scratch).args(["template", "."]).args(&flags),
            files,
        )
    };
    let output = match template(&chart, files) {
        Err(fault) if dependencies::are_missing(&fault) => dependencies
            .build(&root, settings, &scratch, files)
            .and_then(|copy| template(&copy, files)),
        output => output,
    };
    Ok(by_template(
        path,
        &output.map_err(|fault| scratch.unmask(fault))?,
    ))
}

/// Helm with a cache of its own, since the sidecar's root is read-only and renders run side by side.
fn helm(directory: &Path, scratch: &Scratch) -> Command {
    let mut helm = Command::new("helm");
    helm.current_dir(directory)
        .env("HELM_CACHE_HOME", scratch.path("cache"));
    helm.env_remove("HELM_REPOSITORY_CACHE")
        .env_remove("HELM_DEBUG");
    helm
}

/// Each value is joined to its flag, so that none can pass for a flag itself.
fn release(settings: &Settings) -> Fallible<Vec<String>> {
    let helm = &settings.helm;
    // An app outside Argo CD's own namespace is called `namespace_name`.
    let app = settings
        .app_name
        .as_deref()
        .map(|name| name.split_once('_').map_or(name, |(_, name)| name));
    // Without one, Helm would take the namespace of the user's kubeconfig.
    let namespace = helm
        .namespace
        .as_deref()
        .or(settings.namespace.as_deref())
        .unwrap_or("default");
    let mut flags = cluster::flags(
        "",
        helm.kube_version.as_deref(),
        &helm.api_versions,
        settings,
    )?;
    flags.extend(
        helm.release_name
            .as_deref()
            .or(app)
            .map(|name| format!("--name-template={name}")),
    );
    flags.push(format!("--namespace={namespace}"));
    let switches = [
        ("--include-crds", !helm.skip_crds),
        ("--skip-tests", helm.skip_tests),
        ("--skip-schema-validation", helm.skip_schema_validation),
    ];
    flags.extend(
        switches
            .into_iter()
            .filter(|switch| switch.1)
            .map(|switch| switch.0.to_owned()),
    );
    Ok(flags)
}

/// Cuts the output where its template changes. Joined again, the pieces are the output.
fn by_template(chart: &Path, output: &[u8]) -> Vec<Input> {
    const MARK: &[u8] = b"---\n# Source: ";
    let mut pieces = vec![(0, String::new())];
    for at in
        memchr::memmem::find_iter(output, MARK).filter(|&at| at == 0 || output[at - 1] == b'\n')
    {
        let line = output[at + MARK.len()..]
            .split(|&byte| byte == b'\n')
            .next()
            .unwrap_or_default();
        // Helm puts the chart's name first, which need not be its directory's.
        let template = String::from_utf8_lossy(line)
            .split_once('/')
            .map(|(_, rest)| rest.to_owned());
        if let Some(template) =
            template.filter(|template| pieces.last().is_none_or(|last| last.1 != *template))
        {
            pieces.push((at, template));
        }
    }
    let ends = pieces
        .iter()
        .skip(1)
        .map(|piece| piece.0)
        .chain([output.len()]);
    let pieces = pieces
        .iter()
        .zip(ends)
        .filter(|((start, _), end)| start < end);
    pieces
        .map(|((start, template), end)| {
            rendered(&chart.join(template), output[*start..end].to_vec())
        })
        .collect()
}
