//! The options of `kustomize build`.

use crate::finding::{Code, Fallible, Finding};
use crate::settings::Setting;
use crate::source::cluster;
use crate::source::context::Context;

/// How Go spells a switch that is on.
const TRUE: [&str; 6] = ["1", "t", "T", "true", "True", "TRUE"];

/// The flags of `kustomize build` whose value may be the next word.
const FLAGS_WITH_VALUES: [&str; 11] = [
    "--env",
    "--helm-api-versions",
    "--helm-command",
    "--helm-kube-version",
    "--load-restrictor",
    "--mount",
    "--network-name",
    "--output",
    "--reorder",
    "-e",
    "-o",
];

/// The operator's options, and then the app's.
///
/// In the sidecar an app gets no more than the operator allows: even `--enable-helm` lets it run
/// Helm plugins.
pub fn build_options(context: Context) -> Fallible<Vec<String>> {
    let settings = context.settings;
    let kustomize = &settings.kustomize;
    if let Some(version) = &kustomize.version {
        let message = format!("a plugin can't choose Kustomize `{version}`");
        let finding = Finding::error(Code::Unsupported, message)
            .at(settings.span(Setting::KustomizeVersion))
            .help("remove `kustomize.version`; to pin a version, build the image with it");
        return Err(finding.into());
    }

    let mut options = context.operator.kustomize_build_options.clone();
    for option in &kustomize.build_options {
        if is_in_force(option, &options) {
            continue;
        }
        if context.checkout.is_confined() {
            let message = format!("an app can't turn on Kustomize's `{option}`");
            let help = "the operator can, with `kustomize.buildOptions` in argocd-cm \
                        and a restart of the repo-server";
            let finding = Finding::error(Code::BadSetting, message)
                .at(settings.span(Setting::KustomizeBuildOptions))
                .help(help);
            return Err(finding.into());
        }
        options.push(option.clone());
    }

    if inflates_charts(&options) {
        options.extend(cluster::flags(
            "helm-",
            kustomize.kube_version.as_deref(),
            &kustomize.api_versions,
            &settings.environment,
        )?);
    }
    Ok(options)
}

pub fn inflates_charts(options: &[String]) -> bool {
    is_in_force("--enable-helm", options)
}

/// Whether Kustomize, given these words, would act as it does with that one option.
pub fn is_in_force(option: &str, words: &[String]) -> bool {
    match option.split_once('=') {
        Some((flag, value)) => last_value(flag, words) == Some(value),
        None => last_value(option, words).is_some_and(|value| TRUE.contains(&value)),
    }
}

/// A flag that is given twice has its last value. A switch without one is `true`.
fn last_value<'a>(wanted: &str, words: &'a [String]) -> Option<&'a str> {
    let mut last = None;
    let mut words = words.iter().map(String::as_str);
    while let Some(word) = words.next() {
        let (flag, value) = match word.split_once('=') {
            Some((flag, value)) => (flag, Some(value)),
            None if FLAGS_WITH_VALUES.contains(&word) => (word, words.next()),
            None => (word, Some("true")),
        };
        if flag == wanted {
            last = value;
        }
    }
    last
}
